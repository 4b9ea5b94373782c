"""What a newer copy alters, with the old value and the new, by task name."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date

from programmes.scheduling.plan import Link, LinkKind, Plan, Task
from programmes.scheduling.words import count_days
from reviews.rules import Fact, Kind, TaskPosition, Trial
from reviews.rules.plans import target_in_force

Names = Mapping[str, str]
NOTHING = "none"


def plan_differences(old: Plan, new: Plan) -> list[str]:
    """A new order of tasks or links is no difference."""
    names, before = _names(old, new), {task.key: task for task in old.tasks}
    keys = {task.key for task in new.tasks}
    lines = [f"{names[key]}: removed" for key in before if key not in keys]
    for task in new.tasks:
        now = _values(task, names)
        if task.key in before:
            lines += _altered(f"{names[task.key]}: ", _values(before[task.key], names), now)
        else:
            usual = _values(Task(task.key, task.name), names)
            given = (f"{label} {now[label]}" for label in now if now[label] != usual[label])
            lines.append("; ".join([f"{names[task.key]}: added", *given]))
    return lines + list(_altered("", _settings(old, names), _settings(new, names)))


def programme_differences(before: Trial, after: Trial, facts: Sequence[Fact]) -> list[str]:
    """At least one line, if there are any facts."""
    old, new = before.current_plan, after.current_plan
    lines, names = plan_differences(old, new), _names(old, new)
    if any(fact.kind == Kind.DATE_MOVED for fact in facts):
        was, now = (target_in_force(each.baseline_plan, each.state) for each in (before, after))
        lines.append(f"Target from {_day(was)} to {_day(now)}")
    stood = {each.key: each for each in before.positions}
    told: dict[str, set[Kind]] = {}
    for fact in facts:
        told.setdefault(fact.task, set()).add(fact.kind)
    for each in after.positions:
        if kinds := told.get(each.key):
            found = [*_progress(stood.get(each.key), each, kinds), *_settled(each, before, after)]
            lines += [f"{names[each.key]}: {line}" for line in found]
    return lines or ["The order of a task's links" for _ in facts[:1]]


def _progress(was: TaskPosition | None, now: TaskPosition, kinds: set[Kind]) -> Iterator[str]:
    start_date, finish_date = (was.start_date, was.finish_date) if was else (None, None)
    if Kind.STARTED in kinds:
        yield _moved("actual start", was.started_date if was else None, now.started_date)
    if Kind.WILL_START in kinds:
        yield _moved("forecast start", start_date, now.start_date)
    if Kind.DONE in kinds:
        yield f"from open, due {_day(finish_date)}, to done on {_day(now.finish_date)}"
    elif kinds - {Kind.STARTED, Kind.WILL_START, Kind.BLOCKED, Kind.RISK}:
        yield _moved(f"{'actual' if now.done else 'expected'} finish", finish_date, now.finish_date)


def _settled(task: TaskPosition, before: Trial, after: Trial) -> Iterator[str]:
    for word, was, now in (
        ("blocked", *(bool(each.state.open_block(task.key)) for each in (before, after))),
        ("at risk", *(task.key in each.state.risks for each in (before, after))),
    ):
        if was != now:
            yield f"from {word} to not {word}" if was else f"from not {word} to {word}"


def _moved(label: str, was: date | None, now: date | None) -> str:
    if was == now:
        return f"{label} stays at {_day(now)}"
    return f"{label} from {_day(was)} to {_day(now)}"


def _altered(subject: str, was: Mapping[str, str], now: Mapping[str, str]) -> Iterator[str]:
    for label, value in now.items():
        if was[label] != value:
            yield f"{subject}{label} from {was[label]} to {value}"


def _names(old: Plan, new: Plan) -> dict[str, str]:
    """As the reader knows them, so as on file. Namesakes are told apart by their IDs."""
    names = {task.key: task.name or task.key for task in (*new.tasks, *old.tasks)}
    counts = Counter(names.values())
    return {key: name if counts[name] == 1 else f"{name} ({key})" for key, name in names.items()}


def _values(task: Task, names: Names) -> dict[str, str]:
    def days(number: int | None, kind: str = "") -> str:
        return NOTHING if number is None else count_days(number, kind)

    def name(key: str) -> str:
        return names.get(key, key)

    kind = "calendar" if task.elapsed else ""
    return {
        "name": f"“{task.name}”",
        "role": task.role or NOTHING,
        "owner": task.owner or NOTHING,
        "duration": days(task.duration_days, kind),
        "predecessors": _all(sorted(_link(link, name) for link in task.links)),
        "shortest duration": days(task.shortest_days),
        "soft links": _all(sorted(map(name, task.soft_links))),
        "earliest start": _day(task.not_before_date),
        "baseline finish": _day(task.baseline_finish_date),
        "days before target": days(task.lead_days),
        "float": days(task.float_days),
        "hard deadline": _day(task.deadline_date),
        "fixed length": "yes" if task.fixed_length else "no",
        "off site": "yes" if task.off_site else "no",
        "other names": _all(task.aliases),
    }


def _settings(plan: Plan, names: Names) -> dict[str, str]:
    chain = " -> ".join(names.get(key, key) for key in plan.chain or ()) or NOTHING
    calendar = plan.calendar
    return {
        "Method": plan.method.value,
        "End task": names.get(plan.end_key, "the last to finish"),
        "Dependency chain": "not on file" if plan.chain is None else chain,
        "Working days": str(calendar),
        "Days closed": _all([_day(day) for day in sorted(calendar.closed_dates)]),
        "Extra days worked": _all([_day(day) for day in sorted(calendar.extra_dates)]),
    }


def _link(link: Link, name: Callable[[str], str]) -> str:
    lag = f"{link.lag_days:+}{'ed' if link.elapsed else 'd'}" if link.lag_days else ""
    is_plain = link.kind == LinkKind.FS and not lag
    return name(link.predecessor) + ("" if is_plain else f" ({link.kind}{lag})")


def _all(texts: Sequence[str]) -> str:
    return ", ".join(texts) or NOTHING


def _day(day: date | None) -> str:
    return str(day or NOTHING)
