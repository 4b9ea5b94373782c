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
        ("all quiet", []),
        ("Nothing to report this week.", []),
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
    read = full_reader.read(note(text))

    assert (said(read.facts), read.asks) == ([f"slip {expected} 4"], ())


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

    assert (said(read.facts), read.asks) == (["slip FIXTURE 3"], ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The sign firm went under; finding another has cost eleven days.", ["slip SIGN 11"]),
        (
            "Saw the fit-out foreman. He has enough to keep us there nine days longer.",
            ["slip FITOUT 9"],
        ),
        ("We can keep the old ceiling, taking a week off the fit-out.", ["recovery FITOUT 7"]),
        ("van broke down, day lost on signage", ["slip SIGN 1"]),
        ("Stock two days earlier. Signage likewise.", ["recovery STOCK 2", "recovery SIGN 2"]),
        ("Locked up at ten and we handed the unit back at two.", ["complete"]),
        (
            "Signage slipped 2 days, but that doesn't push the tills by the same amount.",
            ["slip SIGN 2"],
        ),
        ("The tills could take 2 days longer if it rains.", ["risk POS"]),
        ("I'll ring you once we have handed the unit back.", []),
    ],
)
def test_a_set_phrase_settles_the_models_doubt(full_reader, text, expected):
    read = full_reader.read(note(text))

    assert (said(read.facts), read.asks) == (expected, ())


def test_a_knock_on_slip_is_asked_about(full_reader):
    text = (
        "City is taking an extra week on the permit, "
        "and that pushes construction by the same amount."
    )
    read = full_reader.read(note(text))

    assert said(read.facts) == ["slip PERMIT 7"]
    assert said(ask.draft for ask in read.asks) == ["slip FITOUT 7"]


def test_the_install_is_that_of_the_trade_just_named(full_reader):
    text = "till guys van got broken into overnight, all his kit gone. lost 2 days on the install"

    assert said(full_reader.read(note(text)).facts) == ["slip POS 2"]


def test_both_means_the_two_tasks_that_the_words_fit(full_reader):
    fixes = (KnownTask("E1", "Electrical first fix"), KnownTask("E2", "Electrical second fix"))
    read = full_reader.read(note("Both electrical fixes move out by two days.", (*TASKS, *fixes)))

    assert sorted(said(read.facts)) == ["slip E1 2", "slip E2 2"]


def test_both_of_one_task_s_things_is_one_slip(full_reader):
    read = full_reader.read(note("Both signs have slipped two days."))

    assert (said(read.facts), read.asks) == (["slip SIGN 2"], ())


@pytest.mark.parametrize(
    "text",
    [
        "signage or tills, I forget which he said, has lost a week",
        "Permit or power, the line was bad, but Fiona said four days' slip.",
    ],
)
def test_one_task_or_another_is_asked_about(full_reader, text):
    read = full_reader.read(note(text))

    assert (read.facts, [ask.about for ask in read.asks]) == ((), [Unclear.TASK])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Mei borrowed four fitters from the Derby job "
            "and has pulled the shelving in by a couple of days.",
            "recovery FIXTURE 2",
        ),
        (
            "Plan checker kicked our drawings back over the restroom clearances. "
            "Architect resubmits tomorrow, but the city says that adds 10 days to the permit.",
            "slip PERMIT 10",
        ),
        ("All the signs are up. The faffing is finished.", "done SIGN"),
    ],
)
def test_an_echo_of_a_recorded_fact_is_not_asked_about(full_reader, text, expected):
    read = full_reader.read(note(text))

    assert (said(read.facts), read.asks) == ([expected], ())
