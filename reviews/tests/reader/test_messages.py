"""The built-in reader on what sites really write."""

import os
from dataclasses import replace
from datetime import date
from random import Random

import pytest
from django.conf import settings

from reviews.reader import pretrained
from reviews.reader.cases import BadCases, load_cases, load_playbooks
from reviews.reader.claims import Label
from reviews.reader.interface import NoteToRead
from reviews.reader.measures import Figure, measure
from reviews.reader.scoring import labelled
from reviews.reader.training.messages import case_of, load_messages
from reviews.tests.reader.notes import note, said

FOLDER = settings.FIXTURES_DIR / "messages"
PLAYBOOKS = load_playbooks(FOLDER / "playbooks.json")
FRIDAY = date(2027, 3, 5)


def message(text, *, under_way, blocked=()):
    """On the sixty-task opening, with everything above the first task under way done."""
    tasks = PLAYBOOKS["opening-60"]
    first = next(at for at, task in enumerate(tasks) if task.key == under_way[0])
    tasks = tuple(
        replace(
            t, is_open=at >= first, is_under_way=t.key in under_way, is_blocked=t.key in blocked
        )
        for at, t in enumerate(tasks)
    )
    return NoteToRead(text, FRIDAY, tasks, is_site_blocked="*" in blocked)


def in_full(facts):
    changes = (labelled(fact).model_dump(mode="json", exclude_none=True) for fact in facts)
    return [" ".join(map(str, change.values())) for change in changes]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "under_way", "expected"),
    [
        ("Strip-out finished Weds", "STRIP", ["done STRIP 2027-03-03"]),
        ("Strip-out finishing Weds", "STRIP", ["forecast STRIP 2027-03-10"]),
        ("Partitions started yesterday", "STRIP", ["started PARTITION 2027-03-04"]),
        (
            "flooring hasn't started, crew on another job till the 15th",
            "CEILING",
            ["will_start FLOOR 2027-03-15 contractor"],
        ),
        (
            "ceilings 50% done, need 4 more days",
            "CEILING",
            ["percent CEILING 50", "remaining CEILING 4"],
        ),
        ("Signs: done", "SIGN", ["done SIGN"]),
        (
            "Failed the first fix inspection, no retest date yet",
            "SHOPFRONT",
            ["blocked ROUGHINSP rework"],
        ),
        ("✅ data cabling\n✅ sprinklers", "CABLING SPRINKLER", ["done CABLING", "done SPRINKLER"]),
        ("Everyone off site, burst main", "STRIP", ["blocked * site"]),
        ("Snow shut the whole site, we lost 2 days", "STRIP", ["slip * 2 weather"]),
        (
            "FYI\n\n---------- Forwarded message ---------\nFrom: Al <al@example.com>\n"
            "Subject: Meter\n\nYour meter fit is rebooked for 20 March as our engineer is off.\n\n"
            "Regards,\nAl",
            "SHOPFRONT",
            ["forecast UTIL 2027-03-20 utility"],
        ),
        ("The flagpole is up", "FLOOR", []),
    ],
)
def test_a_friday_update_is_read_without_a_question(full_reader, text, under_way, expected):
    read = full_reader.read(message(text, under_way=under_way.split()))

    assert (in_full(read.facts), read.asks) == (expected, ())


@pytest.mark.parametrize(
    "text",
    [
        "we can double shift the ceilings, 4 days instead of 8",
        "Ceilings are stuck until the 20th",
        "The bin store is 2 weeks late",
    ],
)
def test_bad_news_that_cannot_be_recorded_is_asked_about(full_reader, text):
    read = full_reader.read(message(text, under_way=["CEILING"]))

    assert (read.facts, len(read.asks)) == ((), 1)


def test_a_stopped_site_starts_again(full_reader):
    text = "Stop notice lifted, all trades are back on site"

    read = full_reader.read(message(text, under_way=["STRIP"], blocked=["*"]))

    assert said(read.facts) == ["unblocked *"]


def test_a_stoppage_is_heard_though_it_comes_as_an_order(reader):
    read = reader.read(message("please log that the whole site has stopped", under_way=["STRIP"]))

    assert said(read.facts) == ["blocked *"]


def test_what_may_slip_is_a_risk(reader):
    read = reader.read(note("power could slip 10 days if the road stays shut"))

    assert (said(read.facts), read.asks) == (["risk UTIL"], ())


def test_finished_work_that_the_plan_lacks_is_shown_as_passed_over(full_reader):
    text = "Ceilings are 80% done. The flagpole is finished. Doughnuts in the cabin."

    read = full_reader.read(message(text, under_way=["CEILING"]))

    assert (said(read.facts), read.asks) == (["percent CEILING 80"], ())
    assert [ask.quote for ask in read.passed_over] == ["The flagpole is finished."]


@pytest.mark.slow
def test_a_task_far_down_a_long_plan_is_found(full_reader):
    plan = note("").tasks
    filler = (replace(plan[0], key=f"F{n}", name=f"Approval {n}") for n in range(600))

    read = full_reader.read(note("the tills slipped 3 days", (*filler, *plan)))

    assert said(read.facts) == ["slip POS 3"]


@pytest.mark.slow
def test_the_development_messages_are_read_no_worse_than_they_have_been(full_reader):
    cases = load_cases(FOLDER / "dev.jsonl", PLAYBOOKS)

    found = measure((case, full_reader.read(case.note)) for case in cases)

    # Each allows for a message or two, as the model's arithmetic varies between processors.
    assert (found[Figure.RECALL].total, found[Figure.LOST_BAD_NEWS].total) == (284, 112)
    assert found[Figure.PRECISION].percent >= 96
    assert found[Figure.RECALL].percent >= 85
    assert found[Figure.LOST_BAD_NEWS].count <= 3
    assert found[Figure.NEEDLESS_QUESTIONS].percent <= 22.5
    assert found[Figure.REASONS_RIGHT].percent >= 78


def test_the_runtime_s_telemetry_is_off(monkeypatch):
    calls = []
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setattr(pretrained.runtime(), "disable_telemetry_events", lambda: calls.append(1))

    pretrained.runtime()

    assert (calls, os.environ["ORT_DISABLE_TELEMETRY"]) == ([1], "1")


MARKED = """\
STRIP | Soft strip | Mo | 10-16
FRONT | Shopfront | Mo | 18-30
---
[1 Rip out] {1 finished} <1 yesterday>. [2 Glass] is due <2 after Easter>.
=> 1 done STRIP; 2 forecast FRONT supplier
"""


def test_a_marked_message_teaches_its_cue_its_day_and_what_must_be_asked(tmp_path):
    (path := tmp_path / "shop.txt").write_text(MARKED)

    [lesson] = load_messages(path, Random(0))

    text, case = lesson.note.text, case_of(lesson, playbook="shop")
    assert [(m.label, m.span.of(text), m.subject.of(text)) for m in lesson.marks] == [
        (Label.DONE, "finished", "Rip out"),
        (Label.DONE_ON, "yesterday", "Rip out"),
        (Label.VAGUE, "after Easter", "Glass"),
    ]
    assert ([(change.kind, change.task) for change in case.changes], case.ask) == (
        [("done", "STRIP")],
        True,
    )


def test_a_label_for_no_task_of_the_playbook_is_refused(tmp_path):
    (path := tmp_path / "shop.txt").write_text(MARKED.replace("done STRIP", "done ROOF"))

    with pytest.raises(BadCases, match="has a bad task or label: 'ROOF'"):
        load_messages(path, Random(0))
