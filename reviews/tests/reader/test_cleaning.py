import time

import pytest

from reviews.reader.cleaning import clean
from reviews.reader.interface import MAX_NOTE_LENGTH
from reviews.tests.reader.notes import note

OUTLOOK = "From: Mei Tanaka\nSent: 10 September 2026\nTo: Callum\nSubject: Shelving\n"


def left_of(text):
    cleaned = clean(note(text)).text
    assert len(cleaned) == len(text)
    assert all(new == old or new.isspace() for new, old in zip(cleaned, text, strict=True))
    return " ".join(cleaned.split())


@pytest.mark.parametrize(
    "under",
    [
        "On 10 Sep 2026, Mei Tanaka wrote:\n> Shelving is 3 days late",
        "On Thu, Mei wrote:\nShelving is 3 days late",
        "On Thu, 10 Sep 2026 at 09:14, Mei Tanaka\n<mei@example.com> wrote:\nShelving is late",
        "-----Original Message-----\nFrom: Mei\nShelving is 3 days late",
        f"{OUTLOOK}Shelving is 3 days late",
        "> Shelving is 3 days late\n>> Is it?",
        "&gt; Shelving is 3 days late",
        "Kind regards,\nMei Tanaka\nOak & Anvil Flooring\n07700 900412\nQuotes valid for 30 days.",
        "Mei Tanaka | Fixtures Ltd | mei@example.com",
        "Sent from my iPhone",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_history_signatures_and_small_print_go(under, line_end):
    assert left_of(f"Tills are in.\n\n{under}".replace("\n", line_end)) == "Tills are in."


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (
            f"Oh dear\n---------- Forwarded message ---------\n{OUTLOOK}3 days late\nRegards\nMei",
            "Oh dear Shelving 3 days late",
        ),
        (f"FYI\nThanks\nCallum\n{OUTLOOK}3 days late", "FYI Shelving 3 days late"),
        (f"See below\n{OUTLOOK}3 days late\n{OUTLOOK}On time", "See below Shelving 3 days late"),
        (f"Subject: FW: news\nHmm\n{OUTLOOK}3 days late", "news Hmm Shelving 3 days late"),
        (f"{OUTLOOK}3 days late", "Shelving 3 days late"),
        ("> Shelving is late\n> by 3 days", "Shelving is late by 3 days"),
        ("From the landlord:\n> No access", "From the landlord: No access"),
        ("On 10 Sep 2026, Mei wrote:\n> Shelving is late", "Shelving is late"),
        ("Hi\nOn 10 Sep 2026, Mei wrote:\n> Any news?\nTills are late", "Hi Tills are late"),
        (f"All fine, ignore the below\n{OUTLOOK}3 days late", "All fine, ignore the below"),
        ("All well.\nCheers\nMei\nP.S. Signs\n3 days", "All well. P.S. Signs 3 days"),
        ("All well.\nThanks\nMei\nTills Done", "All well. Tills Done"),
    ],
)
def test_what_is_passed_on_or_added_stays(text, left):
    assert left_of(text) == left


@pytest.mark.parametrize(
    "text",
    [
        "Signs ~3 days late, tills ~4 days (~£500)",
        ":white_check_mark: tills\n* signs\n* FIRST_FIX and SECOND_FIX",
        "Fit-out\n>50% done",
        "Fit-out\nFrom: 3 March\nTo: 10 March",
        "Bad news.\nOn Tuesday the landlord wrote: no access",
        "Thanks\nFire Final 5/13",
        "Call Dave on 07700 900123, the tills are late",
        "This message is confidential, the store closes on 3 March",
        "Tills won`t come",
    ],
)
def test_what_only_looks_like_noise_stays(text):
    assert clean(note(text)).text == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Signs _4 days_ late, *tills* `done`", "Signs 4 days late, tills done"),
        ("Signs *_4 days_* late", "Signs 4 days late"),
        ("Signs ~27th~ 30th, ~3 days~ ~4 days late", "Signs 30th, ~4 days late"),
        ("<@U123> see https://example.com/3-days. Ask a@example.com", "see . Ask"),
        ("<https://example.com/4|Signs> late <!here>", "Signs late"),
    ],
)
def test_mark_up_becomes_spaces(text, left):
    assert left_of(text) == left


@pytest.mark.parametrize("piece", [" ~a", " _a", "> a\n", "On 1, A wrote:\n", "A\n", "a.", "-"])
def test_cleaning_is_quick_whatever_is_repeated(piece):
    started = time.process_time()
    left_of(piece * (MAX_NOTE_LENGTH // len(piece)))
    assert time.process_time() - started < 1
