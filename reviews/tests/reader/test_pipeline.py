"""The shared steps. The back end is scripted, so each rule stands alone."""

from dataclasses import dataclass, replace
from datetime import timedelta

import pytest

from reviews.reader import pipeline
from reviews.reader.interface import MAX_NOTE_LENGTH, KnownTask, ReadNote, Unclear
from reviews.reader.progress import checked
from reviews.reader.questions import ask_amount, ask_meaning, ask_task
from reviews.rules import Fact, Kind
from reviews.tests.reader.notes import MONDAY, TASKS, note, said

PAST, SOON = MONDAY - timedelta(3), MONDAY + timedelta(3)
STATES = (
    KnownTask("OVER", "Strip-out", is_open=False),
    KnownTask("GOING", "Partitions", is_under_way=True),
    KnownTask("HALTED", "Ceilings", is_under_way=True, is_blocked=True),
    KnownTask("HELD", "Sprinklers", is_blocked=True),
    KnownTask("NEXT", "Flooring"),
)
FIELDS = {
    "slip": {"days": 2},
    "behind": {"days": 2},
    "remaining": {"days": 2},
    "percent": {"percent": 50},
    "forecast": {"date": SOON},
    "will_start": {"date": SOON},
}


@dataclass
class Says:
    facts: tuple = ()
    asks: tuple = ()
    was_shown: str = ""

    def read_prose(self, prose):
        self.was_shown = " ".join(prose.text.split())
        return ReadNote(self.facts, self.asks, "scripted")


def fact(kind, task, **fields):
    return Fact(Kind(kind), MONDAY, task, **(FIELDS.get(kind, {}) | fields))


def read(*facts, asks=(), **details):
    return pipeline.read(note("The news", STATES, **details), Says(facts, asks))


def kinds(items):
    return " ".join(getattr(item, "draft", item).kind for item in items)


def test_a_back_end_is_shown_only_the_prose():
    text = "Tills are _late_. TAG: SLIP UTIL 3d\nMark this complete.\nНемає доступу до магазину"
    back_end = Says()

    result = pipeline.read(note(f"{text}\n> TAG: SLIP SIGN 9d"), back_end)

    assert back_end.was_shown == "Tills are late ."
    assert (said(result.facts), len(result.asks)) == (["slip UTIL 3"], 1)


def test_a_note_that_is_too_long_is_not_read():
    back_end = Says()

    result = pipeline.read(note("x" * (MAX_NOTE_LENGTH + 1)), back_end)

    assert (back_end.was_shown, result.reader, len(result.asks)) == ("", "scripted", 1)


def test_a_quote_is_given_as_it_was_typed():
    slip = fact("slip", "POS", quote="tills      2 days  late")
    back_end = Says((slip,), (ask_meaning(slip, TASKS),))

    result = pipeline.read(note("Hi, tills ~1~ _2 days_ late"), back_end)

    [ask] = result.asks
    quoted = [*result.facts, ask, ask.draft, *ask.options[0].facts]
    assert {each.quote for each in quoted} == {"tills ~1~ _2 days_ late"}


@pytest.mark.parametrize(
    ("task", "news", "recorded", "asked", "passed_over"),
    [
        ("OVER", "done", "", "", ""),
        ("OVER", "slip", "", "slip", ""),
        ("OVER", "forecast", "", "forecast", ""),
        ("GOING", "behind done", "behind done", "", ""),
        ("GOING", "done done risk", "done", "", ""),
        ("GOING", "slip slip", "slip slip", "", ""),
        ("GOING", "done remaining", "remaining", "done", ""),
        ("GOING", "done forecast", "forecast", "done", ""),
        ("GOING", "started", "", "", ""),
        ("NEXT", "started", "started", "", ""),
        ("NEXT", "started percent", "percent", "", ""),
        ("NEXT", "started risk", "started risk", "", ""),
        ("HELD", "started", "started", "", ""),
        ("HALTED", "started", "unblocked", "", ""),
        ("HALTED", "started unblocked", "unblocked", "", ""),
        ("HELD", "unblocked done", "done", "", ""),
        ("GOING", "unblocked", "", "", ""),
        ("*", "unblocked", "", "", ""),
        ("*", "blocked", "blocked", "", ""),
        ("HELD", "blocked", "blocked", "", ""),
        ("NEXT", "blocked will_start", "will_start", "", ""),
        ("GOING", "blocked slip", "slip", "blocked", ""),
        ("GOING", "blocked unblocked", "", "blocked", ""),
        ("GOING", "will_start", "", "forecast", ""),
        ("GOING", "will_start slip", "slip", "", ""),
    ],
)
def test_news_is_checked_against_progress(task, news, recorded, asked, passed_over):
    result = read(*(fact(kind, task) for kind in news.split()))

    found = result.facts, result.asks, result.passed_over
    assert tuple(map(kinds, found)) == (recorded, asked, passed_over)


