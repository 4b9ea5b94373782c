"""Who may see and do what, across every admin and desk page."""

import pytest
from django.contrib import admin
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import Group, Permission, User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from openclose_site.tests.pages.reading import without_tokens
from programmes import roles
from programmes.models import Baseline, Head, Person, Programme
from programmes.tests.factories import (
    CalendarFactory,
    PersonFactory,
    PlaybookFactory,
    ProgrammeFactory,
    UserFactory,
    network_plan,
)
from reviews.actions.aliases import suggest_alias
from reviews.actions.notes import post_facts
from reviews.actions.weekly import review_programme
from reviews.models import (
    AliasSuggestion,
    CarriedState,
    Change,
    Escalation,
    ModelCall,
    Note,
    Question,
    Reading,
    ReviewRun,
    RunEntry,
    Source,
)
from reviews.rules import Fact, Kind
from reviews.tests.recording import record

HISTORY = [Baseline, CarriedState, Change, Escalation, Note, Question, Reading, ReviewRun, RunEntry]
OURS = [
    model for model in admin.site._registry if model._meta.app_label in ("programmes", "reviews")
]


def busy_programme(**details):
    """One with a row in every table."""
    playbook = PlaybookFactory()
    AliasSuggestion.objects.create(playbook=playbook, task="SIGN", words="fascia")
    programme = ProgrammeFactory(
        plan=network_plan(), playbook=playbook, calendar=CalendarFactory(), **details
    )
    today, writer = programme.today(), PersonFactory(user=UserFactory(role=roles.VIEWER))
    record(programme, "slip", "PERMIT", 3, author=writer)
    facts = [Fact(Kind.SLIP, today, "PERMIT", 3), Fact(Kind.COMPLETE, today)]
    post_facts(
        programme=programme, facts=facts, text=programme.store, author=writer, source=Source.SLACK
    )
    review_programme(programme=programme)
    return programme


def page(model, view, *args, **query):
    name = f"admin:{model._meta.app_label}_{model._meta.model_name}_{view}"
    return reverse(name, args=args, query=query)


def action_urls(programme):
    reference, note = programme.reference, programme.notes.get()
    named = ("record-change", "rebaseline", "put-on-schedule", "review-programme")
    return [
        *(reverse(name, args=[reference]) for name in named),
        reverse("set-status", args=[reference, "cancelled"]),
        reverse("decide-proposal", args=[note.changes.get().pk]),
        reverse("void-change", args=[programme.changes.get(note=None).pk]),
        reverse("answer-question", args=[note.questions.get().pk]),
        reverse("retry-note", args=[note.pk]),
    ]


@pytest.fixture
def secret():
    return busy_programme(
        reference="HUSH-1", store="Hush Lane", region="Hushire", confidential=True
    )


def test_the_admin_shows_no_trace_of_a_confidential_programme(client, manager, secret):
    user = manager.user
    user.groups.set(Group.objects.exclude(name=roles.ADMINISTRATOR))
    LogEntry.objects.log_actions(user.pk, [secret], CHANGE)
    lookup = {"app_label": "reviews", "model_name": "note", "field_name": "programme"}
    urls = [reverse("admin:index"), reverse("admin:autocomplete", query=lookup)]
    for model in OURS:
        urls += [page(model, "changelist"), page(model, "add")]
        if row := model.objects.last():
            views = ("change",) if model in HISTORY else ("change", "history", "delete")
            urls += [page(model, view, row.pk) for view in views]

    for_administrators = page(Head, "changelist"), page(ModelCall, "changelist")

    for url in urls:
        response = client.get(url, follow=True)
        may_be_refused = url.endswith(("/add/", "/delete/")) or url in for_administrators
        assert response.status_code in ((200, 403) if may_be_refused else (200,)), url
        assert "hush" not in without_tokens(response).lower(), url
    for model in (Programme, *HISTORY):
        assert client.get(page(model, "changelist")).context["cl"].result_count == 0


def test_a_suggested_alias_never_names_a_confidential_store(secret):
    assert suggest_alias(programme=secret, task="SIGN", words="Hush's totem") is None
    assert suggest_alias(programme=secret, task="SIGN", words="totem").words == "totem"


@pytest.mark.slow
def test_a_member_sees_each_record_and_no_one_can_alter_one(client, sign_in, secret):
    secret.members.add(sign_in(roles.VIEWER))
    for model in HISTORY:
        assert client.get(page(model, "change", model.objects.last().pk)).status_code == 200

    client.force_login(UserFactory(is_superuser=True))
    for model in HISTORY:
        assert client.post(page(model, "change", model.objects.last().pk)).status_code == 403
    for model in (Programme, *HISTORY):
        url = page(model, "delete", model.objects.last().pk)
        assert client.post(url, {"post": "yes"}).status_code == 403


@pytest.mark.parametrize("lookup", ["programmes", "managed_programmes__isnull", "notes__id__gt"])
def test_people_cannot_be_listed_by_what_they_belong_to(client, manager, lookup):
    assert client.get(page(Person, "changelist", **{lookup: 1})).status_code == 400


