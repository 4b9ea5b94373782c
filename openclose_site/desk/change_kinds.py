"""Every change that can be entered by hand: what it asks for, and the facts that it gives.

The kinds come from the rules' specs. Only the ways of amending a plan are listed here.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from programmes.scheduling import amendments as edits
from programmes.scheduling.amendments import Amendment
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import Method, Plan, Task
from reviews.rules import SPECS, Fact, Kind, Unit
from reviews.rules.kinds import About, Field, KindSpec

Values = Mapping[str, Any]


@dataclass(frozen=True)
class ChangeKind:
    label: str
    help: str
    # The names of the form's fields.
    needs: tuple[str, ...]
    may_have: tuple[str, ...] = ()
    amendments: Callable[[Values, Plan], Sequence[Amendment]] | None = None
    # Offered only on programmes with this float method.
    method: Method | None = None
    about: About = About.PLAN
    whole_site: bool = False


def facts_of(kind: str, values: Values, plan: Plan, on: date) -> list[Fact]:
    """`values` holds only the fields that the kind asks for."""
    if amendments := KINDS[kind].amendments:
        return [Fact(Kind.PLAN_AMENDED, on, amendment=each) for each in amendments(values, plan)]
    manager = values.get("manager")
    fact = Fact(
        Kind(kind),
        on,
        task=values.get("task", ""),
        days=values.get("days"),
        unit=Unit(values.get("unit") or Unit.DAYS),
        date=values.get("date") or values.get("target_date"),
        name=manager.name if manager else "",
        person_id=manager and manager.pk,
        percent=values.get("percent"),
        reason=values.get("delay_reason", ""),
    )
    return [fact]


def parse_chain(text: str, keys: Sequence[str]) -> tuple[str, ...]:
    """Read `LEASE -> UTIL`. A chain may name tasks that the plan does not track."""
    spelt = {key.casefold(): key for key in keys}
    names = (name.strip() for name in re.split(r"-*>|→|[,;]", text))
    return tuple(spelt.get(name.casefold(), name) for name in names if name)


def _as_entered(spec: KindSpec) -> ChangeKind:
    names = {Field.NAME: "manager", Field.REASON: "delay_reason"}
    offer: tuple[str, ...] = ()
    if spec is SPECS[Kind.DATE_MOVED]:
        names[Field.DATE], offer = "target_date", ("rebaseline", "reason")
    needs = tuple(names.get(field, field.value) for field in spec.needs)
    may_have = tuple(names.get(field, field.value) for field in spec.may_have)
    return ChangeKind(
        spec.label,
        spec.help,
        needs,
        may_have + offer,
        # Allowances have no start dates to put a floor under.
        method=Method.NETWORK if spec is SPECS[Kind.WILL_START] else None,
        about=spec.about,
        whole_site=spec.whole_site,
    )


def _set_owner(values: Values, plan: Plan) -> list[Amendment]:
    owner = values["owner"]
    return [edits.SetOwner(values["task"], owner.name if owner else "", owner and owner.pk)]


def _set_date(field: Any) -> Callable[[Values, Plan], list[Amendment]]:
    return lambda values, plan: [edits.SetDate(values["task"], field, values["date"])]


def _set_duration(values: Values, plan: Plan) -> list[Amendment]:
    return [edits.SetDuration(values["task"], values["days"])]


def _add_task(values: Values, plan: Plan) -> list[Amendment]:
    days, elapsed = values.get("duration") or (None, False)
    owner = values["owner"]
    task = Task(
        values["key"],
        values["name"],
        owner=owner.name if owner else "",
        owner_id=owner and owner.pk,
        duration_days=days,
        elapsed=elapsed,
        links=values.get("links") or (),
        baseline_finish_date=values.get("date"),
        float_days=values.get("float_days"),
        off_site=values["off_site"],
    )
    return [edits.AddTask(task, (values["follower"],) if values["follower"] else ())]


def _set_fixed_length(values: Values, plan: Plan) -> list[Amendment]:
    task = next(task for task in plan.tasks if task.key == values["task"])
    return [edits.ReplaceTask(replace(task, fixed_length=values["fixed_length"]))]


def _set_chain(values: Values, plan: Plan) -> list[Amendment]:
    return [edits.SetChain(parse_chain(values["chain"], [task.key for task in plan.tasks]))]


def _set_calendar(values: Values, plan: Plan) -> list[Amendment]:
    calendar = values["calendar"]
    return [edits.SetCalendar(calendar.as_work_calendar() if calendar else WorkCalendar())]


_AMENDMENTS: Mapping[str, ChangeKind] = {
    "set_owner": ChangeKind(
        "Give a task a new owner",
        "With nobody, the manager hears about it.",
        ("task",),
        ("owner",),
        _set_owner,
    ),
    "deadline_date": ChangeKind(
        "Set a hard deadline",
        "Its owner and the manager are warned ahead of it. With no date, it is removed.",
        ("task",),
        ("date",),
        _set_date("deadline_date"),
    ),
    "not_before_date": ChangeKind(
        "Set a start-no-earlier-than date",
        "With no date, it starts as soon as its predecessors allow.",
        ("task",),
        ("date",),
        _set_date("not_before_date"),
        Method.NETWORK,
    ),
    "set_duration": ChangeKind(
        "Change a duration",
        "Its whole length, in the task's own days. A longer one counts as its own delay.",
        ("task", "days"),
        amendments=_set_duration,
        method=Method.NETWORK,
    ),
    "set_link": ChangeKind(
        "Add or change a link",
        "Its links to other tasks stay.",
        ("task", "links"),
        amendments=lambda v, _: [edits.SetLink(v["task"], link) for link in v["links"]],
        method=Method.NETWORK,
    ),
    "cut_link": ChangeKind(
        "Cut a link",
        "The task no longer waits for its predecessor.",
        ("task", "predecessor"),
        amendments=lambda v, _: [edits.CutLink(v["task"], v["predecessor"])],
        method=Method.NETWORK,
    ),
    "overlap": ChangeKind(
        "Let a task run alongside its predecessor",
        "It still waits for what its predecessor waited for, and what follows it waits for both.",
        ("task", "predecessor"),
        amendments=lambda v, _: [edits.Overlap(v["task"], v["predecessor"])],
        method=Method.NETWORK,
    ),
    "set_shortest": ChangeKind(
        "Say how short a task can be",
        "The fewest of its own days in which it can be done. With none, no way back shortens it.",
        ("task",),
        ("days",),
        lambda v, _: [edits.SetShortest(v["task"], v["days"])],
        Method.NETWORK,
    ),
    "set_soft_link": ChangeKind(
        "Say whether a link is only a preference",
        "If it is, a way back may suggest running the two tasks alongside each other.",
        ("task", "predecessor"),
        ("soft",),
        lambda v, _: [edits.SetSoftLink(v["task"], v["predecessor"], v["soft"])],
        Method.NETWORK,
    ),
    "baseline_finish_date": ChangeKind(
        "Set a baseline finish",
        "For a date that was missing or wrong. A task that runs late is a slip.",
        ("task", "date"),
        amendments=_set_date("baseline_finish_date"),
        method=Method.ALLOWANCE,
    ),
    "set_float": ChangeKind(
        "Change a float allowance",
        "The whole allowance, in calendar days.",
        ("task", "float_days"),
        amendments=lambda v, _: [edits.SetFloat(v["task"], v["float_days"])],
        method=Method.ALLOWANCE,
    ),
    "add_task": ChangeKind(
        "Add a task",
        "It can move the date only if a task that leads to the end waits for it.",
        ("key", "name", "duration"),
        ("owner", "links", "follower", "off_site"),
        _add_task,
        Method.NETWORK,
    ),
    "add_tracked_task": ChangeKind(
        "Add a task",
        "Give its baseline finish and its float allowance.",
        ("key", "name", "date", "float_days"),
        ("owner", "follower", "off_site"),
        _add_task,
        Method.ALLOWANCE,
    ),
    "drop_task": ChangeKind(
        "Drop a task",
        "What waited for it waits for its predecessors.",
        ("task",),
        amendments=lambda v, _: [edits.DropTask(v["task"])],
    ),
    "rename": ChangeKind(
        "Rename a task",
        "Its id stays.",
        ("task", "name"),
        amendments=lambda v, _: [edits.Rename(v["task"], v["name"])],
    ),
    "fixed_length": ChangeKind(
        "Fix or free a task's length",
        "A fixed-length task, such as a notice period, cannot be recovered.",
        ("task",),
        ("fixed_length",),
        _set_fixed_length,
    ),
    "set_off_site": ChangeKind(
        "Mark a task as off site or on site",
        "An off-site task, such as a permit or an order, goes on while the site is stopped.",
        ("task",),
        ("off_site",),
        lambda v, _: [edits.SetOffSite(v["task"], v["off_site"])],
    ),
    "set_end": ChangeKind(
        "Choose the end task",
        "With no task, the end is the last to finish.",
        (),
        ("task",),
        lambda v, _: [edits.SetEnd(v["task"])],
        Method.NETWORK,
    ),
    "set_chain": ChangeKind(
        "Set the dependency chain",
        "A tie goes to the task further up it.",
        ("chain",),
        amendments=_set_chain,
        method=Method.ALLOWANCE,
    ),
    "set_calendar": ChangeKind(
        "Change the calendar",
        "The programme then follows that calendar's edits too.",
        (),
        ("calendar",),
        _set_calendar,
    ),
}

KINDS: Mapping[str, ChangeKind] = {
    **{kind.value: _as_entered(spec) for kind, spec in SPECS.items() if spec.about != About.PLAN},
    **_AMENDMENTS,
}
