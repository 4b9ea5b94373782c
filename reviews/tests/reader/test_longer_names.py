"""An alias, learnt or the playbook's, gives way to another task's longer name."""

from dataclasses import replace

import pytest

from reviews.reader.evidence import Clue, Evidence
from reviews.reader.interface import KnownLesson, KnownTask, ReadNote
from reviews.reader.learning import as_learnt
from reviews.reader.text import Span
from reviews.rules import Fact, Kind
from reviews.tests.reader.notes import MONDAY, note

NAMES = {"FIRSTFIX": "first fix", "SIGN": "signs"}
TASKS = (
    KnownTask("FIRSTFIX", "Electrical and mechanical first fix"),
    KnownTask("INSPECT", "First-fix inspection"),
    KnownTask("MAKE", "Signs made"),
    KnownTask("CONSENT", "Advertising consent", aliases=("signs permit",)),
    KnownTask("SIGN", "Signage install"),
)
CASES = [
    ("First fix slipped 4 days", "FIRSTFIX", True),
    ("Electrical first fix slipped 4 days", "FIRSTFIX", True),
    ("First fix slipped 4 days, so the inspection waits", "FIRSTFIX", True),
    ("4 days lost on first fix. Inspection is fine", "FIRSTFIX", True),
    ("Signs install slipped 4 days", "SIGN", True),
    ("First-fix inspection slipped 4 days", "FIRSTFIX", False),
    ("The inspection of the first fix slipped 4 days", "FIRSTFIX", False),
    ("Signs made slipped 4 days", "SIGN", False),
    ("The signs permit slipped 4 days", "SIGN", False),
]


@pytest.mark.parametrize(("text", "key", "counts"), CASES)
def test_alias_as_evidence(text, key, counts):
    tasks = tuple(replace(t, aliases=(NAMES[t.key],)) if t.key in NAMES else t for t in TASKS)
    clues = Evidence(text, tasks).within(Span(0, len(text)))
    assert bool(clues[[task.key for task in tasks].index(key), Clue.ALIAS]) == counts


@pytest.mark.parametrize(("text", "key", "counts"), CASES)
def test_learnt_name_against_what_was_read(text, key, counts):
    lesson = KnownLesson("Other words", MONDAY, None, Fact(Kind.SLIP, MONDAY, key, 3), NAMES[key])
    read = Fact(Kind.SLIP, MONDAY, "INSPECT", 4, quote=text, task_words=NAMES[key])
    [fact] = as_learnt(ReadNote((read,), (), "test"), note(text, TASKS, lessons=(lesson,))).facts
    assert fact.task == (key if counts else "INSPECT")
