import re
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from openpyxl import load_workbook

from programmes import roles
from programmes.actions.playbooks import save_playbook
from programmes.models import Playbook, Programme
from programmes.plans import playbook_plan
from programmes.scheduling.amend import amended
from programmes.scheduling.amendments import SetDuration, SetFloat
from programmes.tests.factories import PersonFactory, PlaybookFactory, ProgrammeFactory, UserFactory
from reviews.actions.changes import record_changes
from reviews.importing.day_one import day_one_template
from reviews.models import Change
from reviews.queries.snapshots import snapshot_of
from reviews.rules import Fact, Kind

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]

INLINES = ("baselines", "status_changes")
PLAN = b"ID,Name,Duration,Predecessors,Cost\nA,<b>Permit</b>,5d,,9\nB,Open,1d,A,9"


@pytest.fixture
def sign_in(client):
    def as_role(role):
        user = UserFactory(role=role)
        client.force_login(user)
        return user

    return as_role


def preview(client, content=PLAN, **answers):
    upload = {"file": SimpleUploadedFile("leeds.csv", content), "purpose": "playbook"}
    return client.post(reverse("import-plan"), upload | answers)


def save(client, page, **answers):
    pressed = {"save": "", "token": page.context["token"]}
    return client.post(reverse("import-plan"), pressed | answers)


def test_the_preview_that_back_brings_says_that_the_file_was_imported(client, sign_in):
    sign_in(roles.PLAYBOOK_EDITOR)
    saved = save(client, preview(client, end="B"))

    pages = [preview(client, end=end) for end in "BA"]

    assert ["You have already imported this file" in page.text for page in pages] == [True, False]
    assert [bool(re.search(r">\s*Save\s*</button>", page.text)) for page in pages] == [False, True]
    assert re.search(rf'<a href="{saved.url}"[^>]*>\s*Open what was imported', pages[0].text)


def test_nothing_is_saved_until_the_preview_is(client, sign_in):
    sign_in(roles.PLAYBOOK_EDITOR)

    page = preview(client, end="B")

    assert "Ignored: The column “Cost”." in page.text
    assert "Each of A, B has no role." in page.text
    assert "&lt;b&gt;Permit" in page.text
    assert not re.search(r"<[^<>]* required", page.text), "hidden, it would stop the browser"
    assert not Playbook.objects.exists()
    assert save(client, page).url == reverse("edit-playbook", args=[Playbook.objects.get().pk])
    assert list(Playbook.objects.values_list("name", "end_key")) == [("leeds", "B")]


@pytest.mark.parametrize(("unticked", "told"), [(False, ["A"]), (True, [])])
def test_an_imported_programmes_slip_is_told_that_day(client, sign_in, unticked, told):
    sign_in(roles.ADMINISTRATOR)
    page = preview(client, purpose="programme", manager="Mo Khan", start_date="2027-03-01")
    save(client, page, save="live")
    programme = Programme.objects.get()
    if unticked:
        fields = {"store": "Leeds", "review_weekday": 0, "time_zone": "UTC"}
        fields |= {f"{rows}-{n}_FORMS": 0 for rows in INLINES for n in ("TOTAL", "INITIAL")}
        client.post(reverse("admin:programmes_programme_change", args=[programme.pk]), fields)

    slip = Fact(Kind.SLIP, programme.today(), "A", 2)
    record_changes(programme=programme, facts=[slip], author=None, source="web")

    assert [each.task for each in programme.escalations.all()] == told


def test_a_status_date_holds_from_the_preview_to_the_save(client, sign_in):
    sign_in(roles.PROGRAMME_MANAGER)
    dates = {"start_date": "2027-02-15", "status_date": "2027-02-22"}

    save(client, preview(client, purpose="programme", manager="Mo Khan", **dates))

    assert str(snapshot_of(Programme.objects.get()).outcome.forecast_date) == "2027-03-01"


def test_saving_twice_makes_one_programme(client, sign_in):
    sign_in(roles.PROGRAMME_MANAGER)
    page = preview(client, purpose="programme", manager="Mo Khan", target_date="2027-06-01")

    first, again = save(client, page), save(client, page)

    assert first.url == reverse("programme", args=[Programme.objects.get().reference])
    assert "saved already" in again.text
    assert list(Programme.objects.values_list("store", "status")) == [("leeds", "draft")]


def test_answers_can_be_changed_without_choosing_the_file_again(client, sign_in):
    sign_in(roles.PLAYBOOK_EDITOR)
    first = preview(client, end="Z")
    assert first.context["problems"] == ["The end, “Z”, is not a task in this plan."]

    answers = {"token": first.context["token"], "purpose": "playbook", "name": "Small"}
    save(client, client.post(reverse("import-plan"), answers))

    assert Playbook.objects.get().name == "Small"


def test_a_day_one_workbook_shows_plain_verdicts_and_leads_to_its_drafts(client, sign_in, clock):
    sign_in(roles.ADMINISTRATOR)
    playbook, running = PlaybookFactory(), ProgrammeFactory()
    book, content = load_workbook(BytesIO(day_one_template())), BytesIO()
    for row, store in enumerate(("Leeds", "York"), start=2):
        cells = {"B": store, "C": playbook.name, "D": "2027-09-01", "F": running.manager.email}
        for column, value in cells.items():
            book["Programmes"][f"{column}{row}"] = value
    book.save(content)

    page = preview(client, content.getvalue(), purpose="day-one")
    drafts = client.get(save(client, page).url).context["cl"].result_list

    assert page.text.count("On track") == 2
    assert sorted(each.store for each in drafts) == ["Leeds", "York"]


