"""Trying changes without saving them. The steps tried so far travel in the address."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db import transaction
from django.db.models import Count, Max
from django.http import QueryDict

from openclose_site.desk.fields import DayField, DelayReasonField, PercentField, TaskSelect
from openclose_site.pages.applied import AGAIN, Applied, applied_among, remember
from programmes.access import Actor
from programmes.actions.programmes import lock
from programmes.models import Person, Programme
from programmes.refusals import Refused
from programmes.scheduling import amendments as edits
from programmes.scheduling.plan import Link, Method, Plan, Task
from reviews.actions.changes import record_changes, try_changes
from reviews.models import Change, Source
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.rules import SITE, SPECS, About, Fact, Field, Kind, Outcome, State, Trial
from reviews.rules.facts import MAX_DAYS
from reviews.rules.trial import Report

# As many as fit in an address that every server accepts.
MAX_STEPS = 20

# Each kind of step: its label, the fields that it needs, and any others that it takes.
Kinds = dict[str, tuple[str, tuple[str, ...], tuple[str, ...]]]
PROGRESS: Kinds = {
    kind: (spec.label, tuple(spec.needs), tuple(x for x in spec.may_have if x is not Field.UNIT))
    for kind, spec in SPECS.items()
    if spec.about is About.TASK
}
DROP: Kinds = {"drop": ("A task is dropped", ("task",), ())}
KINDS: dict[Method, Kinds] = {
    Method.NETWORK: PROGRESS
    | {
        "duration": ("A task’s duration becomes", ("task", "days"), ()),
        "cut": ("A link is cut", ("link",), ()),
        "overlap": ("A task runs alongside the one before", ("link",), ()),
        "add": ("A task is added", ("name", "days", "after", "before"), ()),
    }
    | DROP,
    Method.ALLOWANCE: {kind: each for kind, each in PROGRESS.items() if kind != Kind.WILL_START}
    | {"float": ("A task’s allowance becomes", ("task", "days"), ())}
    | DROP,
}


class StepForm(forms.Form):
    """One step, on the plan as the steps before it have left it."""

    kind = forms.ChoiceField(label="What if")
    task = forms.ChoiceField(required=False, widget=TaskSelect)
    link = forms.ChoiceField(required=False)
    name = forms.CharField(label="New task", required=False, max_length=100)
    days = forms.IntegerField(required=False, min_value=0, max_value=MAX_DAYS)
    date = DayField(required=False)
    percent = PercentField()
    reason = DelayReasonField()
    after = forms.ChoiceField(label="It waits for", required=False)
    before = forms.ChoiceField(label="It comes before", required=False)
    again = forms.IntegerField(required=False)

    def __init__(self, data: QueryDict | None, plan: Plan, state: State) -> None:
        super().__init__(data)
        self.plan, self.kinds = plan, KINDS[plan.method]
        names = {task.key: f"{task.name or task.key} ({task.key})" for task in plan.tasks}
        still_open = [task for task in plan.tasks if task.key not in state.done]
        self.cuts = {
            _link_value(task.key, link.predecessor): edits.CutLink(task.key, link.predecessor)
            for task in still_open
            for link in task.links
        }
        tasks = [(task.key, names[task.key]) for task in still_open]
        links = [
            (value, f"{names[cut.task]} waits for {names[cut.predecessor]}")
            for value, cut in self.cuts.items()
        ]
        offers = {
            "task": [(SITE, "The whole site"), *tasks],
            "link": links,
            "after": list(names.items()),
            "before": tasks,
        }
        offers = {name: [("", "Choose…"), *choices] for name, choices in offers.items()}
        offers["kind"] = [(kind, label) for kind, (label, *_) in self.kinds.items()]
        for name, each in self.fields.items():
            if isinstance(each, forms.ChoiceField) and name in offers:
                each.choices = offers[name]
                each.error_messages["invalid_choice"] = "“%(value)s” is not open in this plan."

    def fields_with_kinds(self) -> list[tuple[forms.BoundField, str]]:
        """Each field that some kind of step needs, with those kinds, for forms.js."""
        return [
            (each, " ".join(kinds))
            for each in self
            if (kinds := [k for k, (_, a, b) in self.kinds.items() if each.name in (*a, *b)])
        ]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if "kind" not in given:
            return given
        _, needs, may_have = self.kinds[given["kind"]]
        for name in [name for name in self.errors if name not in needs + may_have]:
            del self.errors[name]  # The field is out of sight.
        for name in needs:
            if name not in self.errors and given[name] in (None, ""):
                self.add_error(name, "This is needed.")
        return {name: given.get(name) for name in ("kind", *needs, *may_have, AGAIN)}

    def fact(self, on: datetime.date) -> Fact:
        given = self.cleaned_data
        if given["kind"] in PROGRESS:
            values = {name: value for name, value in given.items() if name not in ("kind", AGAIN)}
            return Fact(Kind(given["kind"]), on, **values)
        return Fact(Kind.PLAN_AMENDED, on, amendment=self._amendment(given))

    def _amendment(self, given: dict[str, Any]) -> edits.Amendment:
        match given["kind"]:
            case "duration":
                return edits.SetDuration(given["task"], given["days"])
            case "float":
                return edits.SetFloat(given["task"], given["days"])
            case "cut":
                return self.cuts[given["link"]]
            case "overlap":
                cut = self.cuts[given["link"]]
                return edits.Overlap(cut.task, cut.predecessor)
            case "drop":
                return edits.DropTask(given["task"])
        key, links = _free_key(given["name"], self.plan), (Link(given["after"]),)
        task = Task(key, given["name"], duration_days=given["days"], links=links)
        return edits.AddTask(task, (given["before"],))


@dataclass(frozen=True)
class Step:
    """`outcome` counts the steps before it too."""

    code: str
    report: Report
    outcome: Outcome


@dataclass
class Scenario:
    """The steps in the address, and the trial of them."""

    snapshot: Snapshot
    trial: Trial
    steps: list[Step] = field(default_factory=list)
    # Why any step in the address was left out.
    problems: list[str] = field(default_factory=list)
    applied: list[Applied] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome:
        return self.steps[-1].outcome if self.steps else self.snapshot.outcome

    @property
    def added_days(self) -> int | None:
        """How many more days late the steps make it, or fewer if negative."""
        now, then = _days_late(self.snapshot.outcome), _days_late(self.outcome)
        return None if now is None or then is None else then - now

    @property
    def won_days(self) -> int:
        return max(0, -(self.added_days or 0))

    @property
    def codes(self) -> list[str]:
        return [step.code for step in self.steps]

    def form(self, data: QueryDict | None = None) -> StepForm:
        return StepForm(data, self.trial.current_plan, self.trial.state)

    def take(self, form: StepForm) -> bool:
        """Add the form's step, or leave the reason in the form's errors."""
        if not form.is_valid():
            return False
        fact = form.fact(self.snapshot.on)
        try:
            if len(self.steps) >= MAX_STEPS:
                raise Refused(f"At most {MAX_STEPS} changes can be tried at once.")
            self.trial = try_changes(self.snapshot, [fact], after=self.trial)
        except Refused as refusal:
            form.add_error(None, str(refusal))
            return False
        code = urlencode({k: v for k, v in form.cleaned_data.items() if v not in (None, "")})
        outcome = self.trial.outcome(self.snapshot.told)
        self.steps.append(Step(code, self.trial.reports[-1], outcome))
        return True


def scenario_of(snapshot: Snapshot, codes: Sequence[str]) -> Scenario:
    codes = codes[: MAX_STEPS + 1]
    applied = applied_among(snapshot.programme, codes)
    scenario = Scenario(snapshot, snapshot.trial(), applied=applied)
    for number, code in enumerate(codes, start=1):
        if any(each.code == code for each in applied):
            continue
        form = scenario.form(QueryDict(code))
        if not scenario.take(form):
            causes = " ".join(str(cause) for each in form.errors.values() for cause in each)
            scenario.problems.append(f"Change {number} was left out. {causes}")
    return scenario


def code_of(fact: Fact) -> str:
    """A way back as a step in the address."""
    if isinstance(edit := fact.amendment, edits.Overlap):
        return urlencode({"kind": "overlap", "link": _link_value(edit.task, edit.predecessor)})
    assert isinstance(edit, edits.SetDuration)
    return urlencode({"kind": "duration", "task": edit.task, "days": edit.days})


def version_of(programme: Programme) -> str:
    """Differs once any change has been recorded, decided or voided, or a baseline taken."""
    seen = programme.changes.aggregate(rows=Count("pk"), latest=Max("updated_at"))
    return f"{programme.baselines.count()}/{seen['rows']}/{seen['latest']}"


@transaction.atomic
def apply_trial(
    *, programme: Programme, codes: Sequence[str], version: str, author: Person, actor: Actor
) -> list[Change]:
    """Record what was previewed, all or none, and only once."""
    programme = lock(programme)
    if applied_among(programme, codes):
        raise Refused(
            "That was already applied, and the programme has changed since you tried this. "
            "Nothing was recorded a second time."
        )
    if version != version_of(programme):
        raise Refused(
            "Nothing was recorded, because the programme has changed since you tried this. "
            "Here is what these changes would do now."
        )
    scenario = scenario_of(snapshot_of(programme), codes)
    if scenario.problems or not scenario.steps:
        raise Refused(" ".join(["Nothing was recorded.", *scenario.problems]))
    changes = record_changes(
        programme=programme,
        facts=scenario.trial.facts,
        author=author,
        source=Source.WEB,
        in_turn=True,
        actor=actor,
    )
    remember([(step.code, step.report.facts[0]) for step in scenario.steps], changes)
    return changes


def _days_late(outcome: Outcome) -> int | None:
    if outcome.forecast_date is None or outcome.target_date is None:
        return None
    return max(0, (outcome.forecast_date - outcome.target_date).days)


def _link_value(task: str, predecessor: str) -> str:
    return f"{predecessor} -> {task}"


def _free_key(name: str, plan: Plan) -> str:
    stem = "-".join(re.findall(r"\w+", name.upper())[:2])[:20] or "NEW"
    keys = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(key for key in keys if plan.task(key) is None)
