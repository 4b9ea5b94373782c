"""Why a change cannot be counted, in words for the person who entered it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from programmes.scheduling import amendments as edits
from programmes.scheduling.amendments import Amendment
from programmes.scheduling.check import check_amendments, too_long_to_store
from programmes.scheduling.plan import Method, Plan, Task
from reviews.rules import phrases
from reviews.rules.blocks import SITE_NAME
from reviews.rules.facts import MAX_DAYS, MAX_YEARS_AWAY, Fact, Kind
from reviews.rules.kinds import REASONS, SITE, About, Field
from reviews.rules.plans import current_plan, method_of, target_in_force
from reviews.rules.state import State

# A plan may hold a lease of many years, so its limit is wider than that on one slip.
MAX_PLANNED_DAYS = 366 * MAX_YEARS_AWAY
FIRST_YEAR, LAST_YEAR = 1970, 2200
# Work may be done a while before a plan starts. Beyond this, the year has been mistyped.
HEAD_START = timedelta(days=180)


def objection(plan: Plan, state: State, fact: Fact) -> str | None:
    """Why a new fact cannot be recorded on top of `state`, or `None` if it can."""
    if reason := form_objection(fact):
        return reason
    current = current_plan(plan, state)
    if fact.date and (reason := year_objection(current, fact.date, fact.on)):
        return reason
    if fact.spec.about is About.TASK:
        return (
            task_objection(current, state, fact)
            or _finishes_before_it_began(current, state, fact)
            or _shortens_fixed_task(plan, state, fact)
        )
    if fact.kind == Kind.PLAN_AMENDED and fact.amendment:
        return amendment_objection(current, fact.amendment)
    if fact.kind == Kind.DATE_MOVED and not fact.date and not target_in_force(plan, state):
        return "The programme has no target date to move from, so give the new date."
    return None


def form_objection(fact: Fact) -> str | None:
    """What is missing or absurd in the fact itself."""
    return next((reason for _, reason in faults(fact)), None)


def faults(fact: Fact) -> Iterator[tuple[Field, str]]:
    """As `form_objection`, with the field at fault, for a form to show it beside."""
    spec = fact.spec
    for field, request in spec.needs.items():
        if fact.lacks(field) and not (spec.days_for_date and fact.days is not None):
            yield field, request
    if fact.task == SITE and not spec.whole_site:
        yield Field.TASK, "That can be said of a task, but not of the whole site."
    if fact.percent is not None and not 0 < fact.percent < 100:
        yield Field.PERCENT, "Give a per cent from 1 to 99. At 100, say that it is done."
    if unknown := reason_objection(fact.reason):
        yield Field.REASON, unknown
    if fact.days is not None and fact.days < 0 and Field.DAYS in spec.needs:
        yield Field.DAYS, "The number of days cannot be negative."
    elif fact.days is not None and abs(fact.days) > MAX_DAYS:
        yield Field.DAYS, f"One change can be at most {MAX_DAYS} days."
    if fact.date and abs(fact.date.year - fact.on.year) > MAX_YEARS_AWAY:
        yield Field.DATE, f"{fact.date} is more than {MAX_YEARS_AWAY} years away; check the year."
    elif fact.date and spec.happened and fact.date > fact.on:
        yield Field.DATE, _after_the_report(spec.happened, fact.date, fact.on)


def reason_objection(reason: str) -> str | None:
    is_known = not reason or reason in REASONS
    return None if is_known else f"The reason must be one of {', '.join(REASONS)}."


def task_objection(current: Plan, state: State, fact: Fact) -> str | None:
    """Why a fact about a task does not apply to it, on the amended plan."""
    if fact.task == SITE:
        return _unblocking_objection(state, fact, SITE_NAME)
    task = current.task(fact.task)
    if task is None:
        return _no_such_task(fact.task)
    name = task.name or task.key
    if done_date := state.done.get(task.key, task.done_date):
        # A forecast for a finished task answers "when did it really finish?".
        if fact.kind != Kind.FORECAST or task.done_date or fact.date is None:
            return f"{name} is already done, on {phrases.day(done_date, fact.on)}."
        if fact.date > fact.on:
            return f"{name} is already done. {_after_the_report('finished', fact.date, fact.on)}"
    if fact.kind == Kind.RECOVERY and task.fixed_length:
        return _fixed_length(task)
    if fact.kind == Kind.WILL_START:
        if current.method == Method.ALLOWANCE:
            return f"This plan has no start dates, so say when {name} will finish."
        if started_date := state.start_of(task):
            started = phrases.day(started_date, fact.on)
            return f"{name} started on {started}. Say when it will finish, or what is left."
    if fact.kind == Kind.RISK_CLOSED and task.key not in state.risks:
        return f"{name} has no open risk."
    return _unblocking_objection(state, fact, name)


def _unblocking_objection(state: State, fact: Fact, name: str) -> str | None:
    if fact.kind != Kind.UNBLOCKED:
        return None
    if (block := state.open_block(fact.task)) is None:
        # During a stoppage it is news of the task, though it does not clear the site.
        return None if state.open_block(SITE) else f"{name} is not blocked."
    if fact.date and fact.date < block.since_date:
        since = phrases.day(block.since_date, fact.on)
        return f"{name} was blocked on {since}, so it cannot have gone on before that."
    return None


def _finishes_before_it_began(current: Plan, state: State, fact: Fact) -> str | None:
    if fact.kind not in (Kind.DONE, Kind.FORECAST) or current.method == Method.ALLOWANCE:
        return None
    task = current.task(fact.task)
    if task and fact.date and fact.date < (started_date := state.start_of(task) or date.min):
        started = phrases.day(started_date, fact.on)
        return (
            f"{task.name or task.key} started on {started}, so it cannot finish before that. "
            "If it started earlier, say so first."
        )
    return None


def year_objection(current: Plan, day: date, on: date) -> str | None:
    """Why a day that is spoken of `on` another is too early to be meant."""
    finishes = (task.baseline_finish_date for task in current.tasks)
    start_date = current.start_date or min(filter(None, finishes), default=None)
    if start_date and day < min(start_date, on) - HEAD_START:
        return f"{day} is long before the plan starts, on {start_date}; check the year."
    return None


def amendment_objection(current: Plan, amendment: Amendment) -> str | None:
    """Why an amendment cannot be made to the plan as already amended."""
    if reason := _absurdity(current, amendment):
        return reason
    if isinstance(amendment, edits.SetOwner | edits.Rename | edits.SetFloat | edits.SetOffSite) or (
        # Between its drops and its additions, a table that is wholly replaced has no rows.
        isinstance(amendment, edits.DropTask) and current.method == Method.ALLOWANCE
    ):
        return None if current.task(amendment.task) else _no_such_task(amendment.task)
    return " ".join(each.message for each in check_amendments(current, [amendment])) or None


def _absurdity(current: Plan, amendment: Amendment) -> str | None:
    match amendment:
        case edits.DropTask(key) if key and key == current.end_key:
            name = ((task := current.task(key)) and task.name) or key
            return f"{name} is the programme's end, so it cannot be dropped."
        case edits.SetDuration(key, days):
            task = current.task(key)
            if task and task.fixed_length and days < (task.duration_days or 0):
                return _fixed_length(task)
            return _too_long("A duration", days)
        case edits.AddTask(new) | edits.ReplaceTask(new):
            return " ".join(too_long_to_store(new)) or _too_long("A duration", new.duration_days)
        case edits.SetShortest(days=shortest_days):
            return _too_long("A duration", shortest_days)
        case edits.Overlap(key) if key == current.end_key:
            return "The programme's end cannot run alongside the work that it waits for."
        case edits.SetFloat(days=float_days):
            return _too_long("Float", float_days)
        case edits.SetLink(link=link):
            return _too_long("A lag", link.lag_days)
        case edits.SetDate(value=date() as value) if not FIRST_YEAR <= value.year <= LAST_YEAR:
            return f"{value} is not a likely date; check the year."
        case edits.Rename(name=name) if not name.strip():
            return "Give the task's new name."
        case edits.Rename(key, name):
            return " ".join(too_long_to_store(Task(key, name))) or None
    return None


def _shortens_fixed_task(plan: Plan, state: State, fact: Fact) -> str | None:
    """`behind`, `forecast` and `remaining` can be a recovery by another name."""
    task = current_plan(plan, state).task(fact.task)
    if task is None or not task.fixed_length or task.key in state.done:
        return None
    now = method_of(plan).calculate(plan, state).position(task.key)
    if now and fact.kind == Kind.BEHIND and (fact.days or 0) < now.spent_days:
        return _fixed_length(task)
    if now and now.finish_date and fact.kind == Kind.FORECAST and fact.date:
        return _fixed_length(task) if fact.date < now.finish_date else None
    if now and fact.kind == Kind.REMAINING:
        then = method_of(plan).apply(plan, state, [replace(fact, kind=Kind.STARTED, date=None)])
        finish_date = (method_of(plan).calculate(plan, then).position(task.key) or now).finish_date
        if finish_date and fact.date is None and _last_day(plan, task, fact) < finish_date:
            return _fixed_length(task)
    return None


def _last_day(plan: Plan, task: Task, fact: Fact) -> date:
    if task.elapsed or plan.method == Method.ALLOWANCE:
        return fact.on + timedelta(fact.days or 0)
    return plan.calendar.add_working_days(fact.on, fact.days or 0)


def _too_long(what: str, days: int | None) -> str | None:
    if days and abs(days) > MAX_PLANNED_DAYS:
        return f"{what} can be at most {MAX_PLANNED_DAYS:,} days."
    return None


def _no_such_task(key: str) -> str:
    return f"{key} is not a task in the plan."


def _fixed_length(task: Task) -> str:
    return f"{task.name or task.key} has a fixed length, so it cannot be recovered or shortened."


def _after_the_report(happened: str, day: date, on: date) -> str:
    return f"It cannot have {happened} on {phrases.day(day, on)}, which is after the report."
