"""Load a portfolio of half-done programmes from the day-one workbook."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date

from django.core.exceptions import ValidationError
from django.db import transaction

from programmes.access import Actor
from programmes.actions.programmes import new_programme, plan_from_playbook
from programmes.formats.day_one import OWNER, Entry, TaskNews, read_workbook, write_template
from programmes.formats.imported import FileDates, ImportedPlan, Notes, Progress
from programmes.formats.text import FormatError
from programmes.leavers import leavers, refuse_leavers, why_not
from programmes.models import Calendar, Person, Playbook, Programme
from programmes.people import EmailNotOnFile, find_or_add_person
from programmes.plans import playbook_plan
from programmes.refusals import Refused
from programmes.scheduling.plan import Plan
from programmes.stores import programmes_for, twin_warnings
from programmes.time_zones import site_time_zone
from reviews import rules
from reviews.importing.done_up_to import implied_progress
from reviews.importing.people import EMAIL_NOT_TAKEN
from reviews.importing.programmes import import_programme
from reviews.importing.report import Report, Result, refuse
from reviews.rules import Fact, Kind
from reviews.rules.objections import form_objection

PLACE = re.compile(r"(?:Sheet (.*?), )?[Rr]ow (\d+)")


def day_one_template() -> bytes:
    return write_template({each.name: playbook_plan(each) for each in Playbook.objects.all()})


@transaction.atomic
def load_day_one(
    *, data: bytes, day_first: bool, author: Person | None, actor: Actor = None
) -> Report:
    """Start every programme as a draft, or none of them, with every cell's fault at once."""
    playbooks = {playbook.name: playbook for playbook in Playbook.objects.all()}
    plans = {name: playbook_plan(playbook) for name, playbook in playbooks.items()}
    book = read_workbook(data, plans, day_first=day_first)
    _add_those_with_emails(book.entries)
    results, problems, references = [], list(book.problems), set[str]()
    # A reference that is given must not go to a row above it that has none.
    for entry in sorted(book.entries, key=lambda entry: not entry.reference):
        row = _Row(entry, playbooks.get(entry.playbook), problems)
        if entry.reference and entry.reference.casefold() in references:
            row.fault("reference", "Another row has this reference.")
            row.entry = replace(entry, reference="")
        references.add(entry.reference.casefold())
        if result := row.start(author, actor):
            results.append(result)
    refuse(sorted(dict.fromkeys(problems), key=_sheet_and_row))
    return Report(results, list(book.notes))


def _add_those_with_emails(entries: list[Entry]) -> None:
    """First, so that a name alone finds them from any row. Faults are told by their own rows."""
    cells = (
        name
        for entry in entries
        for names in (entry.members, entry.owners.values(), (x.owner for x in entry.news.values()))
        for name in (entry.manager, *names)
    )
    for name in dict.fromkeys(name for name in cells if "<" in name):
        with suppress(Refused):
            find_or_add_person(name)


def _sheet_and_row(problem: str) -> tuple[str, int]:
    place = PLACE.match(problem)
    return (place[1] or "", int(place[2])) if place else ("", 0)


