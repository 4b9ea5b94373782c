"""Whose link works, for how long, and what it gives away."""

import logging
import re
from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from openclose_site import logs
from openclose_site.personal.links import link_for, path_for
from openclose_site.tests.personal.phone import open_link, open_page
from programmes import roles
from programmes.actions.people import import_people
from programmes.formats.people import ListedPerson
from programmes.models import Person
from programmes.tests.factories import PersonFactory, UserFactory
from reviews.actions.handover import hand_over
from reviews.messaging import channels
from reviews.models import Delivery, Note

EMAIL = SimpleNamespace(medium="email", problem_with=lambda person: "")
ON_ITS_WAY = "A new one is on its way to your email address. It may take a few minutes."


@pytest.fixture
def email(settings, monkeypatch):
    settings.SITE_URL = "https://openclose.example"
    monkeypatch.setattr(channels, "set_up", lambda: [EMAIL])


def signed_in(person, role):
    person.user = UserFactory(role=role)
    person.save()
    client = Client()
    client.force_login(person.user)
    return client


def test_link_is_under_the_sites_address_or_is_empty(settings, tom):
    settings.SITE_URL = ""
    assert link_for(tom) == ""
    settings.SITE_URL = "https://openclose.example"
    assert re.fullmatch(rf"https://openclose.example/my/{tom.pk}\.\w+\.[\w-]{{43}}/", link_for(tom))


def test_link_lasts_fourteen_days(clock, tom):
    path = path_for(tom)
    clock.shift(timedelta(days=14, minutes=-1))
    assert open_link(path).status == 200
    clock.shift(timedelta(minutes=2))
    page = open_link(path)
    assert (page.status, page.headings) == (410, ["This link has expired"])
    assert "Tom" not in page.text


def test_revoked_forged_and_unknown_links_look_alike(clock, tom, callum):
    revoked, genuine = path_for(tom), path_for(callum)
    Person.objects.filter(pk=tom.pk).update(link_version=1)
    clock.shift(timedelta(days=20))
    forged = genuine.replace(f"/{callum.pk}.", f"/{tom.pk}.")
    paths = [revoked, forged, genuine[:-9] + "/", "/my/999.a.b/", f"/my/{'9' * 30}/", "/my/²/"]

    pages = [open_link(path) for path in paths]

    assert {(page.status, page.response.text) for page in pages} == {(404, pages[0].response.text)}
    assert pages[0].forms == []


def test_link_stays_ended_when_a_leaver_comes_back(tom, callum):
    path, author = path_for(tom), PersonFactory(user=UserFactory(role=roles.ADMINISTRATOR))
    hand_over(leaver=tom, successor=callum, author=author)
    assert open_link(path).status == 404
    Person.objects.filter(pk=tom.pk).update(is_active=True)
    assert open_link(path).status == 404


@pytest.mark.parametrize("by", ["admin", "import"])
def test_link_stays_ended_when_an_email_is_changed_back(tom, by):
    path, client = path_for(tom), signed_in(PersonFactory(), roles.ADMINISTRATOR)
    for address in ("new@example.com", tom.email):
        if by == "import":
            import_people(listed=[ListedPerson("Row 2", tom.name, address, "")])
        else:
            form = reverse("admin:programmes_person_change", args=[tom.pk])
            client.post(form, {"name": tom.name, "email": address})
        assert open_link(path).status == 404
    assert open_page(Person.objects.get(email=tom.email)).status == 200


@pytest.mark.parametrize(
    ("role", "manages", "may"),
    [
        (roles.PROGRAMME_MANAGER, True, True),
        (roles.PROGRAMME_MANAGER, False, False),
        (roles.VIEWER, True, False),
        (roles.ADMINISTRATOR, False, True),
    ],
)
def test_who_may_revoke_and_send(email, store, tom, role, manages, may):
    path, client = path_for(tom), signed_in(store.manager if manages else PersonFactory(), role)
    details = client.get(reverse("admin:programmes_person_change", args=[tom.pk]))

    response = client.post(reverse("revoke-links", args=[tom.pk]))

    seen = ("Revoke their links" in details.text, response.status_code, open_link(path).status)
    assert seen == ((True, 302, 404) if may else (False, 403, 200))

    statuses = {client.post(reverse("send-link", args=[tom.pk])).status_code for _ in range(2)}

    queued = list(Delivery.objects.values_list("kind", "medium", "person"))
    seen = ("Email them their link" in details.text, statuses, queued)
    assert seen == ((True, {302}, [("link", "email", tom.pk)]) if may else (False, {403}, []))
    assert ("Email them their link" in open_link(path).text) == may


