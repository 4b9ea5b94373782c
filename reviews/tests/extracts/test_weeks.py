import json
from collections import defaultdict
from datetime import date

import pytest

from reviews.extracts import news, parse_extract, read_entries, replay
from reviews.reader.interface import ReadNote
from reviews.rules import Fact, Kind
from reviews.tests.extract_text import ROWS, extract_text

MOVE = "TAG: DATE-MOVED PRG-0007 -- target date moved to 2027-06-28 (+14d)"
MOVED = "2027-06-28"


class LookUp:
    """A reader that is handed the right reading of each sentence."""

    def __init__(self, changes):
        self.changes, self.asked, self.notes = changes, [], []

    def read(self, note):
        self.asked.append(note.text)
        self.notes.append(note)
        facts = (Fact(on=note.written_date, **change) for change in self.changes[note.text])
        return ReadNote(tuple(facts), (), "look-up")


PROSE = {
    "Opening moved a week.": [{"kind": Kind.DATE_MOVED, "days": 7}],
    "Noor takes over.": [{"kind": Kind.MANAGER, "name": "Noor"}],
}


def week(number, *entries, **header):
    return parse_extract(extract_text(*entries, week=number, **header).encode(), f"w{number}.txt")


def answers(outcome):
    return outcome.verdict, outcome.binding_task, outcome.owner, outcome.impact_days


def last_reading(*weeks):
    return answers(list(replay(weeks, LookUp(PROSE)))[-1])


def test_weeks_accumulate_in_date_order():
    weeks = [
        week(3, "TAG: SLIP UTIL 1d"),
        week(1, "TAG: SLIP UTIL 2d"),
        week(2, "TAG: SLIP UTIL 1d"),
    ]

    outcomes = list(replay(weeks, LookUp({})))

    assert [(each.verdict, each.impact_days, each.escalate_now) for each in outcomes] == [
        ("FLOAT_EXHAUSTED", 0, False),
        ("CRITICAL_PATH_SLIP", 1, True),
        ("CRITICAL_PATH_SLIP", 2, False),
    ]


def test_only_prose_goes_to_the_reader():
    reader = LookUp(PROSE)

    read = read_entries(week(1, "TAG: SLIP UTIL 1d", "Noor takes over."), reader)

    assert reader.asked == ["Noor takes over."]
    assert [note.reader for _, note in read] == ["tag", "look-up"]


def test_prose_is_read_against_earlier_weeks_and_the_entries_dated_before_it():
    reader = LookUp(
        {
            "Lease done.": [{"kind": Kind.DONE, "task": "LEASE"}],
            "Signs stuck.": [{"kind": Kind.BLOCKED, "task": "SIGN"}],
            "Going again.": [],
        }
    )

    list(
        replay(
            [week(1, "Lease done."), week(2, "Going again.", "2027-03-03  Signs stuck.")], reader
        )
    )

    last = reader.notes[-1]
    assert last.text == "Going again."
    assert [task.key for task in last.tasks if not task.is_open] == ["LEASE"]
    assert [task.key for task in last.tasks if task.is_blocked] == ["SIGN"]


def test_what_merely_repeats_is_no_news():
    shouted = [[cell.upper() for cell in row] for row in ROWS]

    assert news(week(1), week(2, rows=shouted, manager="MIA LAURENT"), []) == []


@pytest.mark.parametrize(
    ("weeks", "days"),
    [
        ([week(1, MOVE)], 14),
        ([week(1, MOVE, target=MOVED)], 14),
        ([week(1, MOVE, target=MOVED), week(2, target=MOVED)], 14),
        ([week(1), week(2, target=MOVED)], 14),
        ([week(1), week(2, MOVE, target=MOVED)], 14),
        ([week(1), week(2, MOVE), week(3)], 14),
        ([week(1), week(2, MOVE), week(3, target=MOVED)], 14),
        ([week(1), week(2, "Opening moved a week.", target="2027-06-21")], 7),
        ([week(1), week(2, MOVE), week(3, "Opening moved a week.", target=MOVED)], 21),
        ([week(1), week(2, MOVE, target=MOVED), week(3, target="2027-07-05")], 21),
    ],
)
def test_a_moved_target_counts_once_wherever_it_is_given(weeks, days):
    assert last_reading(*weeks) == ("DATE_MOVED", "", "Mia Laurent", days)


def test_a_header_that_catches_up_with_last_weeks_tag_is_no_news():
    assert news(week(1, MOVE), week(2, target=MOVED), []) == []


def test_a_new_manager_is_news_and_an_old_header_overrides_nobody():
    assert last_reading(week(1), week(2, manager="Omar"))[2] == "Omar"
    assert last_reading(week(1, "Noor takes over."), week(2))[2] == "Noor"


def test_a_changed_table_amends_the_plan_before_the_weeks_entries_count():
    rows = [*ROWS, ("POS", "Tills", "Eli", "2027-05-20", "float 1d")]
    second = week(2, "2027-02-20  TAG: SLIP POS 3d", rows=rows)

    assert last_reading(week(1), second) == ("CRITICAL_PATH_SLIP", "POS", "Eli", 2)


def test_a_table_can_be_replaced_whole():
    second = week(2, "TAG: SLIP POS 1d", rows=[("POS", "Tills", "Eli", "2027-05-20", "float 1d")])

    assert last_reading(week(1, "TAG: SLIP LEASE 2d"), second) == (
        "FLOAT_EXHAUSTED",
        "POS",
        "Eli",
        0,
    )


def test_a_row_that_leaves_the_table_and_returns_keeps_its_days():
    weeks = week(1, "TAG: SLIP LEASE 2d"), week(2, rows=ROWS[1:]), week(3)

    assert last_reading(*weeks[:2])[0] == "ON_TRACK"
    assert last_reading(*weeks) == ("CRITICAL_PATH_SLIP", "LEASE", "Ana Reyes", 2)


def test_slips_count_once_the_missing_map_is_filed():
    weeks = week(1, "TAG: SLIP UTIL 3d", chain=None), week(2)

    assert last_reading(weeks[0])[0] == "CONTEXT_INCOMPLETE"
    assert last_reading(*weeks) == ("CRITICAL_PATH_SLIP", "UTIL", "Ben Okoro", 1)


def test_with_every_sentence_read_right_the_corpus_matches_its_key(shared):
    reader = LookUp(
        {
            " ".join(case["text"].split()): [_fields(change) for change in case["changes"]]
            for path in shared.glob("notes/dev-*.jsonl")
            for case in map(json.loads, path.read_text().splitlines())
        }
    )
    programmes = defaultdict(list)
    for path in sorted(shared.glob("extracts/corpus/*.txt")):
        extract = parse_extract(path.read_bytes(), path.name)
        programmes[extract.reference].append(extract)
    key = map(json.loads, (shared / "extracts/gold.jsonl").read_text().splitlines())

    assert [
        (*answers(outcome), outcome.escalate_now)
        for extracts in programmes.values()
        for outcome in replay(extracts, reader)
    ] == [
        (
            row["verdict"],
            "" if row["binding_task"] == "NONE" else row["binding_task"],
            row["owner"],
            row["date_impact_days"],
            row["escalate_now"] == "YES",
        )
        for row in sorted(key, key=lambda row: (row["programme"], row["review_date"]))
    ]


def _fields(change):
    day = date.fromisoformat(change["date"]) if "date" in change else None
    return change | {"kind": Kind(change["kind"]), "date": day}
