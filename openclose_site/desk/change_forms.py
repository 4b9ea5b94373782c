"""Forms that give facts: a change entered by hand, a proposal's decision, a question's answer."""

from collections.abc import Iterator, Mapping
from typing import Any

from django import forms

from openclose_site.desk.change_kinds import KINDS, ChangeKind, facts_of
from openclose_site.desk.fields import (
    DayField,
    DaysField,
    DelayReasonField,
    DurationField,
    PercentField,
    PersonChoiceField,
    ReasonField,
    TaskSelect,
    task_choices,
)
from programmes.formats.spelling import parse_links
from programmes.models import Calendar
from programmes.scheduling.plan import KEY_LENGTH, NAME_LENGTH, Link
from reviews.queries.snapshots import Snapshot
from reviews.reader.interface import Ask
from reviews.rules import SITE, Fact, Unit
from reviews.rules.kinds import About

NOW, EDIT_FIRST, LATER = "now", "edit", "later"
SOMETHING_ELSE, NO_CHANGE = "other", "none"
NO_TASK = ("", "Choose a task")
EMPTY = (None, "", (), (None, False))
UNITS = [
    (Unit.DAYS.value, "The task's own days"),
    (Unit.WORKING_DAYS.value, "Working days"),
    (Unit.CALENDAR_DAYS.value, "Calendar days"),
]


class RebaselineOffer(forms.Form):
    """Whoever enters or confirms a date move is offered a new baseline, as the default."""

    rebaseline = forms.ChoiceField(
        label="Re-baseline?",
        choices=[
            (NOW, "Yes, from today's forecast, so that the watch goes on"),
            (EDIT_FIRST, "Yes, but let me edit the forecast first"),
            (LATER, "Not yet: it reads “Date moved” until someone does"),
        ],
        initial=NOW,
        required=False,
        widget=forms.RadioSelect,
    )
    reason = ReasonField(label="Why it moved", required=False)


