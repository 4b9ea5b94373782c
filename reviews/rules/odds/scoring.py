"""How odds came out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import fmean

from reviews.rules.odds.endings import Ending
from reviews.rules.odds.model import Odds

# With fewer programmes than this, a share says more about luck than about the odds.
FEWEST_PROGRAMMES = 10
BAND_EDGES = (0, 20, 40, 60, 80, 100)


@dataclass(frozen=True, slots=True)
class Call:
    """Odds as they were given, on the target that was then in force."""

    programme: str
    store: str
    on: date
    target_date: date
    forecast_date: date
    odds: Odds
    ending: Ending

    @property
    def on_time(self) -> bool | None:
        return self.ending.met(self.target_date)

    @property
    def met_p80(self) -> bool | None:
        return self.ending.met(self.odds.p80_date)


@dataclass(frozen=True, slots=True)
class Band:
    """The calls whose chance was from `low` up to `high` per cent."""

    low: int
    high: int
    calls: int
    programmes: int
    said: float
    came_true: float


@dataclass(frozen=True, slots=True)
class Score:
    """Of the calls whose day has passed. A figure is None where too few programmes give it."""

    programmes: int
    still_open: int
    calls: int
    said: float | None
    on_time: float | None
    # Mean squared errors: of the chance, and of the forecast taken as a yes or a no.
    brier: float | None
    forecast_brier: float | None
    p80_programmes: int
    p80_met: float | None
    bands: tuple[Band, ...]

    @property
    def is_enough(self) -> bool:
        return self.programmes >= FEWEST_PROGRAMMES


def score(calls: Sequence[Call]) -> Score:
    known = [call for call in calls if call.on_time is not None]
    dated = [call for call in calls if call.met_p80 is not None]

    def mean(of: list[Call], values: list[float]) -> float | None:
        return fmean(values) if _programmes(of) >= FEWEST_PROGRAMMES else None

    came = [float(bool(call.on_time)) for call in known]
    said = [call.odds.chance_on_time for call in known]
    on_paper = [float(call.forecast_date <= call.target_date) for call in known]
    return Score(
        programmes=_programmes(known),
        still_open=_programmes([call for call in known if not call.ending.complete_date]),
        calls=len(known),
        said=mean(known, said),
        on_time=mean(known, came),
        brier=mean(known, _squared_errors(said, came)),
        forecast_brier=mean(known, _squared_errors(on_paper, came)),
        p80_programmes=_programmes(dated),
        p80_met=mean(dated, [bool(call.met_p80) for call in dated]),
        bands=_bands(known) if _programmes(known) >= FEWEST_PROGRAMMES else (),
    )


def _bands(calls: list[Call]) -> tuple[Band, ...]:
    bands = []
    for low, high in pairwise(BAND_EDGES):
        inside = [c for c in calls if low <= min(100 * c.odds.chance_on_time, 99) < high]
        if inside:
            said = fmean(call.odds.chance_on_time for call in inside)
            came_true = fmean(bool(call.on_time) for call in inside)
            bands.append(Band(low, high, len(inside), _programmes(inside), said, came_true))
    return tuple(bands)


def _squared_errors(said: list[float], came: list[float]) -> list[float]:
    return [(one - other) ** 2 for one, other in zip(said, came, strict=True)]


def _programmes(calls: list[Call]) -> int:
    return len({call.programme for call in calls})
