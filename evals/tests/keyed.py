"""Small corpora written for tests."""

import json

from evals.corpus.corpus import Corpus, KeyedExtract
from evals.corpus.reckoning import reckon
from evals.corpus.writing import parse_text
from reviews.tests.extract_text import extract_text, review_date


def extracts(*weeks, **more):
    """One programme. Each week is a list of entries."""
    return [parse_text(extract_text(*each, week=n, **more)) for n, each in enumerate(weeks, 1)]


def corpus_of(*weeks, labels=()):
    parsed = extracts(*weeks)
    own = [[n for n in labels if n.text in entries] for entries in weeks]
    keys = reckon(list(zip(parsed, own, strict=True)))
    return Corpus("test", tuple(map(KeyedExtract, parsed, keys)))


def key_line(week=1, **changes):
    """The key to a week in which UTIL has slipped 3 days."""
    key = {
        "programme": "PRG-0007",
        "review_date": str(review_date(week)),
        "verdict": "CRITICAL_PATH_SLIP",
        "binding_task": "UTIL",
        "owner": "Ben Okoro",
        "date_impact_days": 1,
        "escalate_now": "YES" if week == 1 else "NO",
    }
    return json.dumps(key | changes)


def write_corpus(folder, *lines, weeks=(["TAG: SLIP UTIL 3d"], [])):
    for number, entries in enumerate(weeks, 1):
        (folder / f"w{number}.txt").write_text(extract_text(*entries, week=number), "utf-8")
    (folder / "gold.jsonl").write_text("\n".join(lines or [key_line(1), key_line(2)]))
    return folder
