import re
from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core import mail
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse

from openclose_site.api.keys import issue_key, user_of_key
from openclose_site.tests.signin.company import ANA, said, signed_in_as
from programmes import roles
from programmes.models import Person
from programmes.tests.factories import PersonFactory, UserFactory

NEW = {"new_password1": "tall green ladder", "new_password2": "tall green ladder"}
DEAD = "This link has expired, or has been used."


@pytest.fixture
def ana(db, settings):
    settings.EMAIL_HOST, settings.SITE_URL = "mail.example", "https://openclose.example"
    login = UserFactory(username="ana", email=ANA, role=roles.VIEWER)
    login.set_password("right")
    login.save()
    return PersonFactory(user=login).user


def log_in(name, password):
    return Client().post(reverse("admin:login"), {"username": name, "password": password})


def forget(email=ANA):
    return Client().post(reverse("forgotten-password"), {"email": email})


def link_in(letter):
    return re.search(r"https://openclose\.example(/\S+)", letter.body)[1]


def use(link, data=NEW):
    browser = Client()
    page = browser.get(link, follow=True)
    return browser.post(page.request["PATH_INFO"], data)


def test_a_reset_lifts_the_lock_ends_other_sessions_and_works_once(ana):
    elsewhere = log_in("ana", "right").client
    tries = [log_in(name, "wrong").status_code for name in ["ana", ANA, ANA.upper(), "ana", ANA]]
    assert tries == [200, 200, 200, 200, 429]

    forget(ANA.upper())
    [letter] = mail.outbox
    Client().get(link_in(letter), follow=True)  # As a mail scanner would.
    chosen = use(link_in(letter))

    assert (letter.to, chosen.url, signed_in_as(chosen.client)) == ([ANA], "/", "ana")
    assert signed_in_as(log_in(ANA, NEW["new_password1"]).client) == "ana"
    assert signed_in_as(elsewhere) == ""
    assert DEAD in use(link_in(letter)).text


def test_a_password_set_by_an_administrator_lifts_the_lock(ana, client, administrator):
    assert [log_in("ana", "wrong").status_code for _ in range(5)][-1] == 429
    fields = {"usable_password": "true", "password1": "tall ladder", "password2": "tall ladder"}

    client.post(reverse("admin:auth_user_password_change", args=[ana.pk]), fields)

    assert signed_in_as(log_in("ana", "tall ladder").client) == "ana"


def test_each_page_has_the_colours_that_make_its_button_visible(ana):
    forget()
    addresses = [reverse("forgotten-password"), link_in(mail.outbox[0]), rescue_link()]
    pages = [Client().get(address, follow=True) for address in addresses]
    pages += [log_in("ana", "wrong") for _ in range(5)][-2:]

    assert ["--color-primary-600" in page.text for page in pages] == [True] * 5


def test_a_link_lapses_after_three_days(clock, ana):
    forget()
    clock.shift(timedelta(days=3, minutes=1))

    assert DEAD in use(link_in(mail.outbox[0])).text


def test_a_weak_password_is_refused(ana):
    forget()

    answer = use(link_in(mail.outbox[0]), dict.fromkeys(NEW, "password"))

    assert "This password is too common." in answer.text


def test_the_answer_does_not_say_who_has_a_login(ana):
    known, unknown = said(forget()), said(forget("nobody@retailer.example"))

    assert [known[0].replace(ANA, "nobody@retailer.example")] == unknown
    assert len(mail.outbox) == 1


def test_nobody_can_flood_a_mailbox(clock, ana):
    statuses = [forget().status_code for _ in range(11)]
    assert (statuses, len(mail.outbox)) == ([302] * 10 + [200], 3)

    clock.shift(timedelta(hours=1))
    forget()
    assert len(mail.outbox) == 4


def test_a_leaver_has_no_way_in_even_if_their_login_was_left_on(ana):
    key, browser = issue_key(user=ana, name="Feed", maker=ana), log_in("ana", "right").client
    forget()
    ana.person.is_active = False
    ana.person.save()

    forget()

    [earlier] = mail.outbox
    assert DEAD in use(link_in(earlier)).text
    assert (signed_in_as(browser), signed_in_as(log_in("ana", "right").client)) == ("", "")
    assert user_of_key(key) is None


@pytest.mark.parametrize(("email", "gets_in"), [(ANA.upper(), ""), ("", "ana")])
def test_a_login_with_no_person_yet_ends_with_the_leaver_who_has_its_email(ana, email, gets_in):
    Person.objects.update(user=None, email=email, is_active=False)
    User.objects.update(email=email.lower())

    assert signed_in_as(log_in("ana", "right").client) == gets_in


def test_someone_who_came_by_single_sign_on_is_not_given_a_password(ana, company):
    company.uses("entra")
    ana.set_unusable_password()
    ana.save()

    forget()

    [letter] = mail.outbox
    assert f"Sign in with Microsoft, as {ANA}" in letter.body
    assert link_in(letter) == "/admin/login/"


def test_with_no_email_it_says_whom_to_ask(client, db):
    assert said(client.get(reverse("forgotten-password"))) == [
        "Email is not set up here, so ask an administrator to set a new password for you."
    ]


@pytest.mark.parametrize("email", [ANA, "nobody@retailer.example"])
def test_an_outage_is_told_to_everyone_alike(ana, smtp, settings, email):
    settings.EMAIL_USE_TLS = True  # Which this server does not offer.

    assert "Email is not working just now." in forget(email).text


def test_passwords_off_leaves_the_provider_and_api_keys(ana, company, settings):
    company.uses("google")
    key, by_password = issue_key(user=ana, name="Feed", maker=ana), log_in("ana", "right").client
    forget()

    settings.PASSWORDS = False

    refused = log_in("ana", "right")
    assert "Passwords are turned off. Sign in with Google." in refused.text
    assert 'name="password"' not in refused.text
    assert (signed_in_as(refused.client), signed_in_as(by_password)) == ("", "")
    assert said(forget()) == ["Passwords are turned off."]
    assert DEAD in use(link_in(mail.outbox[0])).text
    assert company.sign_in().client.get("/board-pack/").status_code == 200
    assert user_of_key(key) == ana


def rescue_link(username="ana"):
    call_command("sign_in_link", username, stdout=(out := StringIO()), stderr=StringIO())
    return out.getvalue().strip().removeprefix("https://openclose.example")


def test_an_operators_link_is_the_way_back_in_once(ana, company, settings):
    company.uses("entra")
    settings.PASSWORDS = False
    link = rescue_link()

    opened = Client().get(link, follow=True)

    assert ("Log in as ana" in opened.text, signed_in_as(opened.client)) == (True, "")
    assert signed_in_as(use(link, {}).client) == "ana"
    assert DEAD in use(link, {}).text


def test_an_operators_link_is_short_lived_and_like_no_other(clock, ana):
    link = rescue_link()
    forget()

    assert DEAD in use(link.replace("/rescue/", "/password/")).text
    assert DEAD in use(link_in(mail.outbox[0]).replace("/password/", "/rescue/"), {}).text
    clock.shift(timedelta(minutes=16))
    assert DEAD in use(link, {}).text
    with pytest.raises(CommandError, match="No login that is in use is called “ben”"):
        rescue_link("ben")