def test_a_runs_totals_leave_out_confidential_programmes(client, manager, secret):
    busy_programme()
    run = client.get(page(ReviewRun, "changelist")).context["cl"].result_list[0]
    assert run.read_count == 1


def test_actions_are_for_the_programmes_own_manager(client, manager, secret):
    cases = [(secret, 404), (busy_programme(), 403)]
    for programme, status in cases:
        for url in action_urls(programme):
            assert (client.get(url).status_code, client.post(url).status_code) == (status, status)
    for url in action_urls(busy_programme(manager=manager, confidential=True)):
        assert client.get(url).status_code == 200, url


def test_a_stranger_is_sent_to_the_login(client, secret):
    others = [reverse(name) for name in ("start-programme", "run-review", "new-playbook")]
    for url in [*action_urls(secret), *others, reverse("hand-over", args=[1])]:
        assert client.post(url).url.startswith(reverse("admin:login"))


def test_a_viewer_starts_nothing(client, sign_in):
    me = sign_in(roles.VIEWER)
    urls = [reverse(name) for name in ("start-programme", "run-review", "new-playbook")]
    urls += [reverse("hand-over", args=[me.pk])]
    urls += [reverse("admin:reviews_aliassuggestion_decide", args=[1])]
    assert {client.post(url).status_code for url in urls} == {403}


def test_a_manager_edits_details_of_their_own_programmes_only(client, manager, allowance):
    other = ProgrammeFactory()
    data = {"store": "Renamed", "review_weekday": 2, "time_zone": "Europe/London"}
    data |= {"manager": other.manager_id, "status": "complete"}
    for inline in ("baselines", "status_changes"):
        data |= {f"{inline}-TOTAL_FORMS": 0, f"{inline}-INITIAL_FORMS": 0}

    assert client.post(page(Programme, "change", other.pk), data).status_code == 403
    client.post(page(Programme, "change", allowance.pk), data)

    allowance.refresh_from_db()
    assert (allowance.store, allowance.manager, allowance.status) == ("Renamed", manager, "live")


def test_a_manager_adds_notes_to_their_own_programmes_only(client, manager, allowance):
    for programme in (allowance, ProgrammeFactory()):
        client.post(page(Note, "add"), {"programme": programme.pk, "text": "Meter 2 days late"})

    note = Note.objects.get()
    assert (note.programme, note.author, note.status) == (allowance, manager, "unread")


def test_a_manager_cannot_take_on_another_persons_identity(client, manager, secret):
    wider = Permission.objects.filter(codename__in=["change_person", "change_user", "view_user"])
    manager.user.user_permissions.add(*wider)
    theirs = {"user": UserFactory().pk, "slack_id": "U1", "deputy": manager.pk, "email": "a@b.com"}

    client.post(page(Person, "add"), theirs | {"name": "Alias"})
    client.post(page(Person, "change", secret.manager_id), theirs | {"name": "Boss", "email": ""})

    added, boss = Person.objects.get(name="Alias"), Person.objects.get(name="Boss")
    assert (added.user, added.slack_id) == (None, "")
    assert (boss.user, boss.slack_id, boss.deputy, boss.email) == (
        None,
        "",
        None,
        secret.manager.email,
    )
    assert client.get(page(User, "change", manager.user_id)).status_code == 403


def test_logins_and_the_queue_are_for_administrators(client, sign_in):
    models = [
        model for model in admin.site._registry if model._meta.app_label in ("auth", "django_q")
    ]
    for role, status in ((roles.PROGRAMME_MANAGER, 403), (roles.ADMINISTRATOR, 200)):
        sign_in(role)
        assert {client.get(page(model, "changelist")).status_code for model in models} == {status}


def test_a_new_login_can_sign_in_as_the_person_chosen(client, administrator):
    person, password = PersonFactory(), "correct horse battery"
    data = {"username": "tom", "password1": password, "password2": password, "known_as": person.pk}

    client.post(page(User, "add"), data | {"groups": Group.objects.get(name=roles.VIEWER).pk})

    user = User.objects.get(username="tom")
    assert (user.is_staff, user.person, user.groups.get().name) == (True, person, roles.VIEWER)
    assert client.get(page(User, "change", user.pk)).status_code == 200


@pytest.mark.slow
def test_no_list_makes_more_queries_for_more_rows(client, administrator):
    def queries():
        counts = {}
        for model in (*OURS, User):
            with CaptureQueriesContext(connection) as made:
                assert client.get(page(model, "changelist")).status_code == 200
            counts[model] = len(made)
        return counts

    busy_programme()
    with_one = queries()
    busy_programme()
    busy_programme()

    assert queries() == with_one


def test_an_empty_list_says_where_its_rows_come_from_unless_it_is_filtered(client, administrator):
    url = reverse("admin:reviews_modelcall_changelist")

    assert "If a language model is set up" in client.get(url).text
    assert "No model calls match." in client.get(url, {"q": "permit"}).text
