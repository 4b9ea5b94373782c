import json
from datetime import date

import pytest
from django.conf import settings
from django.core.management import CommandError

from evals.answers import differing
from evals.arms.product import product
from evals.corpus.builder import build_corpus
from evals.corpus.corpus import CorpusError
from evals.corpus.files import load_corpus, save_corpus
from reviews.reader.interface import ReadNote
from reviews.rules import Fact

pytestmark = pytest.mark.django_db
SMALL = ("--typed", "--programmes", "1")


@pytest.fixture(scope="module")
def typed():
    return build_corpus(settings.FIXTURES_DIR / "notes" / "test", typed=True)


class AsLabelled:
    def __init__(self, weeks):
        self.labels = {label.text: label.changes for week in weeks for label in week.key.notes}

    def read(self, note):
        said = self.labels[note.text]
        facts = (Fact(on=note.written_date, **each.model_dump(exclude_none=True)) for each in said)
        return ReadNote(tuple(facts), (), "labels")


def test_the_rules_agree_with_the_key_on_every_kind_of_progress(typed):
    facts = [entry.fact for entry in typed.typed]
    assert {fact.kind for fact in facts if fact.task != "*"} == {
        *("started", "will_start", "remaining", "percent"),
        *("blocked", "unblocked", "risk", "risk_closed"),
    }
    assert {fact.kind for fact in facts if fact.task == "*"} == {"blocked", "unblocked", "slip"}
    for weeks in typed.programmes():
        replies = product(AsLabelled(weeks), [week.extract for week in weeks])
        for week, reply in zip(weeks, replies, strict=True):
            assert differing(week.key, reply.answer) == [], week


def test_typed_changes_are_saved_beside_the_extracts(typed, tmp_path):
    save_corpus(typed, tmp_path)

    assert load_corpus(tmp_path).digest == typed.digest
    extracts = [path.read_text("utf-8") for path in tmp_path.glob("corpus/*")]
    assert ["TYPED" in text for text in extracts] == [False] * len(typed.readings)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"task": "NOWHERE"}, "NOWHERE is not in the extract's table"),
        ({"programme": "PRG-9999"}, "there is no extract for that programme"),
        ({"on": str(date.max)}, "reported after its review"),
        ({"kind": "percent"}, "Say what per cent is done"),
    ],
)
def test_a_faulty_typed_change_is_refused_with_its_line(typed, tmp_path, fault, cause):
    save_corpus(typed, tmp_path)
    first = typed.readings[0]
    day, task = str(first.key.review_date), first.extract.plan.tasks[0].key
    line = {"programme": "PRG-0001", "review_date": day, "on": day, "kind": "risk", "task": task}
    (tmp_path / "typed.jsonl").write_text(json.dumps(line | fault))

    with pytest.raises(CorpusError, match=f"line 1: .*{cause}"):
        load_corpus(tmp_path)


def test_what_cannot_see_typed_changes_is_not_scored_on_them(evals, tmp_path):
    arms = [row["arm"] for row in evals.json("run", *SMALL)]

    assert arms == ["float-arithmetic-strong", "stateless", "builtin"]
    assert "overdue-count and overdue-mem cannot see, so they are left out" in evals.err
    with pytest.raises(CommandError, match="model-direct cannot see"):
        evals("run", *SMALL, "--arm", "model-direct")
    evals("build", tmp_path / "built", *SMALL)
    with pytest.raises(CommandError, match="only build, check and run can use"):
        evals("probe", "drift", "--corpus", tmp_path / "built")
