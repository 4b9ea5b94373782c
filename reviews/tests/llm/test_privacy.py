import json
from dataclasses import replace
from datetime import date

import pytest

from reviews.reader.interface import KnownTask, NoteToRead
from reviews.reader.llm.privacy import masked
from reviews.readers import configured_reader
from reviews.tests.fake_model import claims


@pytest.mark.parametrize(
    ("detail", "sort"),
    [
        ("ann.o'lee+site@shops.example.co.uk", "email"),
        ("ZOË@EXAMPLE.COM", "email"),
        ("12d@example.com", "email"),
        ("ann @ example.com", "email"),
        ("ann(at)example.com", "email"),
        ("ann at example dot com", "email"),
        ("<mailto:ann@example.com|ann@example.com>", "email"),
        ("07700 900123", "phone"),
        ("07700900123", "phone"),
        ("+44 (0)20 7946 0958", "phone"),
        ("(415) 555-0132 x204", "phone"),
        ("415.555.0132", "phone"),
        ("555-0132", "phone"),
        ("01.12.10.20.30", "phone"),
        ("01 99 00 12 34", "phone"),
        ("030/1234567", "phone"),
        ("０７７００\u00a0９００１２３", "phone"),
        ("ext. 4410", "phone"),
        ("<tel:5550132|555 0132>", "phone"),
        ("<@U024BE7LH|ann>", "person"),
        ("@U024BE7LH", "person"),
        ("U01234567890", "person"),
        ("WBX4K2PQR", "person"),
        ("<!subteam^S024BE7LH|@site>", "person"),
        ("<#C024BE7LH|closing-york>", "channel"),
        ("https://example.com/ann?id=3", "link"),
    ],
)
def test_a_contact_detail_is_masked(detail, sort):
    assert masked(f"Ask {detail}, thanks") == f"Ask [{sort}], thanks"


@pytest.mark.parametrize(
    "news",
    [
        "now 2027-03-14",
        "UTILITY01 and WAREHOUSE done",
        "now 14/03/2027 - 3 days late",
        "14.03.27 10.30",
        "from 12/3 - 14/3 2027",
        "due 3 March 2027 10-14 days late",
        "fitters back @ 3pm, 120 pallets, £125,000",
    ],
)
def test_dates_and_amounts_are_not_masked(news):
    assert masked(news) == news


def test_an_amount_beside_a_number_survives():
    assert masked("ring 07700 900123 3 days lost") == "ring [phone] 3 days lost"


@pytest.mark.slow
def test_the_model_is_sent_only_what_is_allowed(either_model):
    either_model.script(claims(("invented", "done", "UTIL", "")))
    tasks = (
        KnownTask("UTIL", "Power (call 020 7946 0958)", "ingrid@example.com", ("juice",)),
        KnownTask("SIGN", "Signage", "Luis Ferreira"),
        KnownTask("POS", "Tills", "U0AAAAAAA1"),
    )
    text = "All fine, says bob@example.com on 07700 900123 to @U0BBBBBBB2 and <@U0CCCCCCC3>"
    note = NoteToRead(text, date(2027, 3, 1), tasks, author="Wanda Writer", store="Secret Street")
    note = replace(note, reference="P-77")

    configured_reader(has_database=False).read(note)

    sent = json.dumps(either_model.requests)
    allowed = ["All fine", "2027-03-01", "UTIL", "Power", "juice", "Luis Ferreira"]
    private = ["example.com", "ingrid", "7946", "900123", "Wanda", "Secret", "U0", "P-77"]
    assert len(either_model.requests) == 2
    assert [each for each in allowed + private if each in sent] == allowed
