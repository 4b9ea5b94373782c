"""What is said of the odds, and of their absence."""

from datetime import date
from typing import TYPE_CHECKING

from programmes.models import Programme
from programmes.scheduling.words import counted
from reviews.rules import Outcome, Verdict
from reviews.rules.odds.model import SURE, Odds, odds_of
from reviews.rules.odds.scoring import FEWEST_PROGRAMMES, Score
from reviews.rules.odds.signs import Signs
from reviews.rules.phrases import day

if TYPE_CHECKING:
    from reviews.models.standings import Standing

# A playbook's odds are called its own once it has this many finished programmes.
OWN_HISTORY = 20
# An 80% date that is met within this much of 80% of the time is about right.
ABOUT = 0.08
OTHER_FIRMS = "other firms’ projects"
BLOCKED = "it is blocked, with no known end"
NOT_JUDGED = "part of its plan is not on file"
UNWATCHED: dict[str, str] = {
    Programme.Status.ON_HOLD: "it is on hold",
    Programme.Status.CANCELLED: "it is cancelled",
    Programme.Status.COMPLETE: "it is complete",
}


def percentage(chance: float) -> int:
    """Only what has happened is certain."""
    whole = round(100 * chance)
    return whole if chance in (0, 1) else min(max(whole, 1), 99)


def why_none(standing: "Standing", status: str) -> str:
    """Why a standing may have no odds, or "" if it may have them."""
    if standing.verdict == Verdict.COMPLETE:
        status = Programme.Status.COMPLETE
    if status in UNWATCHED:
        return UNWATCHED[status]
    if not standing.is_judged:
        return NOT_JUDGED
    if standing.blocked:
        return BLOCKED
    return "a possible delay is in question" if standing.is_queried else ""


def rests_on(finished: int) -> str:
    own = f"this playbook’s {counted(finished, 'finished programme')}"
    if finished >= OWN_HISTORY:
        return f"{own} and its open ones"
    return f"{OTHER_FIRMS}, and a little from {own}" if finished else OTHER_FIRMS


def of_a_standing(standing: "Standing") -> str:
    if standing.chance_on_time is None or standing.p80_date is None:
        return f"No odds: {standing.why_no_odds or 'none were worked out'}."
    odds = Odds(standing.chance_on_time, standing.p80_date)
    return _sentence(odds, standing.odds_signs, standing.odds_finished, standing.as_of_date)


def of_a_file(signs: Signs | None, outcome: Outcome) -> str:
    if signs is None:
        why = UNWATCHED[Programme.Status.COMPLETE] if outcome.is_complete else NOT_JUDGED
        return f"No odds: {why}."
    return _sentence(odds_of(signs), str(signs), 0, signs.on)


def too_little_history(found: Score) -> str:
    return (
        f"There is too little history to judge the odds. It takes {FEWEST_PROGRAMMES} programmes "
        f"that were given odds and whose target has since passed, and so far there "
        f"{'is' if found.programmes == 1 else 'are'} {found.programmes or 'none'}."
    )


def findings(found: Score) -> list[str]:
    """What a track record says of the odds, in plain words."""
    said = []
    if found.p80_met is None:
        said.append("Too few 80% dates have passed to judge them.")
    else:
        said.append(f"The 80% date was met {percentage(found.p80_met)}% of the time")
        if found.p80_met > SURE + ABOUT:
            said[0] += ", so it has been too cautious"
        elif found.p80_met < SURE - ABOUT:
            said[0] += ", so it has been too hopeful"
        said[0] += "."
    if found.brier is not None and found.forecast_brier is not None:
        how = "a better" if found.brier < found.forecast_brier else "no better"
        said.append(
            f"The chances have been {how} guide than the forecast alone, with a Brier score "
            f"of {found.brier:.3f} against {found.forecast_brier:.3f}."
        )
    return said


def _sentence(odds: Odds, signs: str, finished: int, on: date) -> str:
    return (
        f"The chance of finishing on time is {percentage(odds.chance_on_time)}%, and the 80% "
        f"date is {day(odds.p80_date, on)}: {signs}. From {rests_on(finished)}."
    )
