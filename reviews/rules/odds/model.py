"""From signs to odds, in two parts: whether the due date holds and, if not, by how much.

Two parts, because so many projects end on the very day that was planned.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil, exp, log, sqrt
from statistics import NormalDist

from reviews.rules.odds.signs import Signs

SURE = 0.8
# These three are assumed, not fitted: the real reports stop at three quarters of the planned time,
# and have hardly a case of one late task near the end.
# Over this last share of a programme, the odds of a new delay run down with the days left.
LAST_STRETCH = 0.2
# A forecast past the target multiplies the odds by this, and by the square of the time that there
# is over the time that is needed.
SLIPPING = 0.4
# A slipping programme's 80% date is at least this share of its time left past its forecast.
LEAST_MARGIN = 0.15


@dataclass(frozen=True, slots=True)
class Model:
    # Weights on `hold_terms`, which give the log odds that the due date holds.
    hold: tuple[float, ...]
    # Weights on `overrun_terms`, which give the mean square root of an overrun's share of the
    # time left; and that root's standard deviation.
    overrun: tuple[float, ...]
    spread: float


# Fitted by `evals odds` on 53 projects of the OR&S database, DSLIB: Batselier and Vanhoucke,
# "Construction and evaluation framework for a real-life project database", International
# Journal of Project Management 33(3), 2015.
OTHER_FIRMS = Model(hold=(0.77, -2.8), overrun=(0.33, 1.17, 0.19), spread=0.25)


@dataclass(frozen=True, slots=True)
class Shift:
    """How a playbook's programmes differ from the model's."""

    # Added to the log odds that a forecast holds, and to those that a slip is won back.
    holding: float = 0
    winning_back: float = 0
    # Their overruns are so many times as long.
    stretch: float = 1


NO_SHIFT = Shift()


@dataclass(frozen=True, slots=True)
class Odds:
    chance_on_time: float
    p80_date: date


def hold_terms(signs: Signs) -> tuple[float, ...]:
    return 1, signs.net_share_behind


def overrun_terms(signs: Signs) -> tuple[float, ...]:
    return 1, signs.lateness, signs.tight_share


def hold_offset(signs: Signs) -> float:
    """What the days left add to the log odds, whatever the weights."""
    if signs.is_slipping:
        room = max(1, signs.days_left + signs.days_in_hand) / signs.days_left
        return log(SLIPPING * room**2)
    return -log(min(1, signs.days_left / (LAST_STRETCH * signs.days_in_all)))


@dataclass(frozen=True, slots=True)
class Outlook:
    """When one programme may finish, in calendar days after its due date."""

    holds: float
    root: NormalDist
    scale_days: float

    @classmethod
    def of(cls, signs: Signs, model: Model = OTHER_FIRMS, shift: Shift = NO_SHIFT) -> "Outlook":
        log_odds = _weighed(model.hold, hold_terms(signs)) + hold_offset(signs)
        log_odds += shift.winning_back if signs.is_slipping else shift.holding
        return cls(
            holds=0 if signs.on > signs.target_date else 1 / (1 + exp(-log_odds)),
            root=NormalDist(_weighed(model.overrun, overrun_terms(signs)), model.spread),
            scale_days=signs.days_left * shift.stretch,
        )

    def overruns_by_more(self, days: int) -> float:
        """The chance of that, given that it overruns at all."""
        return (1 - self.root.cdf(sqrt(days / self.scale_days))) / (1 - self.root.cdf(0))

    def chance_within(self, days: int) -> float:
        return 1 - (1 - self.holds) * self.overruns_by_more(days)

    def days_for(self, chance: float) -> int:
        if chance <= self.holds:
            return 0
        beyond = (1 - chance) / (1 - self.holds) * (1 - self.root.cdf(0))
        return ceil(self.scale_days * self.root.inv_cdf(1 - beyond) ** 2)


def odds_of(signs: Signs, shift: Shift = NO_SHIFT, model: Model = OTHER_FIRMS) -> Odds:
    """The 80% date is never before the forecast."""
    if signs.work_is_done:
        return Odds(float(not signs.is_slipping), signs.forecast_date)
    outlook = Outlook.of(signs, model, shift)
    days = outlook.days_for(SURE)
    if signs.is_slipping:
        days = max(days, ceil(LEAST_MARGIN * outlook.scale_days) - signs.days_in_hand)
    days = min(days, (date.max - signs.due_date).days)
    chance = min(max(outlook.chance_within(max(0, signs.days_in_hand)), 0.001), 0.999)
    return Odds(
        0.0 if signs.on > signs.target_date else round(chance, 3), signs.due_date + timedelta(days)
    )


def _weighed(weights: tuple[float, ...], terms: tuple[float, ...]) -> float:
    return sum(weight * term for weight, term in zip(weights, terms, strict=True))
