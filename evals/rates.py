"""Counts over their denominators, and the spread of measurements."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

DASH = "–"
_Z = statistics.NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Rate:
    """With a denominator of zero, nothing was measured."""

    count: int = 0
    of: int = 0

    @classmethod
    def among(cls, flags: Iterable[bool]) -> "Rate":
        listed = list(flags)
        return cls(sum(listed), len(listed))

    @property
    def pct(self) -> float | None:
        return round(100 * self.count / self.of, 2) if self.of else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval, which stays honest at none and at all."""
        if not self.of:
            return None
        centre = self.count + _Z**2 / 2
        half = _Z * math.sqrt(self.count * (self.of - self.count) / self.of + _Z**2 / 4)
        low, high = (100 * (centre + each) / (self.of + _Z**2) for each in (-half, half))
        return round(abs(low), 1), round(high, 1)

    def figures(self, name: str) -> dict[str, object]:
        return {
            f"{name}_pct": self.pct,
            f"{name}_count": self.count if self.of else None,
            f"{name}_of": self.of,
            f"{name}_interval": self.interval,
        }

    def __str__(self) -> str:
        if self.interval is None:
            return DASH
        low, high = self.interval
        share = f"{self.count / self.of:.1%} {self.count}/{self.of}"
        return f"{share} [{math.floor(low)}–{math.ceil(high)}]"


def spread(name: str, values: Sequence[float]) -> dict[str, float | None]:
    """The mean, the median and the 95th percentile by nearest rank."""
    if not values:
        return dict.fromkeys((f"{name}_mean", f"{name}_median", f"{name}_p95"))
    return {
        f"{name}_mean": round(statistics.fmean(values), 2),
        f"{name}_median": round(statistics.median(values), 2),
        f"{name}_p95": round(sorted(values)[math.ceil(0.95 * len(values)) - 1], 2),
    }


def shown(value: object) -> str:
    """What was not measured is a dash, never zero."""
    if value is None:
        return DASH
    return f"{value:,}".removesuffix(".0") if isinstance(value, int | float) else str(value)
