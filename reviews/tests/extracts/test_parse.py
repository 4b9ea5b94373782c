import re
from datetime import date

import pytest

from programmes.tests.seeds import on_seeds
from reviews.extracts import ExtractError, parse_extract
from reviews.tests.extract_text import CHAIN, MOBILE, ROWS, RULE, extract_text

WRAP = "\n" + " " * 12
CLEAN = extract_text(
    "TAG: SLIP UTIL 3d",
    f"The café’s sign now goes up on{WRAP}2027-05-20 instead.",
    f"TAG: DATE-MOVED PRG-0007 -- target date moved{WRAP}to 2027-06-28 (+14d)",
)


def parse(text):
    return parse_extract(text.encode(), "w1.txt")


def test_an_extract_is_read():
    extract = parse(CLEAN)

    assert (extract.reference, extract.kind, extract.manager) == (
        "PRG-0007",
        "opening",
        "Mia Laurent",
    )
    assert extract.store == "Wrenfield, unit 4 (format: small)"
    assert (extract.review_date, extract.previous_review_date) == (date(2027, 3, 1), None)
    assert extract.plan.chain == ("LEASE", "PERMIT", "UTIL", "FITOUT")
    assert [task.float_days for task in extract.plan.tasks] == [0, 2, 4, 21]
    slip, prose, move = extract.entries
    assert (slip.fact.kind, slip.fact.task, slip.fact.days) == ("slip", "UTIL", 3)
    assert (prose.text, prose.fact) == ("The café’s sign now goes up on 2027-05-20 instead.", None)
    assert move.fact.date == date(2027, 6, 28)
    assert extract.site_notes == "The car park is shared with the gym."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encoding_and_line_endings_make_no_difference(encoding, ending):
    assert parse_extract(CLEAN.replace("\n", ending).encode(encoding), "w1.txt") == parse(CLEAN)


RETYPED = {
    "upper case": CLEAN.upper(),
    "lower case": CLEAN.lower(),
    "double spaced": "\n\n" + CLEAN.replace("\n", "\n \n"),
    "no blank lines": CLEAN.replace("\n\n", "\n"),
    "tabs for gaps": re.sub(" {2,}", "\t", CLEAN),
    "tabs for spaces": CLEAN.replace(" ", "\t"),
    "tabs for bars": CLEAN.replace(" | ", "\t"),
    "hard spaces": CLEAN.replace(" ", "\xa0"),
    "indented": "    " + CLEAN.replace("\n", "\n    "),
    "trailing spaces": CLEAN.replace("\n", "  \n"),
    "other rules": CLEAN.replace(RULE, "====="),
    "boxed table": re.sub(r"(?m)^  (.* \| .*)$", r"| \1 |\n|---|---|", CLEAN),
    "rule under the preamble": CLEAN.replace("last review.", f"last review.\n{RULE}"),
    "wide spaces": CLEAN.replace(" ", "  "),
    "arrows": CLEAN.replace("->", "→"),
    "wrapped chain": CLEAN.replace("PERMIT -> ", "PERMIT ->\n  "),
    "chain beside its label": CLEAN.replace(f"\n  {CHAIN}", f" {CHAIN}"),
    "dates in words": CLEAN.replace("2027-04-05", "5 April 2027").replace(
        "2027-02-28", "28/02/2027"
    ),
    "loose tag": CLEAN.replace("TAG: SLIP UTIL 3d", "tag:slip util +3 days -- no cable"),
    "american": CLEAN.replace("Programme", "Program"),
    "no optional sections": re.sub(r"(?s)^.*?test\.|Programme Manager C.*?\.com", "", CLEAN),
}


@pytest.mark.parametrize("how", RETYPED)
def test_a_retyped_extract_means_the_same(how):
    assert RETYPED[how] != CLEAN
    assert parse(RETYPED[how]).digest == parse(CLEAN).digest


@pytest.mark.parametrize(
    ("old", "new"),
    [("UTIL 3d", "UTIL 4d"), ("float 2d", "float 3d"), ("Mia L", "Mo L"), ("café", "bar")],
)
def test_another_meaning_has_another_digest(old, new):
    assert parse(CLEAN.replace(old, new)).digest != parse(CLEAN).digest


@pytest.mark.parametrize(
    ("finish", "spare", "expected"),
    [
        ("--", "float 0d", (None, 0)),
        ("TBC", "not on file", (None, None)),
        ("2027-04-05", "", (date(2027, 4, 5), None)),
        ("", "float -2d", (None, -2)),
    ],
)
def test_a_cell_with_no_value_is_not_on_file_and_never_zero(finish, spare, expected):
    (task,) = parse(extract_text(rows=[("LEASE", "Lease", "Ana", finish, spare)])).plan.tasks

    assert (task.baseline_finish_date, task.float_days) == expected


def test_commentary_is_no_dependency_map():
    assert parse(extract_text(chain="Ask Mia -> she has the map")).plan.chain is None