class _Row:
    """One programme. A cell with a fault is passed over, so that the others are checked too."""

    def __init__(self, entry: Entry, playbook: Playbook | None, problems: list[str]) -> None:
        self.entry, self.playbook, self.problems = entry, playbook, problems
        self.notes = Notes()

    def start(self, author: Person | None, actor: Actor) -> Result | None:
        entry, programme = self.entry, self._programme(actor)
        members = [person for name in entry.members if (person := self._person(name, "members"))]
        named = {
            role: self._person(name, OWNER + role, leaver=True)
            for role, name in entry.owners.items()
        }
        owners = {
            key: self._person(x.owner, "owner", x, leaver=True) for key, x in entry.news.items()
        }
        plan = self._plan(programme, {role: each for role, each in named.items() if each})
        news = {key: self._dates(plan, each, programme.today()) for key, each in entry.news.items()}
        if not plan.tasks:
            return None
        progress = _progress(plan, entry, news, programme.today())
        plan = self._with_news(plan, owners, progress)
        if programme.manager_id is None or not programme.store:
            return None
        # What is still to be refused of a task is its progress.
        places = {task.key: self._place("done_up_to") for task in plan.tasks}
        places |= {key: self._place(_date_field(x), x) for key, x in entry.news.items()}
        dates = {key: FileDates(None, each.finish_date) for key, each in news.items()}
        self._note_done_ahead(plan, progress, programme.today())
        imported = ImportedPlan(
            plan,
            entry.store,
            tuple(progress.values()),
            self.notes.all(plan),
            places=places,
            file_dates=dates,
        )
        with self._cell(""), transaction.atomic():
            result = import_programme(
                imported=imported, programme=programme, author=author, members=members
            )
            result.cautions = twin_warnings(programme, actor)
            return result
        return None

    def _note_done_ahead(self, plan: Plan, progress: Mapping[str, Progress], today: date) -> None:
        """The target or the task is likelier to be a slip of the hand than the site to be ahead."""
        undated = {key for key, each in progress.items() if each.done and not each.finish_date}
        for task in rules.positions(plan, rules.opening_state(plan, manager="")):
            if task.key in undated and (task.finish_date or today) > today:
                text = "These were planned to finish after today, and are taken as finished today"
                self.notes.assumed(text, task.key)

    def fault(self, field: str, cause: str, news: TaskNews | None = None) -> None:
        self.problems.append(f"{self._place(field, news)}: {cause}")

    def _place(self, field: str, news: TaskNews | None = None) -> str:
        row = news or self.entry
        return row.places.get(field, row.place)

    @contextmanager
    def _cell(self, field: str, news: TaskNews | None = None) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.fault(field, str(refusal), news)
        except FormatError as error:
            self.problems += error.problems

    def _person(
        self, name: str, field: str, news: TaskNews | None = None, *, leaver: bool = False
    ) -> Person | None:
        if name:
            with self._cell(field, news):
                try:
                    person = find_or_add_person(name)
                except EmailNotOnFile:
                    person = find_or_add_person(name.partition("<")[0].strip(' "'))
                    self.notes.ignored(EMAIL_NOT_TAKEN, person.name)
                refuse_leavers([] if leaver else [person])
                return person
        return None

    def _programme(self, actor: Actor) -> Programme:
        entry, playbook = self.entry, self.playbook
        programme = new_programme(
            kind=playbook.kind if playbook else "",
            confidential=entry.confidential,
            playbook=playbook,
            manager=self._person(entry.manager, "manager"),
            calendar=Calendar.objects.filter(name__iexact=entry.calendar).first(),
            time_zone=site_time_zone(),
        )
        if entry.calendar and not programme.calendar:
            self.fault("calendar", f"There is no calendar called “{entry.calendar}”.")
        for field in ("reference", "store", "region", "time_zone"):
            if value := getattr(entry, field):
                with self._cell(field):
                    _set(programme, field, value)
        twins = (each for each in programmes_for(entry.store, actor) if each.playbook == playbook)
        if playbook and not entry.reference and any(twins):
            cause = f"{entry.store} is on this playbook already. Give a reference to add another."
            self.fault("store", cause)
        return programme

    def _plan(self, programme: Programme, people: Mapping[str, Person]) -> Plan:
        """With no tasks if it cannot be made, of which the cause has then been told."""
        entry = self.entry
        if self.playbook and (entry.target_date or entry.start_date):
            with self._cell("target"):
                return plan_from_playbook(
                    programme,
                    people=people,
                    target_date=entry.target_date,
                    start_date=entry.start_date,
                    left_out=entry.left_out,
                )
        return Plan(())

    def _dates(self, plan: Plan, news: TaskNews, today: date) -> Progress:
        each = news.progress
        if each.done or each.finish_date:
            kind = Kind.DONE if each.done else Kind.FORECAST
            fact = Fact(kind, today, each.key, date=each.finish_date)
            state = rules.opening_state(plan, manager="")
            if cause := rules.objection(plan, state, fact) if plan.tasks else form_objection(fact):
                self.fault(_date_field(news), cause, news)
                return Progress(each.key)
        return each

    def _with_news(
        self, plan: Plan, owners: Mapping[str, Person | None], progress: Mapping[str, Progress]
    ) -> Plan:
        """Finished work may be put down to a leaver."""
        gone, tasks = leavers(), []
        for task in plan.tasks:
            news, owner = self.entry.news.get(task.key), owners.get(task.key)
            task = replace(task, deadline_date=news.deadline_date) if news else task
            task = replace(task, owner=owner.name, owner_id=owner.pk) if owner else task
            is_done = task.key in progress and progress[task.key].done
            if not is_done and (cause := why_not([gone.get(task.owner_id or 0)])):
                self.fault("owner" if owner else OWNER + task.role, cause, news if owner else None)
                task = replace(task, owner="", owner_id=None)
            tasks.append(task)
        return replace(plan, tasks=tuple(tasks))


def _set(programme: Programme, field: str, value: str) -> None:
    """Only if the field, and any constraint on it, would accept the value."""
    was = getattr(programme, field)
    setattr(programme, field, value)
    try:
        programme.full_clean(exclude={each.name for each in Programme._meta.fields} - {field})
    except ValidationError as error:
        setattr(programme, field, was)
        raise Refused(" ".join(error.messages)) from None


def _date_field(news: TaskNews) -> str:
    if not news.progress.done:
        return "expected"
    return "actual" if news.progress.finish_date else "done"


def _progress(
    plan: Plan, entry: Entry, news: Mapping[str, Progress], today: date
) -> dict[str, Progress]:
    """A task's own row comes before what Done up to implies of it."""
    progress = implied_progress(plan, entry.done_up_to, today=today)
    for key, each in news.items():
        if each.done or each.finish_date:
            started_date = progress[key].started_date if key in progress else None
            started_date = started_date and min(started_date, each.finish_date or started_date)
            progress[key] = replace(each, started_date=None if each.done else started_date)
    return progress
