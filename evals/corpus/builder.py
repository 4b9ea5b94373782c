"""A seeded corpus. Each programme is the one, of several drawn, that best keeps the mix."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random

from evals.corpus.corpus import Corpus, Key, KeyedExtract
from evals.corpus.notes import HeldOut, held_out_notes
from evals.corpus.reckoning import LabelledWeek, reckon
from evals.corpus.story import PROSE_SHARE, Plot, Story
from evals.corpus.typed import draw_typed
from evals.corpus.writing import parse_text, write_extract
from reviews.rules import Verdict

SEED, PROGRAMMES, WEEKS = 1, 40, 3
_DRAWS = 12
# With fewer unused notes than this, a playbook's notes are used again.
_FEWEST_NOTES = 12
_PLOTS = (
    *(Plot.NOTHING, Plot.NOTHING, Plot.MOVED, Plot.NOTHING, Plot.INCOMPLETE),
    *(Plot.NOTHING, Plot.COMPLETE, Plot.NOTHING, Plot.NEW_MANAGER, Plot.NOTHING),
    *(Plot.NOTHING, Plot.NOTHING, Plot.NOTHING),
)
_SHARES_OF_READINGS = {
    "needs_memory": 1 / 3,
    "count_misleads": 1 / 3,
    Verdict.CRITICAL_PATH_SLIP: 0.38,
    Verdict.FLOAT_EXHAUSTED: 0.1,
    Verdict.ON_TRACK: 0.08,
}


def build_corpus(
    notes_folder: Path,
    *,
    seed: int = SEED,
    programmes: int = PROGRAMMES,
    weeks: int = WEEKS,
    typed: bool = False,
) -> Corpus:
    """The same arguments give the same corpus, and a smaller one is the start of a larger.

    With `typed`, the same programmes have typed progress too, and the key takes account of it.
    """
    random, notes = Random(seed), held_out_notes(notes_folder)
    used: set[HeldOut] = set()
    tally: Counter[str] = Counter()
    readings: list[KeyedExtract] = []
    for number, plot in enumerate(islice(cycle(_PLOTS), programmes), start=1):
        pool = _pool(random, notes, used)
        stories = [Story(random, f"PRG-{number:04}", pool, plot, weeks) for _ in range(_DRAWS)]
        drawn = [(story, *_told(story)) for story in stories]
        story, labelled, keys = min(drawn, key=lambda d: _imbalance(tally + _tally(*d[1:])))
        used.update(story.used)
        tally += _tally(labelled, keys)
        # Through text and the product's parser, as a user's extracts go.
        extracts = [parse_text(write_extract(extract)) for extract, _ in labelled]
        if typed:
            extracts = draw_typed(Random(f"{seed} {number}"), extracts)
            keys = reckon([(each, key.notes) for each, key in zip(extracts, keys, strict=True)])
        readings += map(KeyedExtract, extracts, keys)
    name = f"seed {seed}, {programmes} programmes by {weeks} weeks"
    return Corpus(f"{name}, with typed changes" if typed else name, tuple(readings))


def _pool(random: Random, notes: Sequence[HeldOut], used: set[HeldOut]) -> list[HeldOut]:
    """One playbook's notes. A playbook is drawn as often as it has notes."""
    playbook = random.choice(notes).playbook
    every = [note for note in notes if note.playbook == playbook]
    unused = [note for note in every if note not in used]
    return unused if len(unused) >= _FEWEST_NOTES else every


def _told(story: Story) -> tuple[list[LabelledWeek], list[Key]]:
    weeks = story.weeks()
    return weeks, reckon(weeks)


def _tally(weeks: Sequence[LabelledWeek], keys: Sequence[Key]) -> Counter[str]:
    tally: Counter[str] = Counter(key.verdict for key in keys)
    tally["readings"] = len(keys)
    tally["needs_memory"] = sum(bool(key.needs_memory) for key in keys)
    tally["count_misleads"] = sum(bool(key.count_misleads) for key in keys)
    tally["prose"] = sum(len(label.changes) for key in keys for label in key.notes)
    tally["tags"] = sum(bool(entry.fact) for extract, _ in weeks for entry in extract.entries)
    return tally


def _imbalance(tally: Counter[str]) -> float:
    gaps = [tally[name] - share * tally["readings"] for name, share in _SHARES_OF_READINGS.items()]
    # There are about twice as many changes as readings.
    gaps.append((tally["prose"] - PROSE_SHARE * (tally["prose"] + tally["tags"])) / 2)
    return sum(gap**2 for gap in gaps)
