"""A form that is sent after its login has ended."""

import re
from datetime import timedelta

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import QueryDict
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from openclose_site.api.jobs import forget_old_requests
from openclose_site.models import UnsavedForm
from openclose_site.tests.desk.browsing import typed
from openclose_site.unsaved import keeping
from openclose_site.unsaved.words import without_secrets
from programmes import roles
from programmes.actions.programmes import set_status
from programmes.models import Playbook
from programmes.tests.factories import PlaybookFactory, ProgrammeFactory, UserFactory
from reviews.models import Change, Note

WORDS = "The <b>landlord</b> & his “agent” want £5"
ESCAPED = "The &lt;b&gt;landlord&lt;/b&gt; &amp; his “agent” want £5"


@pytest.fixture
def client():
    return Client(enforce_csrf_checks=True)


def tokens(page):
    return dict(re.findall(r'name="(csrfmiddlewaretoken|drawn_for)" value="([^"]+)"', page.text))


@pytest.fixture
def note(client, allowance):
    """Sends the note box, as it was drawn for the manager."""
    form = tokens(client.get(reverse("programme", args=[allowance.reference])))
    address = reverse("post-note", args=[allowance.reference])
    return lambda text=WORDS, **how: client.post(address, form | {"text": text}, **how)


def expire(client):
    del client.cookies[settings.SESSION_COOKIE_NAME]


def come_back(client, user, sent):
    login, _, onward = sent.url.partition("?next=")
    assert login == reverse("admin:login")
    client.force_login(user)
    return client.get(onward, follow=True)


@pytest.mark.parametrize("cookies", [["sessionid"], ["sessionid", "csrftoken"]])
def test_a_note_comes_back_and_is_posted_only_when_sent_again(client, manager, note, cookies):
    for name in cookies:
        del client.cookies[name]

    page = come_back(client, manager.user, note())

    assert (typed(page)["text"], Note.objects.count()) == ([WORDS], 0)
    client.post(f"{page.request['PATH_INFO']}notes/", tokens(page) | {"text": WORDS})
    assert (Note.objects.get().text, UnsavedForm.objects.count()) == (WORDS, 0)


def test_a_token_rotated_in_another_tab_loses_nothing(client, note):
    client.cookies["csrftoken"] = "x" * 32

    assert typed(note(follow=True))["text"] == [WORDS]
    assert Note.objects.count() == 0


def test_another_person_neither_sees_it_nor_sends_it(client, manager, note, allowance):
    expire(client)
    sent = note()
    assert allowance.reference not in sent.url

    page = come_back(client, UserFactory(role=roles.ADMINISTRATOR), sent)
    key = {"unsaved": UnsavedForm.objects.get().pk}
    guessed = client.get(reverse("programme", args=[allowance.reference]), key)
    resent = note()

    assert "Nothing is waiting here for you" in page.text
    assert [each for each in (page, guessed, resent) if "landlord" in each.text] == []
    assert (resent.status_code, Note.objects.count()) == (403, 0)
    client.force_login(manager.user)
    link = reverse("unsaved", args=[UnsavedForm.objects.get().pk])
    assert [link in client.get("/").text for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://elsewhere.example"}, {"Sec-Fetch-Site": "cross-site"}]
)
def test_another_site_s_post_is_neither_kept_nor_shown(client, note, headers):
    client.cookies["csrftoken"] = "x" * 32

    page = note(headers=headers)

    assert (page.status_code, "landlord" in page.text) == (403, False)
    assert (UnsavedForm.objects.count(), Note.objects.count()) == (0, 0)


def test_a_form_that_names_no_login_is_shown_back_but_not_stored(client, manager):
    data = {"text": WORDS, "password": "hunter2", "drawn_for": f"{manager.user.pk}/:1:forged"}

    page = client.post(reverse("run-review"), data, headers={"Origin": "http://testserver"})

    assert (page.status_code, ESCAPED in page.text, "hunter2" in page.text) == (403, True, False)
    assert UnsavedForm.objects.count() == 0


