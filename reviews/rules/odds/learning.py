"""How a playbook's own programmes shift the odds."""

from collections.abc import Callable, Sequence
from functools import partial
from math import exp, log

from reviews.rules.odds.endings import Ending
from reviews.rules.odds.model import OTHER_FIRMS, Outlook, Shift
from reviews.rules.odds.signs import Signs

# A programme is looked at up to three times, and counts once in all.
WEIGHT = 1 / 3
# How far estates are taken to differ, as standard deviations of the log odds and of the log of
# the stretch. Each gives the default about as much say as five programmes.
LOG_ODDS_SPREAD, STRETCH_SPREAD = 1.0, 0.5
CANDIDATES = [step / 20 for step in range(-80, 81)]
# So that one freak, such as a programme that nobody closed, cannot outvote the rest.
LEAST_LIKELIHOOD = 1e-4

Case = tuple[Signs, Ending]


def shift_from(cases: Sequence[Case]) -> Shift:
    """The most probable shift. A programme that is still open counts as at least that late."""
    cases = [(s, e) for s, e in cases if s.on <= s.due_date and not s.work_is_done]
    held = [(s, met) for s, e in cases if (met := e.met(s.due_date)) is not None]
    missed = [(s, e) for s, e in cases if e.met(s.due_date) is False]

    def of_holding(log_odds: float, *, slipping: bool = False) -> list[float]:
        shift, alike = Shift(log_odds, log_odds), (x for x in held if x[0].is_slipping == slipping)
        chances = ((Outlook.of(s, shift=shift).holds, met) for s, met in alike)
        return [chance if met else 1 - chance for chance, met in chances]

    def of_overruns(log_stretch: float) -> list[float]:
        return [_likelihood(s, e, Shift(stretch=exp(log_stretch))) for s, e in missed]

    return Shift(
        holding=_most_probable(of_holding, LOG_ODDS_SPREAD),
        winning_back=_most_probable(partial(of_holding, slipping=True), LOG_ODDS_SPREAD),
        stretch=round(exp(_most_probable(of_overruns, STRETCH_SPREAD)), 3),
    )


def _likelihood(signs: Signs, ending: Ending, shift: Shift) -> float:
    outlook = Outlook.of(signs, OTHER_FIRMS, shift)
    days = ((ending.complete_date or ending.known_date) - signs.due_date).days
    at_least = outlook.overruns_by_more(days - 1)
    return at_least - outlook.overruns_by_more(days) if ending.complete_date else at_least


def _most_probable(likelihoods: Callable[[float], list[float]], spread: float) -> float:
    def merit(value: float) -> float:
        fit = sum(log(max(each, LEAST_LIKELIHOOD)) for each in likelihoods(value))
        return WEIGHT * fit - (value / spread) ** 2 / 2

    return max(CANDIDATES, key=merit)