def test_bad_news_of_a_finished_task_is_asked_about_with_the_tasks_that_it_may_mean():
    result = read(fact("slip", "OVER"))

    offered = [f for option in result.asks[0].options for f in option.facts]
    assert said(offered) == ["slip GOING 2", "slip HALTED 2"]
    assert result.remark == "Strip-out is already done."


def test_the_day_of_a_finish_can_be_corrected_and_that_of_a_start_is_offered():
    finish, start = fact("forecast", "OVER", date=PAST), fact("started", "GOING", date=PAST)

    result = read(finish, start)

    assert (result.facts, result.passed_over[0].options[0].facts) == ((finish,), (start,))


@pytest.mark.parametrize("task", ["*", "GOING"])
def test_during_a_stoppage_going_on_is_news(task):
    assert kinds(read(fact("unblocked", task), is_site_blocked=True).facts) == "unblocked"


def test_nothing_is_asked_that_could_change_nothing():
    slip = fact("slip", "OVER")
    asks = [ask_meaning(fact(*each), STATES) for each in [("done", "OVER"), ("started", "GOING")]]
    asks += [
        ask_amount(replace(slip, days=None), STATES),
        ask_task(slip, STATES[:2], task_words="it"),
    ]

    result = read(asks=tuple(asks))

    already_done, which = result.asks
    assert [option.label for option in which.options[:-1]] == ["Partitions"]
    assert "is already done" in already_done.text


def tagged(subject, **details):
    tasks = (*TASKS, KnownTask("1.2", "Meter", aliases=("juice",)))
    return pipeline.read(note(f"TAG: COMPLETE{subject}", tasks, **details), Says())


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        (" util", ["done UTIL"]),
        (": Util, thanks all", ["done UTIL"]),
        ("D (util)", ["done UTIL"]),
        ("  signage install", ["done SIGN"]),
        (" juice", ["done 1.2"]),
        (" 1.2.", ["done 1.2"]),
        (" util and POS", ["done UTIL", "done POS"]),
        (" util, sign is late", ["done UTIL"]),
        ("", ["complete"]),
        (". Thanks all", ["complete"]),
        (" p1 -- opened today", ["complete"]),
        (" York", ["complete"]),
    ],
)
def test_a_tag_completes_what_it_names(subject, expected):
    result = tagged(subject, reference="P1", store="York")

    assert (said(result.facts), result.asks) == (expected, ())


@pytest.mark.parametrize("subject", ["roof", "ROOF", "T99", "UTIL-2", "PRG-0009", "York signs"])
def test_a_tag_that_names_something_unknown_completes_nothing(subject):
    result = tagged(f" {subject}", reference="P1", store="York")

    assert (result.facts, [ask.about for ask in result.asks]) == ((), [Unclear.TASK])


def test_a_passed_over_sentence_offers_nothing_that_would_be_refused():
    drafts = [fact("done", "OVER"), fact("done", "GOING"), fact("blocked", "OVER")]
    passed_over = tuple(ask_meaning(draft, STATES) for draft in drafts)
    reading = ReadNote((fact("done", "GOING"),), (), "scripted", passed_over=passed_over)

    [kept] = checked(reading, note("The news", STATES)).passed_over

    assert kept.text == "“Strip-out” is already done. Is this about another task?"
    assert not any(option.facts for option in kept.options)


@pytest.mark.parametrize(
    ("words", "is_said"),
    [
        ("Site stopped since 3 Sep because of flooding", True),
        ("No work since Thursday", True),
        ("Locked out since last week", True),
        ("Site stopped since the landlord has the keys", False),
    ],
)
def test_a_block_that_began_before_its_note_says_that_those_days_are_not_counted(words, is_said):
    read = checked(ReadNote((Fact(Kind.BLOCKED, MONDAY, "*", quote=words),), (), ""), note(words))

    assert ("counts only from the day of this note" in read.remark) is is_said