def test_only_the_newest_are_kept_and_only_for_a_week(client, note, clock, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_FOR_ONE_LOGIN", 2)
    expire(client)
    for text in "abcc":
        clock.move_to(timezone.now() + timedelta(minutes=1))
        note(text)
    assert [each.data for each in UnsavedForm.objects.all()] == ["text=b", "text=c"]

    clock.move_to(timezone.now() + timedelta(days=8))
    forget_old_requests()
    assert UnsavedForm.objects.count() == 0


def test_nothing_is_kept_for_a_login_that_was_switched_off(note):
    User.objects.update(is_active=False)

    assert (note().status_code, UnsavedForm.objects.count()) == (302, 0)


@pytest.mark.slow
def test_a_thousand_rows_come_back_in_the_editor(client, administrator):
    address = reverse("new-playbook")
    form = typed(client.get(address)) | {"name": ["Big"], "row": [f"r{n}" for n in range(1000)]}
    for n in range(1000):
        form |= {f"r{n}-key": [f"T{n}"], f"r{n}-name": [f"Task {n}"], f"r{n}-duration": ["2d"]}
    expire(client)

    back = typed(come_back(client, administrator.user, client.post(address, form)))

    del form["csrfmiddlewaretoken"], form["drawn_for"]
    assert {name: back[name] for name in form} == form
    assert not Playbook.objects.filter(name="Big").exists()


@pytest.mark.parametrize(
    ("name", "entries"),
    [
        ("update-sheet", {"row:PERMIT-kind": ["slip"], "row:PERMIT-days": ["4"]}),
        ("record-change", {"kind": ["slip"], "task": ["SIGN"], "days": ["4"]}),
        ("rebaseline", {"reason": [WORDS], "days:SIGN": ["9"]}),
    ],
)
@pytest.mark.slow
def test_a_desk_form_comes_back(client, manager, network, name, entries):
    address = reverse(name, args=[network.reference])
    form = typed(client.get(address)) | entries
    expire(client)

    back = typed(come_back(client, manager.user, client.post(address, form)))

    assert {name: back[name] for name in entries} == entries
    assert (Change.objects.count(), network.baselines.count()) == (0, 1)


def test_an_admin_form_comes_back_unsaved(client, administrator):
    programme = ProgrammeFactory(store="Leeds")
    address = reverse("admin:programmes_programme_change", args=[programme.pk])
    answers = {"store": "York", "review_weekday": 1, "time_zone": "UTC"}
    page = client.get(address)
    hidden = dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', page.text))
    form = hidden | answers
    expire(client)

    page = come_back(client, administrator.user, client.post(address, form))

    programme.refresh_from_db()
    assert ('value="York"' in page.text, programme.store) == (True, "Leeds")
    assert list(page.context["errors"]) == []
    client.post(address, form | tokens(page))
    programme.refresh_from_db()
    assert programme.store == "York"


@pytest.mark.slow
def test_a_password_is_never_kept(client, administrator):
    address = reverse("admin:auth_user_add")
    form = tokens(client.get(address)) | {"username": "newcomer", "usable_password": "true"}
    expire(client)

    sent = client.post(address, form | {"password1": "hunter2", "password2": "hunter2"})

    assert UnsavedForm.objects.get().data == "username=newcomer&usable_password=true"
    assert 'value="newcomer"' in come_back(client, administrator.user, sent).text


@pytest.mark.slow
def test_the_wizard_asks_for_its_file_again_and_never_saves(client, administrator):
    address, plan = reverse("import-plan"), b"ID,Name,Duration\nA,Permit,5d"
    answers = {"purpose": "playbook", "name": "Kiosks"}

    def preview(page):
        file = SimpleUploadedFile("leeds.csv", plan)
        return client.post(address, tokens(page) | answers | {"file": file})

    page = client.get(address)
    expire(client)
    page = come_back(client, administrator.user, preview(page))
    assert 'value="Kiosks"' in page.text
    assert "choose leeds.csv again" in page.text

    page = preview(page)
    expire(client)
    save = tokens(page) | answers | {"token": page.context["token"], "save": ""}
    assert "Permit" in come_back(client, administrator.user, client.post(address, save)).text
    assert not Playbook.objects.filter(name="Kiosks").exists()


def test_any_other_form_is_shown_to_be_copied(client, manager):
    address = reverse("admin:make-api-key")
    form = tokens(client.get(address)) | {"name": WORDS}
    expire(client)

    assert f"name: {ESCAPED}" in come_back(client, manager.user, client.post(address, form)).text


@pytest.mark.slow
def test_a_refusal_with_no_form_left_shows_the_words(client, manager, allowance, note):
    address = reverse("rebaseline", args=[allowance.reference])
    form = typed(client.get(address)) | {"reason": WORDS}

    set_status(programme=allowance, status="cancelled", author=manager)
    assert [ESCAPED in page.text for page in (note(), client.post(address, form))] == [True, True]

    manager.user.groups.clear()
    page = note()
    assert (page.status_code, ESCAPED in page.text) == (404, True)


def test_an_address_that_takes_only_a_form_leads_to_its_page(client, administrator):
    home = reverse("programme", args=[ProgrammeFactory(playbook=PlaybookFactory()).reference])
    leads_to = {
        f"{home}notes/": home,
        f"{home}what-if/apply/": f"{home}what-if/",
        "/admin/logout/": "/admin/",
        "/admin/slackbot/delivery/1/retry/": "/admin/slackbot/delivery/1/",
        "/admin/reviews/aliassuggestion/1/decide/": "/admin/reviews/aliassuggestion/1/",
    }

    assert {address: client.get(address).url for address in leads_to} == leads_to
    events = client.get(reverse("slack-events"))
    assert (events.status_code, "Nothing was done" in events.text) == (405, True)


def test_a_task_with_a_key_like_a_passwords_is_kept():
    tasks = "row:SECRET_SHOPPER-days=4&days:WIFI_PASSWORD=9"

    assert without_secrets(QueryDict(f"{tasks}&password1=hush")) == QueryDict(tasks)
