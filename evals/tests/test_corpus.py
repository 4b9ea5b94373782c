import json
import re
from dataclasses import replace

import pytest
from django.conf import settings
from django.core.management import CommandError

from evals.corpus.builder import build_corpus
from evals.corpus.check import problems
from evals.corpus.corpus import Label
from evals.corpus.files import load_corpus
from evals.corpus.notes import held_out_notes
from evals.corpus.writing import parse_text, write_extract
from evals.tests.conftest import HELD_OUT
from evals.tests.keyed import corpus_of, extracts, key_line, write_corpus
from reviews.extracts import Entry
from reviews.reader.cases import Change
from reviews.rules import Verdict


def labels_of(corpus):
    return [label for each in corpus.readings for label in each.key.notes]


def test_the_default_corpus_has_the_promised_mix(corpus):
    held = corpus.composition()

    assert (held["programmes"], held["readings"]) == (40, 120)
    assert set(held["verdicts"]) == set(Verdict)
    assert held["prose_changes"] / (held["prose_changes"] + held["tags"]) == pytest.approx(
        0.6, 0.05
    )
    assert held["need_memory"] == pytest.approx(40, abs=4)
    assert held["count_misleads"] == pytest.approx(40, abs=4)
    assert held["no_change_notes"] >= 20
    assert len({label.text for label in labels_of(corpus)}) == held["notes"]
    assert problems(corpus) == []


def test_a_seed_gives_one_corpus_and_a_small_one_is_its_start(corpus):
    assert build_corpus(HELD_OUT, programmes=4).readings == corpus.readings[:12]
    assert build_corpus(HELD_OUT, programmes=4, seed=2).readings != corpus.readings[:12]


@pytest.mark.slow
@pytest.mark.parametrize("weeks", [1, 12])
def test_other_lengths_pass_their_own_check(weeks):
    built = build_corpus(HELD_OUT, programmes=13, weeks=weeks)

    assert (len(built.readings), problems(built)) == (13 * weeks, [])


def test_no_held_out_note_is_among_those_that_the_reader_learnt_from():
    def plain(text):
        return " ".join(re.findall(r"\w+", text.casefold()))

    notes = settings.FIXTURES_DIR / "notes"
    others = [path for path in notes.rglob("*.jsonl") if HELD_OUT not in path.parents]
    lines = [line for path in others for line in path.read_text("utf-8").split("\n") if line]
    learnt = [json.loads(line) for line in lines]
    held_out = {plain(note.label.text) for note in held_out_notes(HELD_OUT)}

    # By id, so that a failure shows no held-out text.
    seen = [case["id"] for case in learnt if plain(case["text"]) in held_out]
    assert min(len(learnt), len(held_out)) > 600
    assert seen == []


@pytest.mark.parametrize("width", [40, 88])
def test_every_held_out_note_survives_being_written_into_an_extract(width):
    (week,) = extracts([])
    texts = [note.label.text for note in held_out_notes(HELD_OUT)]
    full = replace(week, entries=tuple(Entry(week.review_date, 0, text) for text in texts))

    assert [each.text for each in parse_text(write_extract(full, width)).entries] == texts


def test_a_note_that_names_a_date_keeps_the_day_it_was_written(corpus):
    written = {n.label.text: n.written_date for n in held_out_notes(HELD_OUT) if n.keeps_its_date}
    dated = [e for each in corpus.readings for e in each.prose if e.text in written]

    assert len(dated) > 10
    assert [each.on for each in dated] == [written[each.text] for each in dated]


def said(text, *changes):
    return Label(text=text, changes=tuple(Change(**change) for change in changes))


LABELS = [
    said("behind", {"kind": "behind", "task": "UTIL", "days": 4}),
    said("forecast", {"kind": "forecast", "task": "UTIL", "date": "2027-04-24"}),
    said("done", {"kind": "done", "task": "UTIL"}),
    said("moved", {"kind": "date_moved", "days": -3}),
    said("manager", {"kind": "manager", "name": "Noor Haddad"}),
]


