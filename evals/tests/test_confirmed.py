import json
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command

from programmes.tests.factories import MONDAY, ProgrammeFactory, network_plan
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import confirm_proposal, record_changes, void_change
from reviews.actions.questions import answer_question, correct_change
from reviews.rules import Fact, Kind
from reviews.tests.recording import read_as, record, write

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]
SLIP = "Utility connection has slipped 3 days"
AS_LABELLED = {"kind": "slip", "task": "UTIL", "days": 3}


@pytest.fixture
def programme():
    return ProgrammeFactory()


@pytest.fixture
def export(evals, tmp_path):
    def export(*options):
        evals("export", tmp_path / "cases", *options)
        lines = (tmp_path / "cases" / "notes.jsonl").read_text("utf-8").splitlines()
        return [(case["text"], case["changes"], case["ask"]) for case in map(json.loads, lines)]

    return export


def correct(programme, text=SLIP):
    change = write(programme, text).changes.get()
    fact = Fact(Kind.SLIP, MONDAY, "SIGN", 3)
    correct_change(change=change, person=programme.manager, fact=fact)


def test_only_notes_that_someone_checked_are_exported_with_what_stands(programme, export):
    manager = programme.manager
    correct(programme, f"{SLIP}. Ring 07700 900123")
    write(programme, "Utility connection has slipped 1 day")
    mistaken = write(programme, "Utility connection has slipped 2 days")
    void_change(change=mistaken.changes.get(), person=manager, reason="Another store")
    moved = write(programme, "TAG: DATE-MOVED +7d")
    confirm_proposal(change=moved.changes.get(), person=manager)

    assert export() == [
        (f"{SLIP}. Ring [phone]", [AS_LABELLED | {"task": "SIGN"}], False),
        (mistaken.text, [], False),
        (moved.text, [{"kind": "date_moved", "days": 7}], False),
    ]


def test_a_label_holds_what_the_note_says_and_not_what_its_writer_added(programme, export):
    manager = programme.manager
    vague = write(programme, "Utility connection is delayed again")
    facts = [Fact(Kind.SLIP, MONDAY, "UTIL", 3)]
    answer_question(question=vague.questions.get(), person=manager, facts=facts)
    repeat = write(programme, SLIP)
    answer_question(question=repeat.questions.get(), person=manager, option=0)

    assert export() == [(vague.text, [], True), (SLIP, [AS_LABELLED], False)]


def test_confidential_programmes_are_left_out_unless_asked_for(export, evals, tmp_path):
    secret = ProgrammeFactory(confidential=True)
    correct(secret)
    with pytest.raises(CommandError, match="no confirmed or corrected note"):
        export()
    correct(ProgrammeFactory())

    assert len(export()) == 1
    assert secret.reference not in "".join(p.read_text() for p in (tmp_path / "cases").iterdir())
    assert "Left out as confidential: 1" in evals.err
    assert evals.json("export", tmp_path / "all", "--include-confidential")[0]["notes"] == 2


def test_exported_notes_grade_the_reader(programme, export, evals, tmp_path):
    correct(programme)
    export()

    (row,) = evals.json("notes", tmp_path / "cases")

    assert (row["notes_wrong_without_asking_count"], row["notes_exact_of"]) == (1, 1)
    assert row["inexact"] == [f"note-{programme.notes.get().pk}"]


def test_a_fact_that_was_held_is_labelled_as_the_note_gave_it(programme, export):
    write(programme, "Utility connection has slipped 9 days")
    note = write(programme, "Utility connection is running 4 days late")
    question = note.questions.get(answered_at=None)
    answer_question(question=question, person=programme.manager, option=1)

    assert [(change.kind, change.days) for change in note.changes.all()] == [("slip", 4)]
    assert export() == [(note.text, [{"kind": "behind", "task": "UTIL", "days": 4}], False)]


def test_the_end_of_a_stoppage_is_no_label_of_the_note_that_prompted_it(programme, export):
    facts = [Fact(Kind.BLOCKED, MONDAY, "*")]
    record_changes(programme=programme, facts=facts, author=programme.manager, source="web")
    note = write(programme, "Utility connection is done")
    (question,) = (each for each in note.questions.all() if each.ask.about == "site_working")
    answer_question(question=question, person=programme.manager, option=0)

    assert [change.kind for change in note.changes.order_by("pk")] == ["done", "unblocked"]
    assert export() == [(note.text, [{"kind": "done", "task": "UTIL"}], False)]


def test_case_has_the_state_of_its_day_and_read_notes_reads_it(export, tmp_path, clock, capsys):
    programme = ProgrammeFactory(plan=network_plan())
    for kind, task in [("done", "PERMIT"), ("started", "FITOUT"), ("blocked", "SIGN")]:
        record(programme, kind, task)
    note = read_as(programme, Fact(Kind.SLIP, MONDAY, "FITOUT", 30), text="Fit-out needs 30 days")
    meant = Fact(Kind.REMAINING, MONDAY, "FITOUT", 30, reason="design")
    correct_change(change=note.changes.get(), person=programme.manager, fact=meant)
    record(programme, "done", "SIGN")
    clock.shift(timedelta(days=7))
    rebaseline(programme=programme, author=programme.manager, reason="Agreed")

    label = {"kind": "remaining", "task": "FITOUT", "days": 30, "reason": "design"}
    assert export() == [(note.text, [label], False)]
    cases, playbooks = (tmp_path / "cases" / name for name in ("notes.jsonl", "playbooks.json"))
    case = json.loads(cases.read_text())
    state = [case[name] for name in ("done", "under_way", "blocked", "date_order")]
    assert state == [["PERMIT"], ["FITOUT"], ["SIGN"], "day-first"]
    call_command("read_notes", cases, "--playbooks", playbooks)
    assert json.loads(capsys.readouterr().out)["id"] == case["id"]


def test_closing_store_is_not_named_in_another_programmes_case(programme, export):
    ProgrammeFactory(confidential=True, store="Harrogate")
    correct(programme, f"{SLIP}. The crew is at Harrogate")
    assert export()[0][0] == f"{SLIP}. The crew is at [another store]"


def test_note_whose_question_expired_has_no_label(programme, export):
    write(programme, "Utility connection is delayed again")
    correct(programme)
    record(programme, "done", "UTIL")
    assert [text for text, *_ in export()] == [SLIP]