@pytest.mark.parametrize(
    ("site", "refusal"),
    [
        ("", "A link can be sent only once EMAIL_URL and OPENCLOSE_SITE_URL are set."),
        ("https://openclose.example", "Al Roy cannot be emailed: no email is on file."),
    ],
)
def test_link_that_could_not_go_is_refused(settings, site, refusal):
    settings.SITE_URL, al = site, PersonFactory(name="Al Roy", email="")
    settings.EMAIL_HOST = "127.0.0.1"

    client = signed_in(PersonFactory(), roles.ADMINISTRATOR)
    form = client.post(reverse("send-link", args=[al.pk])).context["form"]

    assert (form.non_field_errors(), Delivery.objects.count()) == ([refusal], 0)


def test_expired_link_emails_a_new_one_but_cannot_flood(clock, email, tom):
    path, said = path_for(tom), []
    clock.shift(timedelta(days=15))
    page = open_link(path)
    assert not Delivery.objects.exists()

    for minutes in (0, 1, 20, 20, 20, 24 * 60):
        clock.shift(timedelta(minutes=minutes))
        said.append((page.tap("Email me a new link").notices[0][:22], Delivery.objects.count()))

    sent, refused = ON_ITS_WAY[:22], "A new one has been ask"
    assert said == [(sent, 1), (sent, 1), (sent, 2), (sent, 3), (refused, 3), (sent, 4)]
    queued = set(Delivery.objects.values_list("kind", "medium", "person"))
    assert queued == {("link", "email", tom.pk)}


def test_expired_link_says_when_email_is_not_set_up(clock, tom):
    path = path_for(tom)
    clock.shift(timedelta(days=15))
    page = open_link(path)

    Client().post(path, {"do": "renew"})

    assert page.notices == [
        "Email is not set up here, so a new one cannot be sent. Ask the programme's manager."
    ]
    assert (page.forms, Delivery.objects.count()) == ([], 0)


def test_words_outlive_a_link_that_expired_meanwhile(clock, email, tom):
    page = open_page(tom)
    clock.shift(timedelta(days=15))

    expired = page.tap("Send the note", text="Permit <b>is</b> late")
    renewed = expired.tap("Email me a new link")

    assert expired.boxes == renewed.boxes == ["Permit <b>is</b> late"]
    assert (renewed.notices, Note.objects.count()) == ([ON_ITS_WAY], 0)


def test_form_without_its_cookie_is_refused_and_its_words_kept(tom):
    page = open_page(tom)
    page.client.cookies.clear()

    refused = page.tap("Send the note", text="Permit is late")

    assert (refused.status, refused.boxes, Note.objects.count()) == (403, ["Permit is late"], 0)
    assert refused.response["Referrer-Policy"] == "strict-origin"


def test_form_is_accepted_over_https_with_only_the_origin_as_referrer(tom):
    page = open_page(tom)
    [started] = [form.values for form in page.forms if form.label == "Started"]
    headers = {"Referer": "https://testserver/"}
    assert page.client.post(page.address, started, secure=True, headers=headers).status_code == 302


def test_opening_it_writes_nothing_and_gives_no_session(slip, tom):
    with CaptureQueriesContext(connection) as queries:
        page = open_page(tom)

    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert list(page.tap("Done").client.cookies) == ["csrftoken"]
    assert page.client.get("/").status_code == 302
    assert "no-store" in page.response["Cache-Control"]
    assert page.response["X-Robots-Tag"] == "noindex, nofollow"


def test_logs_keep_the_person_and_not_the_secret(tom):
    def entry():
        return logging.LogRecord("web", logging.ERROR, "", 0, "GET %s", (path_for(tom),), None)

    import_module("openclose_site.wsgi")
    ours = logs.Formatter(as_json=False, secrets=[]).format(entry())
    assert ours.endswith(f"GET /my/{tom.pk}.[secret]/")
    for name in ("gunicorn.access", "gunicorn.error"):
        assert logging.getLogger(name).filter(record := entry())
        assert record.getMessage() == f"GET /my/{tom.pk}.[secret]/"
