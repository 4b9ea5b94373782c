"""The rows in which a run's figures are shown, in the terminal and in the admin."""

from collections.abc import Mapping

from evals.grading import TITLES
from evals.rates import DASH, Rate, shown

LEGEND = (
    "Each rate has its count, its denominator and its 95% interval. A dash was not measured. "
    "An unanswered reading counts as wrong."
)
_SPREADS = {"tokens_in": "Tokens in", "tokens_out": "Tokens out", "latency_ms": "Latency, ms"}


def scorecard(rates: Mapping[str, Rate], spend: Mapping[str, float | None]) -> dict[str, str]:
    rows = {title: str(rates.get(name, Rate())) for name, title in TITLES.items()}
    rows["Model calls"] = shown(spend["calls"])
    for name, title in _SPREADS.items():
        median, p95 = spend[f"{name}_median"], spend[f"{name}_p95"]
        cell = DASH if median is None else f"{shown(median)}; {shown(p95)}"
        rows[f"{title} (median; p95)"] = cell
    return rows