def test_a_preview_is_its_uploaders_alone(client, sign_in):
    sign_in(roles.PLAYBOOK_EDITOR)
    page = preview(client)
    sign_in(roles.PLAYBOOK_EDITOR)

    refused = save(client, page)

    assert "its preview has expired" in refused.context["form"].errors["file"][0]
    assert not Playbook.objects.exists()


def test_each_role_imports_only_what_it_may(client, sign_in):
    sign_in(roles.VIEWER)
    assert client.get(reverse("import-plan")).status_code == 403
    sign_in(roles.PROGRAMME_MANAGER)
    assert list(preview(client).context["form"].errors) == ["purpose"]


@pytest.mark.slow
def test_only_its_manager_brings_a_newer_copy(client, sign_in):
    manager = PersonFactory(user=sign_in(roles.PROGRAMME_MANAGER))
    mine, theirs = ProgrammeFactory(manager=manager), ProgrammeFactory()
    url = reverse("export-programme", args=[mine.reference, "csv"])
    newer = client.get(url).content.replace(b"Luis Ferreira", b"Al Bee")

    refused = preview(client, newer, purpose="copy", programme=theirs.reference)
    save(client, preview(client, newer, purpose="copy", programme=mine.reference))

    assert list(refused.context["form"].errors) == ["programme"]
    assert snapshot_of(mine).current_plan.task("SIGN").owner == "Al Bee"
    assert Change.objects.get().author == manager


def test_a_confidential_programme_is_exported_only_to_members(client, sign_in):
    member = PersonFactory(user=sign_in(roles.VIEWER))
    joined = ProgrammeFactory(confidential=True, members=[member], reference="A.1")
    hidden = ProgrammeFactory(confidential=True)

    def status(programme):
        url = reverse("export-programme", args=[programme.reference, "xlsx"])
        return client.get(url).status_code

    assert (status(joined), status(hidden)) == (200, 404)


def test_downloads_need_a_login_and_a_known_format(client, sign_in):
    pk = PlaybookFactory(name="Small format").pk
    urls = [reverse("export-playbook", args=[pk, "csv"]), reverse("day-one-template")]
    assert [client.get(url).status_code for url in urls] == [302, 302]

    sign_in(roles.VIEWER)

    assert [client.get(url)["Content-Disposition"] for url in urls] == [
        'attachment; filename="small-format.csv"',
        'attachment; filename="day-one.xlsx"',
    ]
    assert client.get(reverse("export-playbook", args=[pk, "pdf"])).status_code == 404


def test_a_colleagues_edit_to_a_playbook_holds_the_save(client, sign_in):
    sign_in(roles.PLAYBOOK_EDITOR)
    save(client, preview(client))
    page = preview(client, PLAN.replace(b"1d", b"2d"))
    playbook = Playbook.objects.get()
    theirs = amended(playbook_plan(playbook), [SetDuration("A", 9)])
    save_playbook(playbook=playbook, plan=theirs, author=PersonFactory(name="Dana"))

    held = save(client, page)

    assert "Dana changed this playbook after your preview." in held.text
    assert "Permit&lt;/b&gt;: duration from 9 days to 5 days" in held.text
    assert playbook_plan(Playbook.objects.get()) == theirs
    save(client, held)
    assert [each.duration_days for each in playbook_plan(Playbook.objects.get()).tasks] == [5, 2]


@pytest.mark.slow
def test_a_colleagues_edit_to_a_programme_holds_the_save(client, sign_in):
    sign_in(roles.ADMINISTRATOR)
    programme = ProgrammeFactory()
    newer = client.get(reverse("export-programme", args=[programme.reference, "csv"])).content
    page = preview(client, newer, purpose="copy", programme=programme.reference)
    edit = Fact(Kind.PLAN_AMENDED, programme.today(), amendment=SetFloat("SIGN", 3))
    record_changes(
        programme=programme, facts=[edit], author=PersonFactory(name="Dana"), source="web"
    )

    held = save(client, page)

    assert "Dana changed this programme after your preview." in held.text
    assert "Signage install: float from 3 days to 21 days" in held.text
    assert Change.objects.count() == 1


def test_an_answer_changed_after_the_preview_is_never_dropped(client, sign_in):
    sign_in(roles.ADMINISTRATOR)
    page = preview(client, purpose="programme", manager="Mo Khan", target_date="2027-06-01")

    held = save(client, page, target_date="2027-07-01")
    assert "You changed an answer after the preview." in held.text
    assert not Programme.objects.exists()
    first, again = (save(client, held, store="Leeds North") for _ in range(2))

    programme = Programme.objects.get()
    assert first.url == again.url
    assert programme.store == "Leeds North"
    assert str(snapshot_of(programme).outcome.target_date) == "2027-07-01"


def test_chosen_columns_outlast_a_corrected_file_but_not_another(client, sign_in):
    sign_in(roles.PLAYBOOK_EDITOR)
    refused = preview(client, b"Wotsit,Stretch\nPermit,ages")
    chosen = {"token": refused.context["token"], "column-0": "name", "column-1": "duration"}

    corrected = preview(client, b"Wotsit,Stretch\nPermit,5", **chosen)
    another = preview(client, **chosen)

    assert corrected.context["report"].results[0].plan.tasks[0].duration_days == 5
    assert another.context["report"].columns.chosen == {}
