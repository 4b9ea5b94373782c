from dataclasses import replace
from datetime import date

import pytest
from django.core.management import call_command

from evals.answers import FIELDS, Answer
from evals.arms.arm import Meter, Reply
from evals.arms.lineup import Contender, Lineup
from evals.arms.product import product
from evals.corpus.builder import build_corpus
from evals.corpus.corpus import Corpus, Label
from evals.corpus.files import save_corpus
from evals.grading import grade_attempts
from evals.rates import Rate, spread
from evals.running import attempts
from evals.tests.conftest import HELD_OUT
from evals.tests.keyed import corpus_of, extracts
from reviews import report
from reviews.models import Reading
from reviews.reader.cases import Change
from reviews.reader.interface import Ask, ReadNote, Unclear
from reviews.rules import Fact

SLIP = "Utility connection has slipped 3 days"


class Labels:
    """A perfect reader. It gives a note's changes last first, which must not matter."""

    def __init__(self, corpus):
        self.labels = {n.text: n for each in corpus.readings for n in each.key.notes}

    def read(self, note):
        label = self.labels[note.text]
        given = [change.model_dump(exclude_none=True) for change in reversed(label.changes)]
        facts = tuple(Fact(on=note.written_date, **fields) for fields in given)
        return ReadNote(facts, (Ask(Unclear.TASK, "?", ""),) * label.ask, "labels")


def graded(arm, corpus):
    contender = Contender("test", arm, {}, Meter())
    return grade_attempts(contender, list(attempts(contender, corpus)))


@pytest.mark.slow
@pytest.mark.parametrize("size", [{}, {"seed": 2, "weeks": 6}])
def test_with_a_perfect_reader_the_rules_agree_with_the_independent_key(size):
    corpus = build_corpus(HELD_OUT, **size)

    result = graded(lambda weeks: product(Labels(corpus), weeks), corpus)

    assert [(str(each.reading), fields) for each, fields in result.wrong()] == []
    assert result.rates["notes_exact"].pct == 100


@pytest.mark.slow
@pytest.mark.django_db
def test_the_builtin_arm_answers_as_import_extracts_does(corpus, settings, tmp_path, capsys):
    sample = Corpus("sample", corpus.readings[:27])
    save_corpus(sample, tmp_path / "sample")

    call_command("import_extracts", tmp_path / "sample" / "corpus")

    stored = Reading.objects.order_by("programme__reference", "review_date")
    arm = Lineup(sample, settings.READER_MODEL_DIR).contender("builtin")
    assert [each.reply.answer for each in attempts(arm, sample)] == [
        Answer(**report.as_json(reading)) for reading in stored
    ]


@pytest.mark.parametrize(
    ("arm", "second_week"),
    [
        ("overdue-count", "SLIP_ABSORBED NONE 0 NO"),
        ("overdue-mem", "CRITICAL_PATH_SLIP SIGN 9 YES"),
        ("float-arithmetic-strong", "FLOAT_EXHAUSTED UTIL 0 NO"),
        ("stateless", "CRITICAL_PATH_SLIP UTIL 1 YES"),
        ("builtin", "CRITICAL_PATH_SLIP UTIL 3 YES"),
    ],
)
def test_each_free_arm_knows_only_what_it_should(arm, second_week, settings):
    weeks = extracts(["TAG: SLIP UTIL 2d", "TAG: SLIP SIGN 9d"], ["TAG: SLIP FITOUT 1d", SLIP])

    contender = Lineup(Corpus("", ()), settings.READER_MODEL_DIR).contender(arm)
    answer = [*contender.arm(weeks)][-1].answer.five()

    assert " ".join(str(answer[f]) for f in FIELDS if f != "owner") == second_week


def test_each_measure_has_its_own_denominator_and_silence_is_wrong():
    # Absorbed; absorbed from memory; a new slip; the same slip.
    corpus = corpus_of(["TAG: SLIP UTIL 1d"], [], ["TAG: SLIP UTIL 3d"], [])
    absorbed, _, escalated, _ = (each.key for each in corpus.readings)

    result = graded(lambda _: map(Reply, [absorbed, None, absorbed, escalated]), corpus)

    assert {name: (rate.count, rate.of) for name, rate in result.rates.items() if rate.of} == {
        "verdict": (2, 4),
        "binding_task": (2, 4),
        "owner": (2, 4),
        "date_impact_days": (2, 4),
        "escalate_now": (1, 4),
        "all_five": (1, 4),
        "date_moving": (2, 4),
        "missed_slips": (1, 2),
        "false_alarms": (1, 2),
        "absorbed_left_alone": (1, 2),
        "memory_verdict": (1, 2),
        "count_misleads": (1, 2),
        "false_escalations": (2, 3),
        "missed_escalations": (1, 1),
        "unanswered": (1, 4),
    }
    assert (str(result.rates["notes_exact"]), result.spend["tokens_in_median"]) == ("–", None)


def test_notes_are_exact_asked_or_wrong_without_asking():
    slip = (Change(kind="slip", task="UTIL", days=1),)
    labels = [Label(text=text, changes=slip) for text in ("exact", "asked", "wrong", "silent")]
    corpus = corpus_of([each.text for each in labels], labels=labels)
    fact, ask = Fact("slip", date(2027, 2, 28), "UTIL", 1), Ask(Unclear.TASK, "?", "")
    reads = {
        "exact": ReadNote((fact,), (), ""),
        "asked": ReadNote((), (ask,), ""),
        "wrong": ReadNote((replace(fact, days=2),), (ask,), ""),
        "silent": ReadNote((), (), ""),
    }
    reader = type("Reader", (), {"read": lambda self, note: reads[note.text]})()

    rates = graded(lambda weeks: product(reader, weeks), corpus).rates

    names = ("notes_exact", "notes_asked", "notes_wrong_without_asking")
    assert [rates[name] for name in names] == [Rate(1, 4), Rate(1, 4), Rate(2, 4)]


@pytest.mark.parametrize(
    ("rate", "interval", "text"),
    [
        (Rate(119, 120), (95.4, 99.9), "99.2% 119/120 [95–100]"),
        (Rate(0, 102), (0.0, 3.6), "0.0% 0/102 [0–4]"),
        (Rate(5, 10), (23.7, 76.3), "50.0% 5/10 [23–77]"),
        (Rate(0, 0), None, "–"),
    ],
)
def test_a_rate_shows_its_denominator_and_wilson_interval(rate, interval, text):
    assert (rate.interval, str(rate)) == (interval, text)


def test_the_95th_percentile_is_a_value_that_was_measured():
    assert spread("x", range(1, 41)) == {"x_mean": 20.5, "x_median": 20.5, "x_p95": 38}
