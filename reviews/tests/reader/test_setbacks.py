import json
from collections import Counter

import pytest

from programmes.formats.read import read_plans
from reviews.reader.interface import KnownTask
from reviews.rules import Kind
from reviews.settling import is_bad_news
from reviews.tests.reader.notes import note, said


@pytest.mark.parametrize(
    ("text", "task"),
    [
        ("Plan check came back with 14 comments.", "PERMIT"),
        ("Permit came back with corrections.", "PERMIT"),
        ("Permit review finished, they want revised drawings.", "PERMIT"),
        ("Tills installed but not working.", "POS"),
        ("Tills installed but none are working.", "POS"),
        ("Signs are up. Wrong colour.", "SIGN"),
        ("Signs are up. Wrong colour. Luis is working on it.", "SIGN"),
        ("Signs are up. Wrong colour, passed it to Luis.", "SIGN"),
        ("Signs are up. Wrong colour but the brackets are fine.", "SIGN"),
        ("Fit-out finished, wrong parts so delayed.", "FITOUT"),
        ("Signage installed. One letter is cracked and hasn't been replaced.", "SIGN"),
    ],
)
def test_a_finish_that_is_taken_back_is_asked_about(reader, text, task):
    read = reader.read(note(text))

    assert f"done {task}" not in said(read.facts)
    assert f"done {task}" in said(ask.draft for ask in read.asks)


def test_the_question_quotes_the_setback_and_keeps_the_programme_in_doubt(reader):
    (ask,) = reader.read(note("Signs are up. Wrong colour.")).asks

    assert ask.quote == "Signs are up. Wrong colour."
    assert [said(option.facts) for option in ask.options] == [["done SIGN"], ["blocked SIGN"], []]
    assert is_bad_news(ask)


@pytest.mark.parametrize(
    ("text", "task"),
    [
        ("Permit came back with no comments.", "PERMIT"),
        ("Permit came back approved with 2 minor comments.", "PERMIT"),
        ("Signage is finished and signed off despite the wrong brackets.", "SIGN"),
        ("Signage installed. One letter was cracked but has been replaced.", "SIGN"),
        ("Signage installed. Stock slipped 2 days, they sent the wrong pallets.", "SIGN"),
        ("Signage installed\nWrong pallets at the back door", "SIGN"),
    ],
)
def test_trouble_that_is_over_or_elsewhere_leaves_a_finish_alone(reader, text, task):
    assert f"done {task}" in said(reader.read(note(text)).facts)


@pytest.mark.slow
def test_notes_written_to_sound_like_a_finish(full_reader, settings):
    """The limits leave room for another processor's arithmetic."""
    tasks = {}
    for name in ("opening", "closure"):
        path = settings.FIXTURES_DIR / "playbooks" / f"{name}.csv"
        plan = read_plans(path.read_bytes(), path.name, day_first=True)[0].plan
        tasks[name] = tuple(KnownTask(task.key, task.name) for task in plan.tasks)
    recorded = Counter()
    for line in (
        (settings.FIXTURES_DIR / "notes" / "finishes.jsonl").read_text("utf-8").splitlines()
    ):
        case = json.loads(line)
        read = full_reader.read(note(case["text"], tasks[case["playbook"]]))
        recorded[case["done"]] += any(fact.kind is Kind.DONE for fact in read.facts)

    print(f"Finishes recorded: {recorded[False]} false, {recorded[True]} true, each of 70")
    assert recorded[False] <= 23
    assert recorded[True] >= 30
