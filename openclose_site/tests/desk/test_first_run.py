"""The checklist, and the pages that its steps lead to."""

from dataclasses import replace
from datetime import date
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse

from openclose_site.first_run.progress import is_established
from openclose_site.first_run.steps import Facts, checklist_of
from openclose_site.tests.desk.browsing import errors, said, typed
from openclose_site.tests.pages.reading import text_of
from programmes import roles
from programmes.calendars import countries
from programmes.models import Calendar, Person, Playbook
from programmes.tests.factories import PersonFactory, PlaybookFactory, ProgrammeFactory
from reviews.models import Delivery

ALL_DONE = Facts(["England"], 2, (), ["Opening"], 1, 0, True, "Ada Hughes")
PAGES = ["pick-calendar", "import-people", "give-emails", "shipped-playbooks", "test-message"]


def left(client):
    checklist = client.get(reverse("first-run")).context["checklist"]
    return [step.key for step in checklist.steps if not step.is_done]


@pytest.mark.parametrize(
    ("change", "key", "state"),
    [
        ({"calendars": ()}, "calendar", ""),
        ({"reachable": 0}, "people", ""),
        ({"without_email": ["Mo"]}, "people", "Mo has no email, so cannot be told of a slip."),
        ({"playbooks": ()}, "playbook", ""),
        (
            {"started": 0, "drafts": 1},
            "programme",
            "1 draft. A draft sends nothing until it is live.",
        ),
        ({"has_channel": False}, "channel", ""),
        ({"delivered_to": ""}, "test", ""),
    ],
)
def test_each_fact_decides_its_own_step_alone(change, key, state):
    checklist = checklist_of(replace(ALL_DONE, **change))

    assert [(step.key, step.state) for step in checklist.steps if not step.is_done] == [
        (key, state)
    ]


def test_opening_every_page_ticks_nothing(client, administrator):
    assert [client.get(reverse(name)).status_code for name in PAGES] == [200] * 5

    assert left(client) == ["calendar", "people", "playbook", "programme", "channel", "test"]
    assert "EMAIL_URL=smtp+tls://" in text_of(client.get("/"))
    assert "No worker has ever run." in text_of(client.get("/"))


def test_a_manager_is_told_who_can_do_the_rest_and_is_refused_it(client, manager):
    response = client.get("/")

    assert "Pick a calendar An administrator can do this." in text_of(response)
    assert [name for name in PAGES if reverse(name) in response.text] == []
    assert {client.post(reverse(name)).status_code for name in PAGES} == {403}


def test_only_an_administrator_has_the_line_once_there_is_a_programme(client, sign_in):
    ProgrammeFactory()
    sign_in(roles.PROGRAMME_MANAGER)
    assert "Finish setting up" not in client.get("/").text

    sign_in(roles.ADMINISTRATOR)
    assert "Next: Pick a calendar." in text_of(client.get("/"))


def test_only_an_administrator_can_dismiss_the_line(client, sign_in):
    ProgrammeFactory()
    sign_in(roles.PROGRAMME_MANAGER)
    assert client.post(reverse("dismiss-first-run")).status_code == 403
    sign_in(roles.ADMINISTRATOR)
    assert reverse("dismiss-first-run") in client.get("/").text

    portfolio = client.post(reverse("dismiss-first-run"), follow=True)

    assert "Finish setting up" not in portfolio.text
    assert "calendar" in left(client)


def test_it_stays_away_once_it_has_all_been_done(client, administrator, settings):
    Calendar.objects.create(name="Weekdays")
    ProgrammeFactory(playbook=PlaybookFactory())
    for person in Person.objects.filter(email=""):
        Person.objects.filter(pk=person.pk).update(email=f"{person.pk}@example.org")
    Delivery.objects.create(kind="test", person=administrator, medium="email", status="sent")
    settings.EMAIL_HOST = "127.0.0.1"
    assert left(client) == []

    settings.EMAIL_HOST = ""

    assert left(client) == ["channel"]
    assert "Finish setting up" not in client.get("/").text


def test_email_that_is_only_written_to_a_folder_ticks_nothing(
    client, administrator, settings, tmp_path
):
    settings.EMAIL_FILE_PATH = tmp_path
    Delivery.objects.create(kind="test", person=administrator, medium="email", status="sent")

    assert left(client)[-2:] == ["channel", "test"]
    assert "Not sent. It was written to" in text_of(client.get(reverse("test-message")))


def test_an_upgrade_ends_it_only_if_there_are_programmes(client, administrator):
    upgrade = import_module("openclose_site.migrations.0003_first_run").end_it_if_in_use
    upgrade(apps, SimpleNamespace(connection=connection))
    assert not is_established()

    ProgrammeFactory()
    upgrade(apps, SimpleNamespace(connection=connection))

    assert "Finish setting up" not in client.get("/").text


def test_countries_and_regions_have_their_names():
    known = countries()

    assert [known[code].name for code in ("GB", "IM", "CD")] == [
        "United Kingdom",
        "Isle of Man",
        "DR Congo",
    ]
    assert known["GB"].regions()["SCT"] == "Scotland"
    assert known["SA"].weekdays() == [0, 1, 2, 3, 6]


