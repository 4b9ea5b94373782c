"""The plan check: what stops a plan being used, and what its author should know."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from programmes.scheduling import graph
from programmes.scheduling.amend import amended
from programmes.scheduling.amendments import (
    AddTask,
    Amendment,
    CutLink,
    Overlap,
    SetCalendar,
    SetChain,
    SetDuration,
    SetEnd,
    SetLink,
    SetShortest,
    SetSoftLink,
)
from programmes.scheduling.calendars import OutOfRange
from programmes.scheduling.network import schedule
from programmes.scheduling.passes import loop_message
from programmes.scheduling.plan import (
    KEY_LENGTH,
    NAME_LENGTH,
    ROLE_LENGTH,
    SITE,
    Method,
    Plan,
    Task,
)
from programmes.scheduling.words import count_days

OfALink = CutLink | Overlap | SetSoftLink


@dataclass(frozen=True, slots=True)
class Problem:
    """`task` is "" for a problem with the whole plan. The message stands alone."""

    task: str
    message: str
    blocking: bool


def check_plan(plan: Plan) -> list[Problem]:
    """Every problem at once, the blocking ones first."""
    if not plan.tasks:
        return [Problem("", "The plan has no tasks.", True)]
    problems = list(_ids(plan))
    if plan.method is Method.NETWORK:
        problems += _links(plan)
        problems += _durations(plan)
        problems += _limits(plan)
        if not any(problem.blocking for problem in problems):
            problems += _network_dates(plan)
    else:
        problems += _allowances(plan)
    problems += _owners(plan)
    return sorted(problems, key=lambda problem: not problem.blocking)


def check_amendments(plan: Plan, amendments: Sequence[Amendment]) -> list[Problem]:
    """Why these amendments must be refused, if they must. `plan` is as amended so far."""
    problems: list[Problem] = []
    before, is_harmless = plan, True
    for amendment in amendments:
        problems += _misfits(plan, amendment)
        is_harmless = is_harmless and _cannot_break(plan, amendment)
        plan = amended(plan, [amendment])
    blocking = [] if is_harmless else [each for each in check_plan(plan) if each.blocking]
    known = set(check_plan(before)) if blocking else set()
    return problems + [each for each in blocking if each not in known]


def _cannot_break(plan: Plan, amendment: Amendment) -> bool:
    """Checking a whole plan is slow, and these make no loop and no later date."""
    if isinstance(amendment, SetDuration) and (task := plan.task(amendment.task)):
        return task.duration_days is not None and 0 <= amendment.days <= task.duration_days
    return isinstance(amendment, Overlap | SetShortest | SetSoftLink)


def too_long_to_store(task: Task) -> list[str]:
    return [
        f"The {field} of {task.key[:KEY_LENGTH]} is longer than {limit} characters."
        for field, limit in (("key", KEY_LENGTH), ("name", NAME_LENGTH), ("role", ROLE_LENGTH))
        if len(getattr(task, field)) > limit
    ]


def _misfits(plan: Plan, amendment: Amendment) -> Iterator[Problem]:
    if isinstance(amendment, SetChain | SetCalendar | SetEnd):
        return
    key, task = amendment.task, plan.task(amendment.task)
    if isinstance(amendment, AddTask):
        if task:
            yield Problem(key, f"The plan already has a task {key}.", True)
        for follower in amendment.followers:
            if not plan.task(follower) and follower not in (plan.chain or ()):
                yield Problem(key, f"{follower} is not a task in the plan.", True)
    elif task is None:
        yield Problem(key, f"{key} is not a task in the plan.", True)
    elif plan.method is Method.ALLOWANCE and isinstance(
        amendment, SetDuration | SetLink | SetShortest | OfALink
    ):
        yield Problem(key, "This plan has float allowances, not durations and links.", True)
    elif isinstance(amendment, OfALink) and all(
        link.predecessor != amendment.predecessor for link in task.links
    ):
        yield Problem(key, f"{key} does not wait for {amendment.predecessor}.", True)
    elif isinstance(amendment, SetShortest) and (amendment.days or 0) < 0:
        yield Problem(key, f"The shortest duration of {key} cannot be negative.", True)


def _is_playbook(plan: Plan) -> bool:
    dated = any(task.baseline_finish_date for task in plan.tasks)
    return not (plan.start_date or plan.target_date or dated)


def _ids(plan: Plan) -> Iterator[Problem]:
    for key, count in Counter(task.key for task in plan.tasks).items():
        if not key:
            yield Problem("", "Every task needs an id.", True)
        elif key == SITE:
            yield Problem(
                key, f"{SITE} stands for the whole site, so it cannot be a task's id.", True
            )
        elif count > 1:
            yield Problem(key, f"{count} tasks have the id {key}.", True)


def _links(plan: Plan) -> Iterator[Problem]:
    keys = [task.key for task in plan.tasks]
    places = {key: place for place, key in enumerate(keys)}
    for task in plan.tasks:
        for link in task.links:
            if link.predecessor not in places:
                message = f"{task.key} waits for {link.predecessor}, which is not in the plan."
                yield Problem(task.key, message, True)
    predecessors = [
        [places[link.predecessor] for link in task.links if link.predecessor in places]
        for task in plan.tasks
    ]
    for loop in graph.loops(predecessors):
        yield Problem(keys[loop[0]], loop_message(keys, loop), True)
    if not (end := plan.end_key):
        return
    if end not in places:
        yield Problem("", f"The end task, {end}, is not in the plan.", True)
        return
    leading = graph.leading_to(predecessors, [places[end]])
    for key, place in places.items():
        if place not in leading:
            yield Problem(key, f"{key} does not lead to {end}, so it drives nothing.", False)


def _durations(plan: Plan) -> Iterator[Problem]:
    for task in plan.tasks:
        if _lacks_duration(task):
            yield Problem(task.key, f"{task.key} has no duration on file.", False)
        elif (task.duration_days or 0) < 0:
            yield Problem(task.key, f"{task.key} has a negative duration.", True)


def _limits(plan: Plan) -> Iterator[Problem]:
    """A limit that cannot be used moves no date, so it only warns."""
    for task in plan.tasks:
        key, shortest, days = task.key, task.shortest_days, task.duration_days
        if shortest is not None and shortest < 0:
            yield Problem(key, f"The shortest duration of {key} cannot be negative.", True)
        elif shortest is not None and days is not None and not task.done_date:
            if shortest > days:
                message = f"{key} takes {count_days(days)}, less than its shortest of {shortest}."
                yield Problem(key, message, False)
            elif shortest < days and task.fixed_length:
                message = f"{key} has a fixed length, so its shortest duration is not used."
                yield Problem(key, message, False)
        for other in task.soft_links:
            if all(link.predecessor != other for link in task.links):
                message = f"{key} does not wait for {other}, so that cannot be a preference."
                yield Problem(key, message, False)


def _lacks_duration(task: Task) -> bool:
    return task.duration_days is None and task.done_date is None


def _network_dates(plan: Plan) -> Iterator[Problem]:
    if not (plan.start_date or plan.target_date) or any(map(_lacks_duration, plan.tasks)):
        return
    try:
        planned = schedule(plan)
    except OutOfRange as error:
        yield Problem("", f"The plan runs off the calendar. {error}", True)
        return
    if plan.target_date and planned.finish_date > plan.target_date:
        yield _missed(plan.end_key, "The target", plan.target_date, planned.finish_date)
    for task in plan.tasks:
        yield from _deadline(task, planned.tasks[task.key].finish_date)


def _allowances(plan: Plan) -> Iterator[Problem]:
    if plan.chain is None:
        yield Problem("", "The dependency map is not on file.", False)
    for key, count in Counter(plan.chain or ()).items():
        if count > 1:
            yield Problem(key, f"The dependency chain passes through {key} more than once.", False)
    playbook = _is_playbook(plan)
    for task in plan.tasks:
        key, finish = task.key, task.baseline_finish_date
        if task.float_days is None:
            yield Problem(key, f"{key} has no float on file.", False)
        elif task.float_days < 0:
            yield Problem(key, f"{key} has negative float from day one.", False)
        if finish is None and not (playbook and task.lead_days is not None):
            yield Problem(key, f"{key} has no baseline finish on file.", False)
        if finish and plan.target_date and finish > plan.target_date:
            message = f"{key} is due on {finish}, after the target of {plan.target_date}."
            yield Problem(key, message, False)
        if finish:
            yield from _deadline(task, finish)


def _deadline(task: Task, finish: date) -> Iterator[Problem]:
    if task.deadline_date and finish > task.deadline_date and not task.done_date:
        yield _missed(task.key, f"{task.key}'s deadline", task.deadline_date, finish)


def _missed(key: str, what: str, wanted: date, finish: date) -> Problem:
    late = count_days((finish - wanted).days)
    message = f"{what} of {wanted} cannot be met: the earliest finish is {finish}, {late} later."
    return Problem(key, message, False)


def _owners(plan: Plan) -> Iterator[Problem]:
    playbook = _is_playbook(plan)
    for task in plan.tasks:
        if task.owner or task.owner_id or task.done_date or (playbook and task.role):
            continue
        yield Problem(task.key, f"{task.key} has no {'role' if playbook else 'owner'}.", False)
