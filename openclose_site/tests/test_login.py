from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.test import Client
from django.urls import reverse

from programmes import roles
from programmes.tests.factories import UserFactory

OFFICE, HOME = "192.0.2.1", "192.0.2.2"


@pytest.fixture(autouse=True)
def _logins(db, clock):
    for name in ("ana", "ben"):
        user = UserFactory(username=name)
        user.set_password("right")
        user.save()


def sign_in(username, password="right", address=OFFICE, **headers):
    fields = {"username": username, "password": password}
    return Client().post(reverse("admin:login"), fields, REMOTE_ADDR=address, headers=headers)


def fail(times):
    return [sign_in("ana", "wrong").status_code for _ in range(times)]


def test_five_failures_lock_that_name_at_that_address_alone():
    assert fail(5) == [200, 200, 200, 200, 429]

    locked = sign_in("ana", **{"X-Forwarded-For": HOME})

    assert (locked.status_code, locked["Retry-After"]) == (429, "900")
    assert "15 minutes" in locked.text
    assert (sign_in("ben").status_code, sign_in("ana", address=HOME).status_code) == (302, 302)


def test_the_lock_ends_on_time_however_often_it_is_tried(clock):
    fail(5)
    clock.shift(timedelta(minutes=14))
    assert sign_in("ana").status_code == 429
    clock.shift(timedelta(minutes=2))
    assert sign_in("ana").status_code == 302


def test_signing_in_forgives_earlier_failures():
    fail(4)
    sign_in("ana")

    assert fail(4) == [200] * 4


def test_an_administrator_lifts_a_lock_and_sees_no_password(client):
    fail(5)
    attempt = AccessAttempt.objects.get()
    client.force_login(UserFactory(role=roles.ADMINISTRATOR))

    client.post(reverse("admin:axes_accessattempt_delete", args=[attempt.pk]), {"post": "yes"})

    assert ("wrong" in attempt.post_data, sign_in("ana").status_code) == (False, 302)


@pytest.mark.parametrize(
    ("username", "last"),
    [("a\0b", 200), ("a" * 5000, 429), ("<b>", 429)],
    ids=["nul", "long", "markup"],
)
def test_no_name_breaks_the_login(username, last):
    answers = [sign_in(username, "wrong") for _ in range(5)]

    assert [answer.status_code for answer in answers] == [200] * 4 + [last]
    assert not any("<b>" in answer.text for answer in answers)
