from datetime import date

import pytest

from reviews.messaging.answer_words import errand_in, is_only_assent, promised_date

MONDAY, FRIDAY = date(2027, 3, 1), date(2027, 3, 5)


@pytest.mark.parametrize(
    "text",
    [
        *("ok", "OK.", "k", "Okay, thanks!", "noted", "will do", "Yep", "on it", "I’m on it", "👍"),
        *(":+1::skin-tone-3:", ":eyes:", "Got it, cheers", "Looking into it now", "no problem"),
        *("I'll take a look", "Understood", "leave it with me", "ok 👌"),
    ],
)
def test_assent_says_nothing(text):
    assert is_only_assent(text)


@pytest.mark.parametrize(
    "text",
    [
        *("done", "ok, it's finished", "on it, by Friday", "ok 3 days", "no", "not ok", "✅"),
        *("Chasing the council", "will do it tomorrow", "ok but the crew has walked off"),
    ],
)
def test_anything_more_is_an_answer(text):
    assert not is_only_assent(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("on it, by Friday", FRIDAY),
        ("On it - Fri", FRIDAY),
        ("I'll get a second crew in by 5 March", FRIDAY),
        ("Spoke to them on Tuesday 23 Feb. Will have an answer by end of Friday", FRIDAY),
        ("leave it with me, tomorrow", date(2027, 3, 2)),
        ("On it. By Friday.", FRIDAY),
        ("It has moved to Friday, I am chasing them", None),
        ("On it. The meter now comes on Friday", None),
        ("on it", None),
        ("it finishes on Friday", None),
        ("I won't have it by Friday", None),
        ("Will you have it by Friday?", None),
        ("I'll ring on Tuesday and visit on Thursday", None),
        ("on it, by mid March", None),
    ],
)
def test_a_promise_needs_a_commitment_and_one_day(text, expected):
    assert promised_date(text, MONDAY, day_first=True) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'll have a recovery plan by Friday", FRIDAY),
        ("Ingrid, please get this finished by Friday", FRIDAY),
        ("we'll have it finished by Friday", None),
        ("We will restart on Friday", None),
        ("Please note it has moved to Friday", None),
    ],
)
def test_an_errand_is_not_the_work_itself(text, expected):
    errand = errand_in(text, MONDAY, day_first=True)
    assert (errand and errand.date) == expected
