"""Who should hear what after a review, each thing once."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from zlib import crc32

from programmes.scheduling.plan import Plan
from programmes.scheduling.words import count_days
from reviews.rules.method import Calculation
from reviews.rules.outcome import Outcome, TaskPosition, Verdict
from reviews.rules.phrases import day
from reviews.rules.plans import method_of
from reviews.rules.rationale import arithmetic
from reviews.rules.state import State
from reviews.rules.told import Notice, NoticeKind, Policy, Told
from reviews.rules.verdicts import answerable, outcome_of

DATE_HOLDS = frozenset({Verdict.FLOAT_EXHAUSTED, Verdict.SLIP_ABSORBED, Verdict.ON_TRACK})


@dataclass(frozen=True, slots=True)
class Judgement:
    outcome: Outcome
    notices: tuple[Notice, ...]
    # What has been said, once all of `notices` have gone out.
    told: Told


@dataclass(frozen=True, slots=True)
class _News:
    """Something true today, which may have been said already. With no task it is the manager's."""

    kind: NoticeKind
    task: TaskPosition | None
    text: str
    # What must differ for the same kind of news on the same task to be told again.
    edition: object = ""
    impact_days: int = 0
    cause: str = ""


def review(
    plan: Plan, before: State, after: State, told: Told, on: date, policy: Policy
) -> Judgement:
    """Judge `after`, and say what is new. `before` is the state at the last reading."""
    calculation = method_of(plan).calculate(plan, after)
    outcome = outcome_of(plan, after, calculation, told, on)
    notices = []
    for news in (
        *_slip(outcome, calculation, told, policy),
        *_added_delay(plan, before, after, outcome, calculation),
        *_moved_date(outcome, calculation, on),
        *_deadlines(plan, outcome, calculation, on, policy),
        *_silences(outcome, calculation, on),
    ):
        if notice := _unless_told(news, after, told):
            notices.append(notice)
            told = told.after(notice)
    return Judgement(outcome, tuple(notices), told)


def _unless_told(news: _News, state: State, told: Told) -> Notice | None:
    task, task_name = (news.task.key, news.task.name) if news.task else ("", "")
    key = told.key_for(news.kind, task, str(news.edition))
    if key is None:
        return None
    person, person_id = answerable(news.task, state)
    return Notice(
        news.kind, key, task, task_name, person, person_id, news.impact_days, news.text, news.cause
    )


def _slip(
    outcome: Outcome, calculation: Calculation, told: Told, policy: Policy
) -> Iterator[_News]:
    """R-9's escalation, or else one follow-up to it."""
    if outcome.verdict in DATE_HOLDS and told.last_escalated and not told.cleared:
        text = f"The slip of {count_days(told.impact_days)} has cleared. {outcome.rationale}"
        yield _News(
            NoticeKind.CLEARED, calculation.position(told.task), text, cause=told.last_escalated
        )
    if outcome.verdict != Verdict.CRITICAL_PATH_SLIP:
        return

    if outcome.escalate_now:
        kind, opening = NoticeKind.SLIP, ""
    elif told.cleared:
        kind, opening = NoticeKind.RETURNED, "The slip has come back. "
    elif _changed_hands(outcome, told):
        kind = NoticeKind.NEW_OWNER
        opening = f"This slip has passed from {told.person} to {outcome.owner}. "
    elif told.slip_key and outcome.impact_days - told.impact_days >= max(1, policy.follow_up_days):
        kind = NoticeKind.GROWN
        opening = f"The slip has grown by {count_days(outcome.impact_days - told.impact_days)}. "
    else:
        return
    yield _News(
        kind,
        calculation.position(outcome.binding_task),
        opening + outcome.rationale,
        # Whatever gets this far is news, even if it reads like the last message.
        edition=_fingerprint(told.slip_key, outcome.cause),
        impact_days=outcome.impact_days,
        cause=outcome.cause,
    )


def _changed_hands(outcome: Outcome, told: Told) -> bool:
    if told.person_id and outcome.owner_id:
        return told.person_id != outcome.owner_id
    return bool(told.slip_key) and told.person.casefold() != outcome.owner.casefold()


