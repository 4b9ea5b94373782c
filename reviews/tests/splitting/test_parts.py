import re

import pytest

from programmes.tests.seeds import on_seeds
from reviews.splitting.names import Store
from reviews.splitting.parts import split
from reviews.splitting.usage import without_secrets

LEEDS = Store(1, "PRG-0042", "Leeds Trinity")
YORK = Store(2, "PRG-0043", "York")
SWINDON = Store(3, "CLS-0007", "Swindon Outlet", is_confidential=True)
STORES = [
    LEEDS,
    YORK,
    SWINDON,
    Store(4, "PRG-0044", "Old Foundry Lane"),
    Store(5, "PRG-0045", "Water Lane"),
    Store(6, "PRG-0046", "Reading"),
    Store(7, "PRG-0047", "Hull Quay"),
    Store(8, "PRG-0048", "Hull Paragon"),
    Store(9, "PRG-0049", "Derby", is_running=False),
    Store(10, "PRG-0050", "St. Anne's, unit 4"),
]
PLAN = {"meter", "permit", "hoarding", "strip", "fit", "10"}


def parts(text, setting=None, stores=STORES):
    """Each as "Store|words", or as "?Likely,Likely|words" if its writer is to be asked."""

    def short(store):
        return store.name.split()[0]

    def place(part):
        return short(part.store) if part.store else "?" + ",".join(map(short, part.likely))

    return [
        f"{place(part)}|{part.text}"
        for part in split(text, stores, setting=setting, task_words=lambda store: PLAN)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Leeds: meter late\nYork: permit done",
        "*Leeds Trinity*\nmeter late\n\n*York*\npermit done",
        "*Leeds:* meter late\n*York:* permit done",
        "Hi all, Friday update:\n• Leeds - meter late\n• York - permit done\n\nThanks!",
        "1. PRG-0042 meter late\n2. prg 43 permit done",
        "PRG-0042 Leeds Trinity: meter late\nYork (PRG-0043): permit done",
        ":pushpin: Leeds update:\nmeter late\n:pushpin: York update:\npermit done",
        "Leeds Trinity meter late and York permit done",
        "leeds: meter late\nyork: permit done",
        "Hi Maya,\n\nTwo things.\nLeeds: meter late\nYork: permit done",
        "Update w/c 1 March\nLeeds: meter late\nYork: permit done",
        "*Week 9 - Leeds*\nmeter late\n*Week 2 - York*\npermit done",
        "Update for Leeds: meter late\nAs for York, permit done",
    ],
)
def test_each_store_gets_its_own_words(text):
    assert parts(text) == ["Leeds|meter late", "York|permit done"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Leeds Trinity meter late. About 3 days. Over at York the permit is done.",
            ["Leeds|meter late. About 3 days.", "York|the permit is done."],
        ),
        (
            "The meter at Leeds Trinity is late. The permit for York is done.",
            ["Leeds|The meter at Leeds Trinity is late.", "York|The permit for York is done."],
        ),
        (
            "Meter late at Leeds Trinity and the permit is done at York",
            ["Leeds|Meter late at Leeds Trinity", "York|and the permit is done at York"],
        ),
        ("| Leeds | a |\n| York | b |", ["Leeds|a |", "York|b |"]),
        ("Leeds: meter late; York: done", ["Leeds|meter late;", "York|done"]),
        ("Leeds: a\nYork: b\nLeeds: c", ["Leeds|a\nc", "York|b"]),
        ("Leeds and York: signs late", ["Leeds|signs late", "York|signs late"]),
        ("Leeds:\n- a late\n\n- b late\nYork:\n- c", ["Leeds|- a late\n\n- b late", "York|- c"]),
        ("Morning! York permit late", ["York|Morning!\npermit late"]),
        ("York has stopped", ["York|York has stopped"]),
        ("York's permit is late", ["York|permit is late"]),
        ("St. Anne's meter late", ["St.|meter late"]),
        ("meter 3 days late on PRG-0043", ["York|meter 3 days late on PRG-0043"]),
        ("York: _4 days_ late", ["York|_4 days_ late"]),
        ("York:\n> was 3 days\nnow 4", ["York|> was 3 days\nnow 4"]),
        ("~Leeds~ York: late", ["York|late"]),
        ("York", ["York|"]),
        ("FYI for York", ["York|"]),
        ("PRG-0049 snag done", ["Derby|snag done"]),
    ],
)
def test_ways_of_naming_a_store(text, expected):
    assert parts(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("meter late", ["?|meter late"]),
        ("thanks", ["?|thanks"]),
        ("strip-out late, same firm as York", ["?York|strip-out late, same firm as York"]),
        ("The meter at York is late", ["?York|The meter at York is late"]),
        ("crew still on PRG-0043", ["?York|crew still on PRG-0043"]),
        ("York lent us a van, strip-out late", ["?York|York lent us a van, strip-out late"]),
        ("Reading the meter is late", ["?Reading|Reading the meter is late"]),
        ("Water: connected", ["?|Water: connected"]),
        ("Leeds meter late", ["?Leeds|Leeds meter late"]),
        ("Hull: late", ["?Hull,Hull|late"]),
        ("Derby: snag done", ["?Derby|Derby: snag done"]),
        ("meter late\nYork", ["?York|meter late\nYork"]),
        ("York and Reading are late", ["?York,Reading|York and Reading are late"]),
        (
            "Swindon: we shut in May.\nYork takes the staff next week",
            ["Swindon|we shut in May.", "?Swindon,York|York takes the staff next week"],
        ),
        ("Strip-out late.\nYork: done", ["?|Strip-out late.", "York|done"]),
        ("York: a\nBristol: b\nmore\nLeeds: c", ["York|a", "?York|Bristol: b\nmore", "Leeds|c"]),
        ("*York*\na\n*Beacon Heath*\nb", ["York|a", "?York|*Beacon Heath*\nb"]),
        ("PRG-0043 a\nPRG-0099 b\nXYZ-1 c", ["York|a", "?York|PRG-0099 b\nXYZ-1 c"]),
        ("York: a\nLeeds: b\n\nSigns late", ["York|a", "Leeds|b", "?York,Leeds|Signs late"]),
        (
            "York: a\nLeeds: b\nBoth need signs",
            ["York|a", "Leeds|b", "?York,Leeds|Both need signs"],
        ),
        (
            "Leeds: meter late. York sent a van. Signs done.",
            ["Leeds|meter late.", "?Leeds,York|York sent a van. Signs done."],
        ),
        (
            "Leeds: meter late. York permit done. Signs done.",
            ["Leeds|meter late.", "York|permit done.", "?York,Leeds|Signs done."],
        ),
        (
            "Swindon Outlet strip-out late. York permit done. Staff are told on Friday.",
            [
                "Swindon|strip-out late.",
                "York|permit done.",
                "?York,Swindon|Staff are told on Friday.",
            ],
        ),
    ],
)
def test_what_is_not_plain_is_asked_about(text, expected):
    assert parts(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "meter 3 days late, same firm as York",
        "meter late (same firm as Swindon). Signs done.",
        "The sparks are tied up at York until Friday, so the meter is late",
        "meter late because the crew is at York",
        "meter late, same firm as we use in York",
        "Worse than York. Meter late.",
        "Tiles came from York.",
        "meter reading is late",
        "Old tiles are up.\nWater: connected\nSparks: done\nHoarding: down",
        "all quiet at Leeds",
        "FIT-10 late. RFI-12 is open.",
        "> same firm as York\nmeter done",
        "~York is late. Very.~ meter done",
    ],
)
def test_a_mention_moves_nothing(text):
    assert parts(text, LEEDS) == parts(f"Leeds:\n{text}") == [f"Leeds|{text}"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("meter late\nYork: done", ["Leeds|meter late", "York|done"]),
        ("Hi\nYork: done", ["York|Hi\ndone"]),
        ("Leeds meter late", ["Leeds|meter late"]),
        ("York permit late", ["?Leeds,York|York permit late"]),
        ("Meter late. That is at York.", ["?Leeds,York|Meter late. That is at York."]),
        (
            "meter done\n\nTrouble at York. Signs late.\n\npermit done",
            ["Leeds|meter done\npermit done", "?Leeds,York|Trouble at York. Signs late."],
        ),
        (
            "meter done\n\nwe shut swindon in May.\n\nStaff do not know.",
            ["Leeds|meter done", "?Leeds,Swindon|we shut swindon in May.\n\nStaff do not know."],
        ),
        (
            "same firm as Swindon, where strip-out slipped",
            ["?Leeds,Swindon|same firm as Swindon, where strip-out slipped"],
        ),
        ("FYI\n> York: late", ["?Leeds,York|FYI\n> York: late"]),
        ("> Swindon shuts in May\nok", ["?Leeds,Swindon|> Swindon shuts in May\nok"]),
    ],
)
def test_another_store_in_a_thread_or_channel(text, expected):
    assert parts(text, LEEDS) == expected