@pytest.mark.parametrize(
    ("first", "second", "key"),
    [
        ([], [], "ON_TRACK NONE Mia 0 NO"),
        (["TAG: SLIP UTIL 1d"], [], "SLIP_ABSORBED NONE Mia 0 NO"),
        (["TAG: SLIP UTIL 1d"], ["TAG: SLIP UTIL 1d"], "FLOAT_EXHAUSTED UTIL Ben 0 NO"),
        (["TAG: RECOVERED UTIL 5d"], ["TAG: SLIP UTIL 3d"], "CRITICAL_PATH_SLIP UTIL Ben 1 YES"),
        (["TAG: SLIP UTIL 9d"], ["behind"], "CRITICAL_PATH_SLIP UTIL Ben 2 NO"),
        (["TAG: SLIP UTIL 3d"], ["TAG: SLIP LEASE 1d"], "CRITICAL_PATH_SLIP LEASE Ana 1 YES"),
        ([], ["forecast"], "CRITICAL_PATH_SLIP UTIL Ben 3 YES"),
        (["TAG: SLIP UTIL 3d", "done"], ["TAG: SLIP UTIL 3d"], "ON_TRACK NONE Mia 0 NO"),
        (["moved"], ["moved", "TAG: SLIP LEASE 1d"], "DATE_MOVED NONE Mia -6 NO"),
        (["moved", "TAG: COMPLETE PRG-0007"], ["manager"], "COMPLETE NONE Noor 0 NO"),
    ],
)
def test_the_key_is_reckoned_from_tags_and_labels(first, second, key):
    got = corpus_of(first, second, labels=LABELS).readings[-1].key
    got = got.model_copy(update={"owner": got.owner.split()[0]})

    assert " ".join(map(str, got.five().values())) == key


def test_the_key_says_what_needs_memory_and_where_counting_misleads():
    keys = [each.key for each in corpus_of(["TAG: SLIP UTIL 3d"], []).readings]

    assert [(key.needs_memory, key.count_misleads) for key in keys] == [(False, True), (True, True)]


def test_a_corpus_written_to_a_folder_is_the_same_corpus(evals, tmp_path):
    (built,) = evals.json("build", tmp_path / "new", "--programmes", 5)

    assert evals.json("check", tmp_path / "new") == [built]
    assert built["keys_reckoned"] == 15
    with pytest.raises(CommandError, match="nothing is overwritten"):
        evals("build", tmp_path / "new")


def test_the_reference_corpus_passes_the_check(evals, shared):
    (held,) = evals.json("check", shared / "extracts" / "corpus")

    assert (held["readings"], held["escalations_due"], held["need_memory"]) == (120, 38, None)


def test_a_key_saved_by_another_program_is_the_same_key(tmp_path):
    clean = load_corpus(write_corpus(tmp_path)).digest
    typed = key_line(programme="prg-0007", binding_task=" util", date_impact_days="1")
    respelt = key_line(2, escalate_now=False, owner="Ben\u00a0Okoro", review_date="8 March 2027")
    lines = [respelt, "", typed, typed]
    (tmp_path / "gold.jsonl").write_bytes("\r\n".join(lines).encode("utf-16"))

    assert load_corpus(tmp_path).digest == clean


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([key_line()], "PRG-0007 2027-03-08: .*gold.jsonl has no line for it"),
        ([key_line(n) for n in (1, 2, 3)], "PRG-0007 2027-03-15: .* has no extract for it"),
        ([key_line(), "{oops"], "line 2: each line is one JSON object"),
        ([key_line(), key_line(2, verdict="LATE")], "line 2: verdict: Input should be"),
        ([key_line(), key_line(date_impact_days=4)], "line 2: another key for the same"),
        ([key_line(), key_line(2, owner="Ana Reyes")], "UTIL is owned by Ben Okoro, not Ana"),
        ([key_line(), key_line(2, binding_task="ROOF")], "needs a task of the table, not ROOF"),
        ([key_line(), key_line(2, escalate_now="YES")], r"last escalated is UTIL \(R-9\)"),
        ([key_line(), key_line(2, verdict="CONTEXT_INCOMPLETE")], "though nothing is missing"),
        ([key_line(), key_line(2, date_impact_days=2)], "date_impact_days 2, but its tags .* 1"),
        ([key_line(), key_line(2, notes=[{"text": "Hi", "changes": []}])], "labels “Hi”"),
        ([key_line(review_date="01/03/2027")], "line 1: review_date: .*01/03/2027"),
        ([key_line(), key_line(2, binding_task="NONE")], "but the manager is Mia Laurent"),
        ([" "], "the key is empty"),
    ],
)
def test_a_faulty_key_is_refused_with_its_cause(evals, tmp_path, lines, cause):
    with pytest.raises(CommandError, match=cause):
        evals("check", write_corpus(tmp_path, *lines))


def test_a_missing_week_is_refused(evals, tmp_path):
    write_corpus(tmp_path, key_line(2))
    (tmp_path / "w1.txt").unlink()

    with pytest.raises(CommandError, match="previous review is 2027-03-01, but the corpus has no"):
        evals("check", tmp_path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--corpus", "nowhere"], "no such folder"),
        (["--corpus", HELD_OUT], "no gold.jsonl in or beside"),
        (["--key", "gold.jsonl"], "--key needs --corpus"),
        (["--corpus", HELD_OUT, "--seed", 3], "cannot go with your own"),
        (["--programmes", "0"], "from 1 to 1,000"),
    ],
)
def test_options_that_describe_no_corpus_are_refused(evals, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        evals("check", *arguments)