def _added_delay(
    plan: Plan, before: State, after: State, outcome: Outcome, calculation: Calculation
) -> Iterator[_News]:
    unchanged = (before.spent, before.amendments) == (after.spent, after.amendments)
    if unchanged or calculation.missing or after.complete_date or not calculation.overrun_days:
        return
    for key, days in method_of(plan).added_delay(plan, before, after, calculation).items():
        if key != calculation.cause and days > 0 and (task := calculation.position(key)):
            text = (
                f"{task.name} has added {count_days(days)} to a forecast that was already late, "
                f"and is now {count_days(calculation.overrun_days)} past the target."
            )
            yield _News(
                NoticeKind.ADDED_DELAY, task, text, impact_days=days, cause=calculation.cause
            )


def _moved_date(outcome: Outcome, calculation: Calculation, on: date) -> Iterator[_News]:
    if outcome.verdict != Verdict.DATE_MOVED:
        return
    if calculation.overrun_days:
        binding, cause = (
            calculation.position(calculation.binding_task),
            calculation.position(calculation.cause),
        )
        yield _News(
            NoticeKind.MOVED_DATE_OVERRUN,
            binding,
            outcome.rationale + (f" {arithmetic(cause)}." if cause else ""),
            edition=outcome.target_date,
            impact_days=calculation.overrun_days,
            cause=calculation.cause,
        )
    text = f"{outcome.rationale} Re-baseline the programme so that slips are escalated again."
    yield _News(NoticeKind.REBASELINE_DUE, None, text, on, outcome.impact_days)


def _deadlines(
    plan: Plan, outcome: Outcome, calculation: Calculation, on: date, policy: Policy
) -> Iterator[_News]:
    finished_before = {task.key for task in plan.tasks if task.done_date}
    for task in calculation.positions:
        deadline, finish = task.deadline_date, task.finish_date
        if deadline is None or task.key in finished_before:
            continue
        if finish and finish > deadline:
            days = (finish - deadline).days
            text = (
                f"{task.name} {'finished' if task.done else 'is forecast to finish'} on "
                f"{day(finish, on)}, {count_days(days)} after its hard deadline of "
                f"{day(deadline, on)}."
            )
            yield _News(NoticeKind.DEADLINE_PASSED, task, text, deadline, days)
        elif (
            not task.done
            and outcome.verdict != Verdict.COMPLETE
            and (deadline - on).days <= policy.deadline_warning_days
        ):
            yield _News(NoticeKind.DEADLINE_NEAR, task, _warning(task, deadline, on), deadline)


def _warning(task: TaskPosition, deadline: date, on: date) -> str:
    if deadline < on:
        return f"{task.name} had a hard deadline of {day(deadline, on)} and is not reported done."
    when = f"in {count_days((deadline - on).days)}" if deadline > on else "today"
    forecast = (
        f"is forecast to finish on {day(task.finish_date, on)}"
        if task.finish_date
        else "has no forecast finish"
    )
    return f"{task.name} has a hard deadline of {day(deadline, on)}, {when}, and {forecast}."


def _silences(outcome: Outcome, calculation: Calculation, on: date) -> Iterator[_News]:
    """Silence is not green."""
    if outcome.verdict == Verdict.CONTEXT_INCOMPLETE:
        edition = _fingerprint(*outcome.missing)
        yield _News(NoticeKind.CONTEXT_INCOMPLETE, None, outcome.rationale, edition)
    for overdue in outcome.unconfirmed:
        if not overdue.moves_target:
            continue
        end, target = overdue.would_end_date, outcome.target_date
        text = (
            f"{overdue.name} was due on {day(overdue.finish_date, on)} and is not reported done; "
            f"if it is still open, the date moves{f' to {day(end, on)}' if end else ''}."
        )
        days = (end - target).days if end and target else 0
        task = calculation.position(overdue.task)
        yield _News(NoticeKind.UNCONFIRMED, task, text, overdue.finish_date, days)


def _fingerprint(*parts: str) -> str:
    return f"{crc32('|'.join(parts).encode()):08x}"