@pytest.mark.parametrize(
    ("old", "new", "where", "cause"),
    [
        ("Review Position", "Position", "gym", "Missing section: “Review Position”."),
        ("Site Notes", "Playbook  Tasks", "Playbook  Tasks", "A second “Playbook Tasks” section"),
        (
            "2027-03-01",
            "2027-02-30",
            "2027-02-30",
            "The review date “2027-02-30” is not a readable",
        ),
        ("2027-03-01", "01/03/2027", "01/03", "could be 2027-01-03 or 2027-03-01"),
        ("2027-06-14", "soon", "soon", "The target date “soon” is not a readable date"),
        ("2027-04-19", "2027-14-19", "14-19", "The baseline finish of UTIL “2027-14-19” is not"),
        ("2027-02-28  TAG: S", "2027-02-31  TAG: S", "02-31", "The entry's date “2027-02-31”"),
        ("2027-02-28  TAG: S", "TAG: S", "SLIP", "This line has no readable date."),
        ("2027-02-28  TAG: SLIP", "Last week  Lost", "Lost", "This line has no readable date."),
        ("2027-02-28  The", "Friday The", "Friday", "This line has no readable date."),
        ("2027-02-28  The", "2027-03-02  The", "03-02", "dated after the review of 2027-03-01"),
        ("Since the last review.", f"Monday\n{RULE}", "SLIP", "This entry is outside the “Changes"),
        ("-- none", "2027-03-01", "Previous", "The previous review is not before this one"),
        ("SLIP UTIL", "SLIP ROOF", "ROOF", "Unknown task ROOF in a tag"),
        ("SLIP UTIL", "SLIP PERMIT", "SLIP PERMIT", "Unknown task PERMIT in a tag"),
        ("UTIL 3d", "UTIL 1.5d", "1.5d", "Unreadable tag “SLIP UTIL 1.5d”"),
        ("UTIL 3d", "UTIL -3d", "-3d", "Unreadable tag"),
        ("UTIL 3d", "UTIL 3d, SIGN 2d", "SIGN 2d", "Unreadable tag"),
        ("UTIL 3d", "UTIL 3d; TAG: SLIP SIGN 2d", "SIGN 2d", "two tags"),
        ("UTIL 3d", "UTIL 99999d", "99999", "at most 999 days"),
        ("MOVED PRG-0007", "MOVED PRG-0008", "0008", "This tag is about PRG-0008"),
        ("SIGN |", "util |", "util |", "Duplicate task id UTIL; it is also on line 19."),
        ("| Dev Patel |", "|", "Signage", "This task row has 4 cells, not 5."),
        ("| Owner |", "| Who |", "Who", "no “owner” column"),
        ("OPENING", "MOVE", "MOVE", "OPENING, CLOSURE or REFIT, not “MOVE”"),
        ("Mia Laurent", "--", "Programme manager", "The programme manager is not named."),
    ],
)
def test_a_fault_is_refused_with_its_file_line_and_cause(old, new, where, cause):
    text = CLEAN.replace(old, new, 1)

    with pytest.raises(ExtractError) as refusal:
        parse(text)

    assert str(refusal.value).startswith(f"w1.txt, line {refusal.value.line}: ")
    assert where in text.split("\n")[refusal.value.line - 1]
    assert cause in refusal.value.cause


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b" \n", "empty"), (b"Dear Mia", "not a review extract"), (bytes(range(32)), "not text")],
)
def test_another_kind_of_file_is_refused(data, cause):
    with pytest.raises(ExtractError, match=cause):
        parse_extract(data, "w1.txt")


@pytest.mark.parametrize(
    "heading",
    [f"Programme Manager Contact\n{RULE}", f"Who To Ring\n{RULE}", "PROGRAMME MANAGER CONTACT", ""],
)
def test_contact_details_reach_no_field_whatever_their_section_is_called(heading):
    extract = parse(CLEAN.replace(f"Programme Manager Contact\n{RULE}", heading))

    assert MOBILE not in repr(extract)
    assert extract.digest == parse(CLEAN).digest


def test_a_section_that_is_not_on_the_list_is_never_read():
    assert parse(f"{CLEAN}\nHome\n{RULE}\nMia lives at 4 Elm Row.") == parse(CLEAN)


@on_seeds(range(100), read=30, refused=50)
def test_any_damage_is_read_or_refused_with_its_line(rng):
    start, insert = rng.randrange(len(CLEAN)), rng.choices("0123456789-|:/ \n\tdTAG²٣", k=8)
    text = (
        CLEAN[:start] + "".join(insert[: rng.randint(0, 8)]) + CLEAN[start + rng.randint(0, 40) :]
    )
    try:
        extract = parse(text)
    except ExtractError as refusal:
        line = refusal.line
    else:
        assert len(extract.plan.tasks) <= len(ROWS)
        yield "read"
        return
    assert 1 <= line <= text.count("\n") + 1
    yield "refused"


@pytest.mark.parametrize(
    "policy",
    [
        f"{CHAIN}   (the default: not the retailer's own)",
        f"{CHAIN} -- each waits for the one before",
        f"{CHAIN}\nEscalation route: owner -> manager",
        f"Dependency chain (CLOSURE):\nUTIL -> SALE\nDependency chain (OPENING):\n{CHAIN}",
        f"Opening: {CHAIN}\nClosure: SIGN -> SALE",
    ],
)
def test_the_chain_is_told_from_the_policy_around_it(policy):
    assert parse(extract_text(chain=policy)).plan.chain == ("LEASE", "PERMIT", "UTIL", "FITOUT")


def test_a_date_move_may_give_its_reason_first():
    tag = "TAG: DATE-MOVED PRG-0007 -- due to the landlord, put back to 2027-06-28"
    assert parse(extract_text(tag)).entries[0].fact.date == date(2027, 6, 28)


def test_a_first_extract_whose_header_has_already_moved_must_say_how_far():
    with pytest.raises(ExtractError, match="add the days moved"):
        parse(extract_text("TAG: DATE-MOVED PRG-0007 -- moved to 2027-06-14"))
