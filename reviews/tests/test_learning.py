"""Through the pipeline, with a back end that always reads the same words in the same way."""

from dataclasses import replace
from datetime import date

import pytest

from programmes.tests.factories import MONDAY, PlaybookFactory, ProgrammeFactory, network_plan
from reviews.actions.changes import void_change
from reviews.actions.notes import post_note, read_note
from reviews.actions.questions import answer_question, correct_change
from reviews.reader import pipeline
from reviews.reader.interface import Ask, ReadNote, Unclear
from reviews.rules import Fact, Kind, Unit
from reviews.tests.recording import record


def fact(kind, task="PERMIT", days=None, **more):
    return Fact(Kind(kind), MONDAY, task, days, **more)


def which(draft, words=""):
    return Ask(Unclear.TASK, "Which?", "", draft=replace(draft, task=""), task_words=words)


def unsure(draft=None):
    return Ask(Unclear.MEANING, "What?", "", draft=draft)


class Stubborn:
    def __init__(self, items, passed_over):
        self.items, self.passed_over = items, passed_over

    def read(self, note):
        return pipeline.read(note, self)

    def read_prose(self, prose):
        Stubborn.shown = prose
        facts, asks, passed_over = (
            tuple(replace(item, quote=prose.text) for item in items if isinstance(item, sort))
            for items, sort in ((self.items, Fact), (self.items, Ask), (self.passed_over, Ask))
        )
        return ReadNote(facts, asks, "test", passed_over=passed_over)


@pytest.fixture
def programme(db, clock):
    return ProgrammeFactory(plan=network_plan(), playbook=PlaybookFactory())


@pytest.fixture
def write(programme):
    def written(text, *items, passed_over=(), on=programme):
        note = post_note(programme=on, text=text, author=on.manager, source="slack")
        return read_note(note_id=note.pk, reader=Stubborn(items, passed_over))

    return written


def standing(note):
    return note.changes.filter(status="accepted")


def correct(note, meant, **which_one):
    correct_change(change=standing(note).get(**which_one), person=note.author, fact=meant)
    return note


def answer(note, *facts):
    answer_question(question=note.questions.get(), person=note.author, facts=facts)
    return note


def read(note):
    rows = standing(note).order_by("pk")
    return [(each.kind, each.task, each.days or each.new_date or each.percent) for each in rows]


def test_writers_words_go_to_the_task_that_they_chose(write):
    correct(write("the totem slipped 3 days", fact("slip", days=3)), fact("slip", "SIGN", 3))
    note = write("Totem is stuck", fact("blocked"))
    assert read(note) == [("blocked", "SIGN", None)]
    assert [task.aliases for task in Stubborn.shown.tasks] == [(), (), ("totem",), ()]
    assert Stubborn.shown.lessons == ()
    assert read(write("planning is stuck", fact("blocked"))) == [("blocked", "PERMIT", None)]


def test_answered_word_is_not_asked_about_again(write):
    answer(write("zorb lost 3 days", which(fact("slip", days=3), "zorb")), fact("slip", "SIGN", 3))
    note = write("worried about the zorbs", which(fact("risk"), "the zorbs"))
    assert (read(note), note.status) == ([("risk", "SIGN", None)], "read")


def test_readers_own_task_words_tell_two_tasks_in_one_sentence_apart(write):
    both = (fact("risk", task_words="totem"), fact("risk", "FITOUT", task_words="walls"))
    correct(write("totem and walls may slip", *both), fact("risk", "SIGN"), task="PERMIT")
    note = write("totem and walls may slip", *both)
    assert read(note) == [("risk", "SIGN", None), ("risk", "FITOUT", None)]


def test_nothing_reaches_another_programme_on_the_same_playbook(write, programme):
    correct(write("totem slipped 3 days", fact("slip", days=3)), fact("behind", "SIGN", 3))
    other = ProgrammeFactory(plan=network_plan(), playbook=programme.playbook)
    note = write("totem slipped 3 days", fact("slip", days=3), on=other)
    assert read(note) == [("slip", "PERMIT", 3)]


def test_voiding_or_correcting_again_undoes_it(write):
    first = correct(write("totem slipped 3 days", fact("slip", days=3)), fact("behind", "SIGN", 3))
    correct(first, fact("slip", "FITOUT", 3))
    assert read(write("totem slipped 4 days", fact("slip", days=4))) == [("slip", "FITOUT", 4)]
    void_change(change=standing(first).get(), person=first.author, reason="Wrong")
    assert read(write("totem slipped 5 days", fact("slip", days=5))) == [("slip", "PERMIT", 5)]


def test_correcting_what_a_lesson_gave_replaces_the_lesson(write):
    correct(write("totem slipped 3 days", fact("slip", days=3)), fact("behind", "SIGN", 3))
    correct(write("totem slipped 4 days", fact("slip", days=4)), fact("slip", days=4))
    assert read(write("totem slipped 5 days", fact("slip", days=5))) == [("slip", "PERMIT", 5)]


def test_name_lapses_when_its_task_is_done(write, programme):
    correct(write("totem slipped 3 days", fact("slip", days=3)), fact("slip", "SIGN", 3))
    record(programme, "done", "SIGN")
    assert read(write("totem slipped 4 days", fact("slip", days=4))) == [("slip", "PERMIT", 4)]


@pytest.mark.slow
@pytest.mark.parametrize("words", ["Building permit", "It"])
def test_another_tasks_name_and_a_pronoun_teach_no_task(write, words):
    correct(write(f"{words} slipped 3 days", fact("slip", days=3)), fact("slip", "SIGN", 3))
    assert read(write(f"{words} slipped 4 days", fact("slip", days=4))) == [("slip", "PERMIT", 4)]


