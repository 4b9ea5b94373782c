import pytest

from reviews.reader.interface import KnownTask, Unclear
from reviews.tests.reader.notes import TASKS, note, said


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Signage slipped 2 days on Monday. Signage slipped another 2 days today.",
            ["slip SIGN 2", "slip SIGN 2"],
        ),
        (
            "Signage slipped 2 days on Monday and a further 3 days today.",
            ["slip SIGN 2", "slip SIGN 3"],
        ),
        ("Signage slipped 2 days. That's another 2 days lost.", ["slip SIGN 2"]),
        ("Stock delivery slipped 2 days on Tuesday because of the strike.", ["slip STOCK 2"]),
        ("Signage has recovered two of the five days they lost last week.", ["recovery SIGN 2"]),
        ("meter fit pushed 3 days, sparks can't get in til then", ["slip UTIL 3"]),
        ("We should move the opening to 1 June.", []),
        ("I think we ought to push the opening back to 1 June", []),
    ],
)
def test_a_turn_of_phrase_has_its_plain_meaning(reader, text, expected):
    read = reader.read(note(text))

    assert (said(read.facts), read.asks) == (expected, ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tills look great. The only snag is the fascia, which has gone back 4 days.", "SIGN"),
        ("Plan check came back with 14 comments. Resubmittal sets us back 4 days.", "PERMIT"),
    ],
)
def test_a_subject_that_looks_back_is_followed(full_reader, text, expected):
    assert said(full_reader.read(note(text)).facts) == [f"slip {expected} 4"]


@pytest.mark.parametrize("text", ["it is done", "Done!", "yep, that's all finished now"])
def test_done_with_no_task_asks_which(reader, text):
    read = reader.read(note(text))

    (ask,) = read.asks
    assert (read.facts, ask.about, ask.task_words) == ((), Unclear.TASK, "")
    assert said([ask.draft]) == ["done"]


def test_a_task_is_not_chosen_for_sharing_the_word_install(reader):
    tasks = (*(t for t in TASKS if t.key != "FIXTURE"), KnownTask("HIRE", "Hiring"))

    read = reader.read(note("the racking install has slipped 2 days", tasks))

    assert (read.facts, [ask.about for ask in read.asks]) == ((), [Unclear.TASK])


def test_a_backlog_is_not_taken_for_catching_up(reader):
    read = reader.read(note("Wall racks have slipped 3 days, powder coater is backed up."))

    assert said(read.facts) == ["slip FIXTURE 3"]
    assert 0 not in [ask.draft.days for ask in read.asks]
