"""Which questions are about bad news, and which later news leaves nothing to ask."""

from collections.abc import Sequence

from programmes.scheduling.amendments import DropTask, ReplaceTask
from reviews.reader.interface import Ask, Unclear
from reviews.rules import SITE, Fact, Kind, State
from reviews.rules.kinds import About

# Questions that come beside what is recorded. Their answers are taken as they are.
FOLLOW_ON = (Unclear.FINISH_DATE, Unclear.SITE_WORKING, Unclear.EARLIER_WORK)
# Questions on a fact that was understood, and is held.
HELD = (Unclear.REPEAT, Unclear.SAME_DAYS, Unclear.GOOD_NEWS, Unclear.ORDER)

_BAD_NEWS = frozenset(
    {Kind.SLIP, Kind.BEHIND, Kind.FORECAST, Kind.WILL_START, Kind.REMAINING}
    | {Kind.BLOCKED, Kind.RISK, Kind.DATE_MOVED}
)


def is_bad_news(ask: Ask) -> bool:
    """Whether a delay may be waiting behind it, as one may behind words that gave no draft."""
    if ask.about in FOLLOW_ON:
        return False
    facts = _possible(ask)
    if ask.about == Unclear.GOOD_NEWS:
        return any(fact.kind == Kind.SLIP for fact in facts)
    return not facts or any(fact.kind in _BAD_NEWS and fact.days != 0 for fact in facts)


def is_of_a_stoppage(ask: Ask) -> bool:
    return ask.draft is not None and (ask.draft.kind, ask.draft.task) == (Kind.BLOCKED, SITE)


def tasks_of(ask: Ask) -> set[str]:
    return {fact.task for fact in _possible(ask) if fact.task}


def settling_news(ask: Ask, later: Sequence[Fact]) -> Fact | None:
    """The first of the facts reported since by which the question has nothing left to ask."""
    possible = _possible(ask)
    # Every reading of the words must be overtaken. With no task to go by, none can be.
    waiting = [fact for fact in possible if fact.task]
    for news in later:
        if news.kind == Kind.COMPLETE or any(_retells(ask, fact, news) for fact in possible):
            return news
        if waiting and not (waiting := [f for f in waiting if not _overtakes(ask, f, news)]):
            return news
    return None


def lost_its_subject(ask: Ask, state: State) -> str:
    """Why a follow-on question no longer arises, as after a void, or ""."""
    if ask.about == Unclear.SITE_WORKING and state.open_block(SITE) is None:
        return "The site is no longer blocked"
    if ask.about == Unclear.FINISH_DATE and ask.draft and ask.draft.task not in state.done:
        return "The task is not reported done"
    return ""


def _possible(ask: Ask) -> list[Fact]:
    offered = [fact for option in ask.options for fact in option.facts]
    return [ask.draft, *offered] if ask.draft else offered


def _retells(ask: Ask, fact: Fact, news: Fact) -> bool:
    """Whether the writer has said it again, more clearly, in place of answering."""
    if ask.about in HELD or ask.about == Unclear.EARLIER_WORK:
        return False  # Slips add up, so one more says nothing of the one that is held.
    if (news.kind, news.task) != (fact.kind, fact.task):
        return False
    if ask.about == Unclear.AMOUNT or fact.spec.about is not About.TASK:
        return True
    return fact.days in (None, news.days) and fact.date in (None, news.date)


def _overtakes(ask: Ask, fact: Fact, news: Fact) -> bool:
    """Whether the task stands where it does now, whether or not `fact` was true."""
    if news.subject != fact.task:
        return False
    match news.amendment:
        case DropTask():
            return True
        case ReplaceTask(replacement):
            return replacement.done_date is not None
    if news.spec.about is not About.TASK:
        return False
    if ask.about == Unclear.FINISH_DATE:
        return news.kind == Kind.FORECAST
    if news.kind == Kind.DONE or fact.kind in (Kind.RISK, Kind.RISK_CLOSED):
        return True
    match fact.kind:
        case Kind.BLOCKED | Kind.UNBLOCKED:
            return news.spec.clears_block or news.kind in (Kind.BLOCKED, Kind.UNBLOCKED)
        case Kind.STARTED | Kind.WILL_START:
            return news.spec.shows_start or news.kind in (Kind.WILL_START, Kind.FORECAST)
        case Kind.DONE | Kind.PERCENT:
            return news.spec.restates or news.kind in (Kind.PERCENT, Kind.BLOCKED)
    return news.spec.restates
