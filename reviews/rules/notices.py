"""Who should hear what after a review, each thing once."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from zlib import crc32

from programmes.scheduling.plan import Plan
from programmes.scheduling.words import count_days
from reviews.rules.blocks import SITE_NAME
from reviews.rules.kinds import SITE
from reviews.rules.method import Calculation
from reviews.rules.outcome import OpenBlock, Outcome, TaskPosition, Verdict
from reviews.rules.phrases import day
from reviews.rules.plans import method_of
from reviews.rules.rationale import arithmetic, outlook, stopped, unreported
from reviews.rules.state import State, as_of
from reviews.rules.told import Notice, NoticeKind, Policy, Told
from reviews.rules.verdicts import answerable, outcome_of, was_told_as_block

DATE_HOLDS = frozenset({Verdict.FLOAT_EXHAUSTED, Verdict.SLIP_ABSORBED, Verdict.ON_TRACK})
OF_A_BLOCK = frozenset({NoticeKind.BLOCKED, NoticeKind.WITHDRAWN})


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

    @property
    def subject(self) -> tuple[str, str]:
        """The id and the name of what it is about."""
        if self.task:
            return self.task.key, self.task.name
        return (SITE, SITE_NAME) if self.kind in OF_A_BLOCK else ("", "")


def review(
    plan: Plan, before: State, after: State, told: Told, on: date, policy: Policy
) -> Judgement:
    """Judge `after`, and say what is new. `before` is the state at the last reading."""
    after = as_of(after, on)
    calculation = method_of(plan).calculate(plan, after)
    outcome = outcome_of(plan, after, calculation, told, on)
    notices = []
    for block in outcome.blocks:
        if block.critical and (
            notice := _unless_told(_blocked(block, outcome, calculation, told, on), after, told)
        ):
            notices.append(notice)
            told = told.after(notice)
    is_escalated = any(notice.cause for notice in notices)
    for news in _withdrawn(after, outcome, calculation, told, on):
        if notice := _unless_told(news, after, told):
            notices.append(notice)
            told = told.after(notice)
    for news in (
        *(() if is_escalated else _slip(outcome, calculation, told, policy)),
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
    task, task_name = news.subject
    key = told.key_for(news.kind, task, str(news.edition))
    if key is None:
        return None
    # A stoppage is the manager's, but delay that a task adds to it is still its owner's.
    is_stoppage = news.cause == SITE and news.kind != NoticeKind.ADDED_DELAY
    person, person_id = answerable(None if is_stoppage else news.task, state)
    return Notice(
        news.kind, key, task, task_name, person, person_id, news.impact_days, news.text, news.cause
    )


def _blocked(
    block: OpenBlock, outcome: Outcome, calculation: Calculation, told: Told, on: date
) -> _News:
    """It is R-9's escalation of its cause, unless that would displace another that still stands."""
    is_other = outcome.cause or ("" if told.cleared else told.last_escalated)
    is_watched = outcome.verdict in DATE_HOLDS or outcome.verdict == Verdict.CRITICAL_PATH_SLIP
    cause = block.task if is_watched and is_other in ("", block.task) else ""
    text = stopped(block, on)
    text = f"{text[0].upper()}{text[1:]}."
    if outcome.forecast_date:
        earliest = day(outcome.forecast_date, on)
        text += f" The date is no earlier than {earliest}, and {outlook(block, on)}."
    task = calculation.position(block.task)
    return _News(NoticeKind.BLOCKED, task, text, block.since_date, calculation.overrun_days, cause)


def _withdrawn(
    state: State, outcome: Outcome, calculation: Calculation, told: Told, on: date
) -> Iterator[_News]:
    """A block that ends stays in the state, so one that was told and is not there was voided."""
    for key, since_date in told.standing_blocks().items():
        task = calculation.position(key)
        stood = any(
            each.since_date == since_date or (each.until_date or date.max) > since_date
            for each in state.blocks
            if each.task == key
        )
        if stood or not (task or key == SITE):
            continue
        text = (
            f"The report that {task.name if task else 'the site'} was blocked from "
            f"{day(since_date, on)} no longer counts. {outcome.rationale}"
        )
        # If it was R-9's escalation and no slip is left, this is also the news that it has cleared.
        cause = key if told.last_escalated == key and outcome.verdict in DATE_HOLDS else ""
        edition = _fingerprint(told.keys[f"{NoticeKind.BLOCKED}:{key}"])
        yield _News(NoticeKind.WITHDRAWN, task, text, edition, cause=cause)


def _slip(
    outcome: Outcome, calculation: Calculation, told: Told, policy: Policy
) -> Iterator[_News]:
    """R-9's escalation, or else one follow-up to it."""
    is_over = outcome.verdict in DATE_HOLDS and not any(
        each.task == told.last_escalated for each in outcome.blocks
    )
    if is_over and told.last_escalated and not told.cleared:
        what = f"The slip of {count_days(told.impact_days)}" if told.impact_days else "The block"
        text = f"{what} has cleared. {outcome.rationale}"
        yield _News(
            NoticeKind.CLEARED, calculation.position(told.task), text, cause=told.last_escalated
        )
    if outcome.verdict != Verdict.CRITICAL_PATH_SLIP:
        return

    told_as_block = was_told_as_block(calculation, told)
    if outcome.escalate_now:
        kind, opening = NoticeKind.SLIP, ""
    elif told.cleared and not any(each.task == outcome.cause for each in outcome.blocks):
        kind, opening = NoticeKind.RETURNED, "The slip has come back. "
    elif _changed_hands(outcome, told) and not told_as_block and outcome.cause != SITE:
        kind = NoticeKind.NEW_OWNER
        opening = f"This slip has passed from {told.person} to {outcome.owner}. "
    elif (told.slip_key or told_as_block) and outcome.impact_days - told.impact_days >= max(
        1, policy.follow_up_days
    ):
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
    was, now = ((s.spent, s.amendments, s.started, s.will_start) for s in (before, after))
    unchanged = was == now and all(each.task == SITE for each in after.blocks)
    if unchanged or calculation.missing or after.complete_date or not calculation.overrun_days:
        return
    for key, days in method_of(plan).added_delay(plan, before, after, calculation).items():
        if key != calculation.cause and days > 0 and (task := calculation.position(key)):
            if task.blocked_since_date and after.open_block(key):
                continue  # Its owner hears of the block instead.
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
        text = f"{unreported(overdue, on)}, the date moves{f' to {day(end, on)}' if end else ''}."
        days = (end - target).days if end and target else 0
        task = calculation.position(overdue.task)
        yield _News(
            NoticeKind.UNCONFIRMED, task, text, overdue.start_date or overdue.finish_date, days
        )


def _fingerprint(*parts: str) -> str:
    return f"{crc32('|'.join(parts).encode()):08x}"