APRIL_12, APRIL_19, MAY_3 = date(2027, 4, 12), date(2027, 4, 19), date(2027, 5, 3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "found", "meant", "second", "expected"),
    [
        (
            "permit needs 25 days",
            fact("slip", days=25),
            fact("remaining", days=25),
            "Permit needs 30 days.",
            ("remaining", "PERMIT", 30),
        ),
        (
            "chippies 12 April, not 5 April",
            fact("forecast", "FITOUT", date=MAY_3),
            fact("will_start", "FITOUT", date=APRIL_12),
            "chippies 19 April, not 12 April",
            ("will_start", "FITOUT", APRIL_19),
        ),
        (
            "permit at 5%",
            unsure(),
            fact("percent", percent=5),
            "permit at 9%",
            ("percent", "PERMIT", 9),
        ),
        ("gates chained", unsure(), fact("blocked", "*"), "Gates chained!", ("blocked", "*", None)),
    ],
)
def test_same_sentence_gets_the_chosen_kind_and_its_own_figure(
    write, programme, first, found, meant, second, expected
):
    note = write(first, found)
    correct(note, meant) if isinstance(found, Fact) else answer(note, meant)
    if meant.kind == "blocked":
        record(programme, "unblocked", "*")
    assert read(write(second, found)) == [expected]


def test_unit_that_was_chosen_gives_way_to_one_in_the_words(write):
    meant = fact("slip", days=3, unit=Unit.WORKING_DAYS)
    correct(write("permit back 3 days", fact("slip", days=3)), meant)
    notes = [write(f"permit back {n}", fact("slip", days=1)) for n in ("4 days", "2 weeks")]
    units = [standing(note).values_list("days", "unit").get() for note in notes]
    assert units == [(4, "working_days"), (14, "calendar_days")]


def test_figure_that_was_not_in_the_words_is_asked_for_again(write):
    vague = Ask(Unclear.AMOUNT, "How long?", "", draft=fact("slip"))
    answer(write("permit is late again", vague), fact("slip", days=3))
    note = write("permit is late again", vague)
    assert (read(note), note.status) == ([], "asking")


def test_kind_without_a_figure_does_not_swallow_another_figure(write):
    correct(write("permit 2 days adrift", fact("slip", days=2)), fact("risk"))
    assert read(write("permit 2 days adrift", fact("slip", days=2))) == [("risk", "PERMIT", None)]
    assert read(write("permit 9 days adrift", fact("slip", days=9))) == [("slip", "PERMIT", 9)]


@pytest.mark.slow
def test_only_the_very_words_that_were_no_change_are_no_longer_asked_about(write):
    ask = which(fact("behind", days=2), "bin store")
    answer(write("bin store is 2 days late", ask))

    again = write("Bin store is 2 days late.", ask)
    assert (again.status, again.questions.get().is_passed_over) == ("read", True)
    for text in ("bin store is 20 days late", "bin store is 2 days late and holds the fit-out"):
        assert write(text, ask).status == "asking"
    assert write("bin store is 2 days late", unsure(fact("behind", days=2))).status == "asking"
    assert read(write("bin store is 2 days late", fact("slip", days=2))) == [("slip", "PERMIT", 2)]

    answer(again, fact("behind", "SIGN", 2))
    assert read(write("bin store is 6 days late", ask)) == [("behind", "SIGN", 6)]


def test_passed_over_sentence_that_was_no_news_is_not_shown_again(write):
    answer(write("kettle broke", passed_over=[unsure()]))
    assert not write("kettle broke", passed_over=[unsure()]).questions.exists()


def test_answer_on_a_repeat_teaches_nothing(write):
    write("permit slipped 3 days", fact("slip", days=3))
    assert not answer(write("permit slipped 3 days", fact("slip", days=3))).lessons.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("we lost 3 days to rain", ""),
        ("slipped 3 days, supplier let us down", ""),
        ("on hold for 3 days", ""),
        ("ground to a halt for 3 days", ""),
        ("the crew lost 3 days", "the crew"),
    ],
)
def test_a_cause_or_a_crew_is_no_name_for_a_task(write, text, words):
    ask = which(fact("slip", days=3), words)
    answer(write(text, ask), fact("slip", "SIGN", 3))
    note = write(text.replace("3", "4"), which(fact("slip", days=4), words))
    assert (read(note), note.status) == ([], "asking")


def test_kind_that_came_with_the_writers_own_figure_is_not_given_to_the_words(write):
    correct(write("permit slipped 3 days", fact("slip", days=3)), fact("behind", days=10))
    assert read(write("permit slipped 4 days", fact("slip", days=4))) == [("slip", "PERMIT", 4)]


def test_a_longer_stoppage_is_not_made_a_risk(write):
    correct(write("permit stuck 1 day", fact("blocked")), fact("risk"))
    assert read(write("permit stuck 9 days", fact("blocked"))) == [("blocked", "PERMIT", None)]


def test_a_name_makes_no_fact_of_a_sentence_that_was_passed_over(write):
    answer(write("zorb lost 3 days", which(fact("slip", days=3), "zorb")), fact("slip", "SIGN", 3))
    note = write("zorb drawings are in", passed_over=[which(fact("done"), "zorb")])
    assert (read(note), note.questions.get().is_passed_over) == ([], True)


@pytest.mark.parametrize(
    ("text", "ask"),
    [
        ("nobody on site today", unsure(fact("blocked", "*"))),
        ("another 2 days", which(fact("slip", days=2))),
    ],
)
def test_no_change_silences_neither_a_stoppage_nor_news_that_names_nothing(write, text, ask):
    answer(write(text, ask))
    assert write(text, ask).status == "asking"
