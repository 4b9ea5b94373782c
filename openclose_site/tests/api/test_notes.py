import pytest

from openclose_site.tests.api.calling import picked, slip
from programmes.tests.factories import MONDAY, ProgrammeFactory, network_plan
from reviews.reader.interface import Ask, Option, Unclear
from reviews.rules import Fact, Kind
from reviews.tests.recording import read_as, record

STUCK = Fact(Kind.BLOCKED, MONDAY, "SIGN", quote="no signs")
MAYBE = Ask(Unclear.MEANING, "Is it stuck?", STUCK.quote, (Option("It is", (STUCK,)),), STUCK)


@pytest.fixture
def york(manager):
    return ProgrammeFactory(manager=manager.user.person, plan=network_plan())


def test_passed_over_sentence_is_no_question_but_is_answered_as_one(manager, york):
    note = manager.get(f"notes/{read_as(york, passed_over=[MAYBE]).pk}").json()
    (sentence,) = note["passed_over"]
    assert picked(note, "status", "questions") == ("read", [])
    assert picked(sentence, "quote", "options") == ("no signs", ["It is"])

    note = manager.post(f"questions/{sentence['id']}/answer", {"option": 0}).json()
    assert picked(note["changes"][0], "kind", "quote") == ("blocked", "no signs")


def test_question_expires_on_a_change_through_the_api(manager, york):
    note = read_as(york, asks=[MAYBE])
    manager.post(
        f"programmes/{york.reference}/changes", {"changes": [{"kind": "done", "task": "SIGN"}]}
    )
    seen = manager.get(f"notes/{note.pk}").json()
    assert (seen["status"], seen["questions"][0]["expired"]) == ("read", True)


def test_only_a_notes_change_is_corrected(manager, york):
    (meant,) = slip("SIGN", 2)["changes"]
    note = manager.post(f"changes/{read_as(york, STUCK).changes.get().pk}/correct", meant).json()
    assert [picked(each, "kind", "status", "quote") for each in note["changes"]] == [
        ("blocked", "voided", "no signs"),
        ("slip", "accepted", "no signs"),
    ]
    other = record(york, "slip", "PERMIT", 1)
    assert manager.post(f"changes/{other.pk}/correct", meant).status_code == 422
