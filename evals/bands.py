"""Committed figures for the free arms, and whether today's have fallen outside them."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from evals import guards
from evals.arms.lineup import FLOORS, FREE, Lineup
from evals.corpus.corpus import Corpus
from evals.grading import GRADERS, Result, grade_attempts
from evals.running import attempts
from programmes.refusals import Refused
from reviews.reader.pretrained import is_installed

# Arithmetic in the pretrained model varies a little between processors, and one note that is read
# another way can change each of a programme's three readings.
_PRETRAINED_SLACK = 3
_HIGHER_IS_BETTER = {name: not grader.counts_faults for name, grader in GRADERS.items()} | {
    "notes_exact": True,
    "notes_wrong_without_asking": False,
    "unanswered": False,
}


class Band(BaseModel):
    """One arm as it was last accepted."""

    guards: dict[str, str]
    # By metric, as "least..most of denominator".
    counts: dict[str, str]
    # The readings that had any answer wrong, so that a regression can name the new ones.
    wrong: str


# By arm, and for an arm with a reader also by the pretrained model that it had.
Bands = dict[str, Band]
_BANDS = TypeAdapter(Bands)


def measure(corpus: Corpus, model_dir: Path) -> dict[str, Result]:
    """The free arms without the reader's pretrained model and, if it is installed, with it."""
    results = {}
    with tempfile.TemporaryDirectory() as empty:
        for folder in [Path(empty), model_dir] if is_installed(model_dir) else [Path(empty)]:
            lineup = Lineup(corpus, folder)
            for contender in map(lineup.contender, FREE):
                pretrained = contender.guards.get("pretrained")
                name = f"{contender.name}, model {pretrained}" if pretrained else contender.name
                if name not in results:
                    results[name] = grade_attempts(contender, list(attempts(contender, corpus)))
    return results


def load_bands(path: Path) -> Bands:
    try:
        return _BANDS.validate_json(path.read_bytes()) if path.exists() else {}
    except (OSError, ValidationError):
        raise Refused(f"{path} cannot be read. Restore it, or delete it and rewrite it.") from None


def save_bands(path: Path, results: Mapping[str, Result]) -> None:
    """Bands that were not measured, for want of the pretrained model, are left as they were."""
    bands = load_bands(path) | {name: _band(result) for name, result in results.items()}
    path.write_bytes(_BANDS.dump_json(bands, indent=1) + b"\n")


def regressions(bands: Bands, results: Mapping[str, Result]) -> Iterator[str]:
    for name, result in results.items():
        band = bands.get(name)
        if band is None:
            yield f"{name}: there is no band for it."
        elif guards.CORPUS in guards.changed(band.guards, result.guards):
            changes = guards.describe_changes(band.guards, result.guards)
            yield f"{name}: its band is for another corpus, so nothing is compared: {changes}."
        elif outside := list(_outside(band, result)):
            changes = guards.describe_changes(band.guards, result.guards) or "no guard"
            newly = [each for each in _wrong(result) if each not in band.wrong.split(", ")]
            yield (
                f"{name}: {'; '.join(outside)}. Changed: {changes}. "
                f"Newly wrong: {', '.join(newly) or 'no reading'}."
            )


def _band(result: Result) -> Band:
    slack = (
        0 if result.guards.get("pretrained", guards.ABSENT) == guards.ABSENT else _PRETRAINED_SLACK
    )
    counts = {}
    for metric, is_good in _HIGHER_IS_BETTER.items():
        rate = result.rates[metric]
        least, most = (max(0, rate.count - slack), rate.of) if is_good else (0, rate.count + slack)
        if result.arm in FLOORS:
            # A floor is a fixed yardstick, so it may not improve either.
            least = most = rate.count
        if rate.of:
            counts[metric] = f"{least}..{min(most, rate.of)} of {rate.of}"
    return Band(guards=dict(result.guards), counts=counts, wrong=", ".join(_wrong(result)))


def _outside(band: Band, result: Result) -> Iterator[str]:
    for metric, allowed in band.counts.items():
        least, most, of = map(int, allowed.replace(" of ", "..").split(".."))
        rate = result.rates[metric]
        if rate.of != of or not least <= rate.count <= most:
            yield f"{metric} is {rate.count} of {rate.of}, outside {allowed}"


def _wrong(result: Result) -> list[str]:
    return [str(attempt.reading) for attempt, _ in result.wrong()]