def test_a_country_s_region_is_asked_for_and_its_holidays_count(client, administrator):
    url = reverse("pick-calendar", query={"country": "GB"})
    form = typed(client.get(url))
    assert list(errors(client.post(url, form))) == ["region"]

    form["region"] = "SCT"
    assert "Saint Andrew's Day" in text_of(client.post(url, form | {"preview": ""}))
    assert not Calendar.objects.exists()
    client.post(url, form)
    client.post(url, form)

    calendar = Calendar.objects.get()
    assert calendar.name == "United Kingdom, Scotland"
    assert not calendar.as_work_calendar().is_working(date(2027, 11, 30))


def test_a_calendar_needs_a_known_country_or_none(client, administrator):
    unknown = client.post(reverse("pick-calendar", query={"country": "XX"}), {"country": "GB"})
    assert list(errors(unknown)) == ["country"]

    client.post(reverse("pick-calendar", query={"country": "none"}), {"weekdays": range(6)})

    assert Calendar.objects.values_list("name", "country").get() == ("Monday to Saturday", "")


def test_a_shipped_playbook_is_added_once_with_its_end_and_its_notices(client, administrator):
    for _ in range(2):
        client.post(reverse("shipped-playbooks"), {"kinds": ["closure"]})

    playbook = Playbook.objects.get()
    assert (playbook.kind, playbook.end_key, playbook.revision) == ("closure", "HANDBACK", 1)
    assert playbook.tasks.filter(fixed_length=True).count() == 3


def test_a_new_programme_is_offered_the_only_calendar_and_a_role_s_namesake(client, manager):
    calendar, playbook = Calendar.objects.create(name="England"), PlaybookFactory()
    playbook.tasks.update(role="Design")
    playbook.tasks.filter(pk=playbook.tasks.first().pk).update(role="Mina Patel")
    url = reverse("start-programme", query={"playbook": playbook.pk})

    form = typed(client.get(url))
    assert form["calendar"] == [str(calendar.pk)]
    assert (form["owner:Mina Patel"], form["owner:Design"]) == (["Mina Patel"], [""])

    Calendar.objects.create(name="Scotland")
    assert typed(client.get(url))["calendar"] == [""]


def preview(client, text):
    file = SimpleUploadedFile("team.csv", text.encode())
    return client.post(reverse("import-people"), {"file": file, "preview": ""})


def save(client, previewed):
    return client.post(reverse("import-people"), {"token": previewed.context["token"]})


def test_people_are_previewed_and_then_imported_once(client, administrator):
    PersonFactory(name="Tom Bell", email="")
    shown = preview(client, "Name,Email,Firm\nTom Bell,tom@x.example,\nAna Ruiz,ana@x.example,Acme")
    assert "Ana Ruiz ana@x.example Acme added Tom Bell tom@x.example updated" in text_of(shown)
    assert not Person.objects.filter(email__endswith="x.example").exists()

    twice = [said(save(client, shown)) for _ in range(2)]

    assert twice == ["People from team.csv: 1 added, 1 updated, 0 unchanged."] * 2
    assert Person.objects.filter(email__endswith="x.example").count() == 2


def test_an_import_that_would_differ_from_its_preview_is_shown_again(client, administrator):
    shown = preview(client, "Name,Email\nTom Bell,tom@x.example")
    tom = PersonFactory(name="Tom Bell", email="bell@x.example")

    again = text_of(save(client, shown))

    tom.refresh_from_db()
    assert tom.email == "bell@x.example"
    assert "Not imported yet." in again
    assert "was bell@x.example and is now tom@x.example" in again


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Task,Days\nPaint,3", "needs columns called “Name” and “Email”"),
        ("Name,Email\nAna,ana@x.example\nTom,tom at x", "“tom at x” is not one email address"),
        ("", "The submitted file is empty."),
    ],
)
def test_a_bad_sheet_is_refused_with_its_cause(client, administrator, text, cause):
    assert cause in text_of(preview(client, text))


def test_a_sheet_names_someone_who_was_known_only_by_their_username(client, administrator):
    user = administrator.user
    user.first_name = user.last_name = ""
    user.save()
    Person.objects.filter(user=user).update(name=user.username, email="ada@x.example")

    save(client, preview(client, "Name,Email\nAda King,ada@x.example"))

    assert Person.objects.get(user=user).name == "Ada King"


def test_owners_are_given_their_emails_all_or_none(client, administrator):
    programme = ProgrammeFactory(manager=administrator)
    one, other = PersonFactory(name="Mo", email=""), PersonFactory(name="Jo", email="")
    tasks = programme.baselines.get().tasks
    tasks.update(owner=one)
    tasks.filter(pk=tasks.first().pk).update(owner=other)
    PersonFactory(name="Ana Ruiz", email="ana@x.example")

    def give(*emails):
        names = (f"email-{one.pk}", f"email-{other.pk}")
        return client.post(reverse("give-emails"), dict(zip(names, emails, strict=True)))

    assert "Jo and Mo have no email" in text_of(client.get(reverse("first-run")))
    assert "That is not one email address." in text_of(give("mo@x.example", "jo"))
    assert "That is Ana Ruiz's email." in text_of(give("mo@x.example", "ANA@x.example"))
    assert "so it cannot be Mo's too" in text_of(give("mo@x.example", "mo@x.example"))
    assert Person.objects.filter(pk__in=[one.pk, other.pk], email="").count() == 2

    give("Mo <mo@x.example>", "jo@x.example")

    assert "has been given mo@x.example meanwhile" in text_of(give("late@x.example", ""))
    assert "people" not in left(client)