def test_heading_that_the_writer_cannot_see_stays_off_the_store_above():
    text = "Leeds: meter late\nSwindon Outlet: we shut in May"
    expected = ["Leeds|meter late", "?Leeds|Swindon Outlet: we shut in May"]
    assert parts(text, stores=[LEEDS, YORK]) == expected


@pytest.mark.parametrize(
    ("store", "shown"),
    [
        (LEEDS, "as [another store] ([another store]), [another store] and York"),
        (SWINDON, "as Swindon Outlet (cls 7), swindon and York"),
    ],
)
def test_only_a_confidential_programme_shows_its_own_name(store, shown):
    assert without_secrets("as Swindon Outlet (cls 7), swindon and York", store, STORES) == shown


def test_a_name_that_fits_thousands_or_comes_thousands_of_times_is_asked_about():
    stores = [Store(n, f"PRG-{n}", f"Market Square {n}") for n in range(1, 2000)]
    [part] = split("Market Square: late", stores)
    assert (part.doubt, len(part.likely)) == ("20 or more programmes fit “Market Square”.", 20)
    assert [part.store for part in split("PRG-7 late. " * 2000, stores)] == [None]


BITS = ["Leeds", "York", "Swindon Outlet", "PRG-0042", "PRG-9", "Hull", "Bristol", "same as", "at"]
MARKS = [" ", ": ", ". ", ", ", "\n", "\n\n", "\n> ", "~", "*", " and ", "\n- ", "’s "]


@on_seeds(range(200), kept=570)
def test_no_news_is_lost_but_what_is_struck_out(rng):
    bits = [rng.choice([rng.choice(BITS), f" w{at}x"]) for at in range(rng.randint(1, 14))]
    text = "".join(bit + rng.choice(MARKS) for bit in bits)

    kept = " ".join(parts(text, rng.choice([None, LEEDS, SWINDON])))

    for news in re.findall(r"w\d+x", re.sub("~.*~", "", text)):
        assert news in kept, text
        yield "kept"