class KindForm(forms.Form):
    """The fields of several kinds of change. Only those of the chosen kind count."""

    kinds: Mapping[str, ChangeKind]
    # The fields that count whichever kind is chosen.
    common_fields = ("kind", "option", "reported_date")

    kind = forms.ChoiceField(label="What has changed")
    days = DaysField(min_value=0, required=False)
    percent = PercentField()
    date = DayField(required=False)
    delay_reason = DelayReasonField()

    def fields_by_kind(self) -> Iterator[tuple[forms.BoundField, str]]:
        """Each field that some kind asks for, with the names of those kinds."""
        for field in self:
            users = [
                n for n, kind in self.kinds.items() if field.name in kind.needs + kind.may_have
            ]
            if users:
                yield field, " ".join(users)

    def clean(self) -> None:
        kind = self.kinds.get(self.cleaned_data.get("kind", ""))
        wanted = kind.needs + kind.may_have if kind else ()
        for name in self.fields.keys() - {*self.common_fields, *wanted}:
            self.errors.pop(name, None)  # It is hidden, so what it holds is left over.
            self.cleaned_data.pop(name, None)
        for name in kind.needs if kind else ():
            if name in self.cleaned_data and self.cleaned_data[name] in EMPTY:
                self.add_error(name, self.fields[name].error_messages["required"])
        if kind and not kind.whole_site and self.cleaned_data.get("task") == SITE:
            self.add_error("task", "That can be said of a task, but not of the whole site.")

    def set_choices(self, name: str, choices: list[Any]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices


class ChangeForm(KindForm, RebaselineOffer):
    """Any one change to a programme or to its plan."""

    task = forms.ChoiceField(required=False, widget=TaskSelect)
    key = forms.CharField(label="Id", max_length=KEY_LENGTH, required=False)
    name = forms.CharField(max_length=NAME_LENGTH, required=False)
    unit = forms.ChoiceField(label="Counted in", choices=UNITS, required=False)
    duration = DurationField(required=False, help_text="Such as 5d, 2 wks, or 10ed for elapsed.")
    target_date = DayField(label="New target date", required=False)
    float_days = DaysField(label="Float allowance", min_value=0, required=False)
    links = forms.CharField(
        label="Waits for", required=False, help_text="Task ids, as in LEASE, FLOOR SS+2d."
    )
    predecessor = forms.ChoiceField(label="Its predecessor", required=False)
    soft = forms.BooleanField(label="Only a preference", required=False, initial=True)
    follower = forms.ChoiceField(label="Comes before", required=False)
    owner = PersonChoiceField(required=False, empty_label="Nobody")
    manager = PersonChoiceField(label="New manager", required=False)
    fixed_length = forms.BooleanField(required=False)
    off_site = forms.BooleanField(required=False)
    chain = forms.CharField(
        max_length=4000, required=False, help_text="Upstream first, as in LEASE -> UTIL."
    )
    calendar = forms.ModelChoiceField(
        Calendar.objects.all(), required=False, empty_label="Monday to Friday, no holidays"
    )
    reported_date = DayField(label="Reported on", required=False)

    field_order = ["kind", "task", "key", "name", "days", "unit", "percent", "date", "target_date"]
    wide_fields = ("task", "name", "links", "predecessor", "chain", "rebaseline", "reason")

    def __init__(self, data: Any, *, snapshot: Snapshot, initial: dict[str, Any]) -> None:
        super().__init__(data, initial={"reported_date": snapshot.on} | initial)
        self.snapshot = snapshot
        self.plan, self.today = snapshot.current_plan, snapshot.on
        self.kinds = {name: kind for name, kind in KINDS.items() if self.offers(kind)}
        tasks = task_choices(self.plan)
        still_open = [each for each in tasks if each[0] not in snapshot.state.done]
        done = [each for each in tasks if each[0] in snapshot.state.done]
        self.set_choices(
            "task", [NO_TASK, (SITE, "The whole site"), *still_open, ("Finished", done)]
        )
        for name in ("predecessor", "follower"):
            self.set_choices(name, [NO_TASK, *tasks])
        groups: dict[str, list[tuple[str, str]]] = {}
        for name, kind in self.kinds.items():
            groups.setdefault(kind.about.value, []).append((name, kind.label))
        self.set_choices("kind", list(groups.items()))

    def offers(self, kind: ChangeKind) -> bool:
        return kind.method in (None, self.plan.method)

    def clean_links(self) -> tuple[Link, ...]:
        try:
            return parse_links(self.cleaned_data["links"], [task.key for task in self.plan.tasks])
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from None

    def facts(self) -> list[Fact]:
        values = self.cleaned_data
        return facts_of(values["kind"], values, self.plan, values["reported_date"] or self.today)


class CorrectionForm(ChangeForm):
    """What a note's writer meant, starting from what was read."""

    def __init__(self, data: Any, *, snapshot: Snapshot, draft: Fact | None) -> None:
        super().__init__(data, snapshot=snapshot, initial=_drafted(draft))
        for name in RebaselineOffer.base_fields:  # From a note, a move is only proposed.
            del self.fields[name]

    def offers(self, kind: ChangeKind) -> bool:
        return kind.about != About.PLAN and super().offers(kind)


class AnswerForm(CorrectionForm):
    """One of a question's likely answers, or whatever its writer meant instead."""

    option = forms.ChoiceField(label="Your answer", widget=forms.RadioSelect)

    def __init__(self, data: Any, *, snapshot: Snapshot, ask: Ask) -> None:
        super().__init__(data, snapshot=snapshot, draft=ask.draft)
        options = [(str(at), option.label) for at, option in enumerate(ask.options)]
        if all(option.facts for option in ask.options):
            options.append((NO_CHANGE, "No change"))
        self.set_choices("option", [*options, (SOMETHING_ELSE, "Something else")])
        self.fields["kind"].required = self["option"].data == SOMETHING_ELSE

    def clean(self) -> None:
        if self.cleaned_data.get("option") != SOMETHING_ELSE:
            self.cleaned_data.pop("kind", None)
        super().clean()

    def answer(self) -> dict[str, Any]:
        """The arguments with which to answer the question."""
        option = self.cleaned_data["option"]
        if option == SOMETHING_ELSE:
            return {"facts": self.facts()}
        return {} if option == NO_CHANGE else {"option": int(option)}


def _drafted(draft: Fact | None) -> dict[str, Any]:
    if draft is None:
        return {}
    return {
        "kind": draft.kind.value,
        "task": draft.task,
        "days": draft.days,
        "unit": draft.unit.value,
        "percent": draft.percent,
        "delay_reason": draft.reason,
        "date": draft.date,
        "target_date": draft.date,
    }
