"""What a year of readings would cost: measured tokens, times a rate card."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evals.arms.lineup import PAID
from evals.models import Run
from programmes.formats.limits import read_file
from programmes.formats.text import FormatError, decode
from programmes.refusals import Refused

WEEKS_IN_A_YEAR = 52


class Price(BaseModel):
    """For a million tokens."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    input: float = Field(ge=0, le=1e9)
    output: float = Field(ge=0, le=1e9)


class RateCard(BaseModel):
    currency: str
    rates: dict[str, Price] = Field(min_length=1)


@dataclass(frozen=True, slots=True)
class Usage:
    """Mean tokens for one reading, and where the figures come from."""

    arm: str
    source: str
    tokens_in: float | None = None
    tokens_out: float | None = None


def load_rate_card(path: Path) -> RateCard:
    try:
        return RateCard.model_validate(tomllib.loads(decode(read_file(path))))
    except (FormatError, tomllib.TOMLDecodeError) as error:
        raise Refused(f"{path}: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise Refused(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None


def measured_usage(*, has_history: bool) -> Iterator[Usage]:
    """From each paid arm's latest finished run."""
    for arm in PAID:
        run = Run.objects.filter(arm=arm, interruption="").first() if has_history else None
        if run is None:
            yield Usage(arm, "not measured")
        else:
            source = f"run {run.pk}, {run.guards['model']}, readings: {run.rates['verdict'].of}"
            yield Usage(arm, source, run.spend["tokens_in_mean"], run.spend["tokens_out_mean"])


def project(usage: Usage, card: RateCard, programmes: int) -> Iterator[dict[str, object]]:
    readings = programmes * WEEKS_IN_A_YEAR
    for name, price in card.rates.items():
        each = None
        if usage.tokens_in is not None and usage.tokens_out is not None:
            each = (usage.tokens_in * price.input + usage.tokens_out * price.output) / 1e6
        yield {
            "arm": usage.arm,
            "tokens_from": usage.source,
            "tokens_in": usage.tokens_in,
            "tokens_out": usage.tokens_out,
            "rate": name,
            "currency": card.currency,
            "readings_a_year": readings,
            "projected_cost_a_reading": None if each is None else round(each, 6),
            "projected_cost_a_year": None if each is None else round(each * readings, 2),
        }
