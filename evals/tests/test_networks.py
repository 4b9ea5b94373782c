from contextlib import nullcontext
from dataclasses import replace
from datetime import date

import pytest

from evals.networks.figures import marks
from evals.networks.plans import labelled_facts, plan_for
from evals.networks.play import Played, Shown, play
from evals.subcommands import networks
from programmes.models import Programme
from programmes.refusals import Refused
from programmes.scheduling.network import schedule
from reviews.reader.cases import Case, Change
from reviews.reader.interface import Ask, KnownTask, NoteToRead, ReadNote, Unclear
from reviews.rules import Fact, Kind

FRIDAY = date(2027, 3, 5)
NONE = frozenset()
QUIET = Shown("ON_TRACK", "", 0, NONE, NONE, NONE, is_green=True)
SLIPPING = Shown("CRITICAL_PATH_SLIP", "FLOOR", 7, frozenset({"FLOOR"}), NONE, NONE, is_green=False)


def message(text, *changes):
    tasks = (
        KnownTask("STRIP", "Strip-out", "Mo Idris", is_open=False),
        KnownTask("FLOOR", "Flooring", "Mo Idris", is_under_way=True),
    )
    return Case("m-1", "shop", NoteToRead(text, FRIDAY, tasks), changes=frozenset(changes))


LATE_FLOOR = message("floor is back a week", Change(kind=Kind.SLIP, task="FLOOR", days=7))


class Reads:
    def __init__(self, *facts, asks=()):
        self._read = ReadNote(facts, asks, "test")

    def read(self, note):
        return self._read


@pytest.mark.parametrize("name", networks.SETS)
def test_a_network_stands_as_its_message_says_the_programme_does(name):
    for case in networks.cases_of(name):
        plan, today = plan_for(case, 1), case.note.written_date
        timings = schedule(plan).tasks
        for known, task in zip(case.note.tasks, plan.tasks, strict=True):
            assert (task.key, task.name) == (known.key, known.name)
            assert ((task.done_date or date.max) < today) == (not known.is_open)
            assert ((task.started_date or date.max) <= today) == known.is_under_way
        for fact in labelled_facts(case):
            if fact.kind == Kind.FORECAST:
                assert timings[fact.task].finish_date <= fact.date, case.id


def test_a_seed_gives_its_own_network_every_time():
    case = networks.cases_of("dev")[0]
    assert plan_for(case, 1) == plan_for(case, 1) != plan_for(case, 2)


def test_the_key_takes_a_week_as_five_working_days_and_counts_no_decision():
    case = replace(LATE_FLOOR, changes=LATE_FLOOR.changes | {Change(kind=Kind.COMPLETE)})
    assert labelled_facts(case) == [Fact(Kind.SLIP, FRIDAY, "FLOOR", 5)]
    case = replace(case, note=replace(case.note, text="floor is back 7 days"))
    assert labelled_facts(case) == [Fact(Kind.SLIP, FRIDAY, "FLOOR", 7)]


def test_the_key_comes_from_the_labels_and_the_answer_from_the_reader(db):
    played = play(LATE_FLOOR, Reads(Fact(Kind.SLIP, FRIDAY, "FLOOR", 10)), 1)

    assert (played.unread, played.key) == (QUIET, SLIPPING)
    assert played.read == replace(SLIPPING, impact_days=14)
    assert not Programme.objects.exists()


def test_a_question_that_nobody_answers_leaves_the_answer_wrong_but_flagged(db):
    ask = Ask(Unclear.TASK, "Which task?", "floor", draft=Fact(Kind.SLIP, FRIDAY, days=5))

    found = marks(play(LATE_FLOOR, Reads(asks=(ask,)), 1))

    assert {name for name, counts in found.items() if counts} == {
        "missed_escalations",
        "wrong_flagged",
    }


def test_a_stoppage_that_is_not_read_is_silently_wrong_and_shown_green(db):
    stopped = message("all sent home", Change(kind=Kind.BLOCKED, task="*"))

    found = marks(play(stopped, Reads(), 1))

    assert {name for name, counts in found.items() if counts} == {
        "binding_task",
        "date_impact_days",
        "missed_escalations",
        "silently_wrong",
        "stopped_site_green",
    }


def test_labels_that_the_rules_refuse_stop_the_run(db):
    with pytest.raises(Refused, match="The labels of message m-1 cannot be counted"):
        play(message("roof late", Change(kind=Kind.SLIP, task="ROOF", days=2)), Reads(), 1)


def test_an_escalation_of_another_task_is_both_false_and_missed():
    read = replace(SLIPPING, escalated=frozenset({"STRIP"}))
    found = marks(Played(LATE_FLOOR, QUIET, SLIPPING, read))
    assert (found["false_escalations"], found["missed_escalations"]) == (True, True)


def test_a_doubt_that_was_there_before_the_message_flags_nothing():
    doubted = replace(QUIET, doubts=frozenset({"1 unconfirmed task"}), is_green=False)
    found = marks(Played(LATE_FLOOR, doubted, SLIPPING, doubted))
    assert (found["wrong_flagged"], found["silently_wrong"]) == (False, True)


def test_the_command_sets_the_reader_beside_leaving_the_messages_unread(db, evals, monkeypatch):
    monkeypatch.setattr(networks, "scratch_database", nullcontext)
    monkeypatch.setattr(networks, "cases_of", lambda name: [LATE_FLOOR, message("morning all")] * 2)

    rows = evals.json("networks", "--messages", 2)

    names = ("arm", "verdict_count", "verdict_of", "missed_escalations_count")
    assert [[row[name] for name in names] for row in rows] == [
        ["unread", 1, 2, 1],
        ["builtin", 2, 2, 0],
    ]
    assert "These figures are the weaker reader's." in evals.err
