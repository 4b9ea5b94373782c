"""Adding and inviting a login, and keeping it with its person."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, User
from django.core import mail
from django.test import Client
from django.urls import reverse

from openclose_site.tests.signin.company import said, signed_in_as
from openclose_site.tests.signin.test_passwords import forget, link_in, use
from programmes import roles
from programmes.access import Action, can
from programmes.models import Head, Person
from programmes.people import person_for_user
from programmes.refusals import Refused
from programmes.tests.factories import PersonFactory, ProgrammeFactory, UserFactory
from reviews.actions.handover import merge_twin

MAYA = "maya@retailer.example"
PASSWORD = {"password1": "tall green ladder", "password2": "tall green ladder"}

pytestmark = pytest.mark.usefixtures("clock", "administrator")


@pytest.fixture
def add(client, settings, django_capture_on_commit_callbacks):
    settings.EMAIL_HOST = settings.EMAIL_HOST or "mail.example"
    settings.SITE_URL = "https://openclose.example"

    def add(**fields):
        fields["groups"] = Group.objects.get(name=roles.PROGRAMME_MANAGER).pk
        with django_capture_on_commit_callbacks(execute=True):
            return client.post(reverse("admin:auth_user_add"), fields)

    return add


@pytest.fixture
def maya():
    """Named by an imported plan, so with no email."""
    person = PersonFactory(name="Maya Lindgrén", email="")
    ProgrammeFactory(manager=person)
    return person


def errors(response):
    return response.context["adminform"].form.errors


def manages(login):
    return can(
        login, Action.CHANGE, Person.objects.get(name="Maya Lindgrén").managed_programmes.get()
    )


def test_an_invitation_leads_to_their_own_programmes(add, maya):
    add(known_as=maya.pk, email=MAYA, invite="on")

    [letter] = mail.outbox
    assert (letter.to, letter.subject) == ([MAYA], "You are invited to Openclose")
    assert signed_in_as(use(link_in(letter)).client) == "maya"
    login = User.objects.get(username="maya")
    assert (login.get_full_name(), login.person.email) == ("Maya Lindgrén", MAYA)
    assert manages(login)


def test_a_lapsed_invitation_is_renewed_by_either_side(add, client, clock):
    add(email=MAYA, invite="on")
    clock.shift(timedelta(days=4))

    forget(MAYA)
    client.post(reverse("invite", args=[User.objects.get(email=MAYA).pk]))

    lapsed, reset, again = mail.outbox
    assert [signed_in_as(use(link_in(each)).client) for each in (lapsed, again)] == ["", "maya"]
    assert "/password/" in link_in(reset)


@pytest.mark.parametrize("passwords", [True, False])
def test_an_invitation_to_single_sign_on_sets_no_password(
    add, company, settings, client, passwords
):
    company.uses("okta")
    settings.PASSWORDS = passwords
    client.force_login(User.objects.get(), "openclose_site.backends.PasswordlessBackend")

    add(email=MAYA, invite="on", **({"usable_password": "false"} if passwords else {}))

    assert f"Sign in with Okta, as {MAYA}" in mail.outbox[0].body
    assert not User.objects.get(email=MAYA).has_usable_password()
    assert signed_in_as(company.sign_in("maya", email=MAYA).client) == "maya"


def test_an_invitation_that_does_not_go_is_reported(smtp, add, client, settings):
    add(email=MAYA, invite="on")
    settings.EMAIL_USE_TLS = True  # Which this server does not offer.

    refused = client.post(reverse("invite", args=[User.objects.get(email=MAYA).pk]))

    assert "The email did not go: the mail server does not offer" in refused.text


@pytest.mark.parametrize(
    "typed",
    [
        {"username": "ml", "first_name": "maya", "last_name": "Lindgren"},
        {"username": "lindgren.maya"},
        {"email": "Maya_Lindgren@retailer.example"},
    ],
)
def test_someone_on_file_is_offered_and_saving_again_accepts(add, maya, typed):
    offered = add(**typed, **PASSWORD)

    assert errors(offered)["known_as"][0].startswith("On file with no login: Maya Lindgrén.")
    assert f'<option value="{maya.pk}" selected>' in offered.text
    add(**typed, **PASSWORD, known_as=maya.pk)
    assert manages(User.objects.latest("pk"))


def test_a_namesake_is_added_only_on_purpose(add, maya):
    typed = {"username": "maya.lindgren", "is_newcomer": "on", **PASSWORD}
    assert list(errors(add(**typed, known_as=maya.pk))) == ["known_as"]

    add(**typed)

    assert not manages(User.objects.get(username="maya.lindgren"))


def test_an_email_on_file_is_its_persons_and_no_one_elses(add, maya):
    ben = PersonFactory(name="Ben Okoro", email="ben@retailer.example")
    PersonFactory(name="Lee Gone", email="lee@retailer.example", is_active=False)

    assert errors(add(known_as=maya.pk, email=ben.email, **PASSWORD)) == {
        "email": ["This is the email of Ben Okoro, not of Maya Lindgrén."]
    }
    assert errors(add(email="LEE@retailer.example", **PASSWORD)) == {
        "email": ["Lee Gone has left. If they are back, first tick “Still here” under People."]
    }
    add(email=ben.email.upper(), **PASSWORD)
    assert Person.objects.get(user__username="ben") == ben
    assert errors(add(username="again", email=ben.email, **PASSWORD)) == {
        "email": ["The login “ben” already has this email."]
    }


def test_a_login_needs_some_way_in(add):
    assert errors(add(username="ben", invite="on")) == {
        "email": ["An email is needed to invite them."]
    }
    assert list(errors(add(username="ben"))) == ["password1", "password2"]
    assert list(errors(add(**PASSWORD))) == ["username"]


def test_a_leavers_login_is_revived_only_once_they_are_back(client):
    lee = PersonFactory(name="Lee Gone", user=UserFactory(username="lee"))
    (left_open := Client()).force_login(lee.user)
    client.post(reverse("hand-over", args=[lee.pk]))
    login_page = reverse("admin:auth_user_change", args=[lee.user_id])
    person_page = reverse("admin:programmes_person_change", args=[lee.pk])
    revived = {"username": "lee", "is_active": "on", "is_staff": "on"}

    client.post(person_page, {"name": lee.name, "user": ""})
    refused = client.post(login_page, revived)

    assert errors(refused) == {
        "is_active": ["Lee Gone has left. If they are back, first tick “Still here” under People."]
    }
    client.post(person_page, {"name": lee.name, "is_active": "on"})
    client.post(login_page, revived)
    assert (User.objects.get(person=lee).is_active, signed_in_as(left_open)) == (True, "")


def test_a_twin_is_pointed_out_and_merged_with_all_that_it_holds(client, maya):
    login = UserFactory(username="maya.lindgren", email=MAYA, role=roles.PROGRAMME_MANAGER)
    twin = person_for_user(login)
    own, secret = (
        ProgrammeFactory(manager=twin),
        ProgrammeFactory(confidential=True, members=[twin]),
    )
    Head.objects.create(person=twin)
    [item] = [i for i in client.get("/").context["attention"].items if i.title == "On file twice?"]
    assert client.get(item.button.url).context["form"].initial == {"into": maya}

    merged = client.post(item.button.url, {"into": maya.pk})

    assert said(merged) == ["The login “maya.lindgren” now belongs to Maya Lindgrén."]
    maya.refresh_from_db()
    assert (maya.user, maya.user.is_active, maya.email) == (login, True, MAYA)
    assert (own in maya.managed_programmes.all(), secret in maya.programmes.all()) == (True, True)
    assert Head.objects.get().person == maya
    assert not Person.objects.get(pk=twin.pk).is_active
    assert "On file twice?" not in client.get("/").text


@pytest.mark.parametrize(
    ("username", "email", "remedies"),
    [
        ("maya.lindgren", "", ["give the login an email."]),
        ("ml", MAYA.upper(), ["change the login's email."]),
        ("maya.lindgren", "another.maya@retailer.example", []),
    ],
)
def test_the_twin_of_someone_with_an_email_is_pointed_out(client, maya, username, email, remedies):
    Person.objects.filter(pk=maya.pk).update(email=MAYA)
    PersonFactory(name="Spare", email="", user=UserFactory(username=username, email=email))

    items = [i for i in client.get("/").context["attention"].items if i.title == "On file twice?"]

    assert [item.text.partition("If it is not, ")[2] for item in items] == remedies


def test_a_merge_does_not_take_away_a_login_that_was_given_meanwhile(administrator, maya):
    first, second = (PersonFactory(user=UserFactory()) for _ in range(2))
    login, as_first_loaded = first.user, Person.objects.get(pk=maya.pk)
    merge_twin(twin=first, into=maya, author=administrator)

    with pytest.raises(Refused, match="into someone who has none"):
        merge_twin(twin=second, into=as_first_loaded, author=administrator)

    assert Person.objects.get(pk=maya.pk).user == login


def test_an_administrator_can_merge_their_own_record(client, administrator, maya):
    client.post(reverse("merge-person", args=[administrator.pk]), {"into": maya.pk})

    assert Person.objects.get(user=administrator.user) == maya
    assert client.get("/").status_code == 200


def test_only_an_administrator_hears_of_a_newcomer_or_acts_on_a_login(client, company, maya):
    company.uses("google")
    company.sign_in()
    waiting = "(ana.silva@retailer.example) has signed in, and sees nothing."
    assert waiting in client.get("/").text

    manager = PersonFactory(user=UserFactory(role=roles.PROGRAMME_MANAGER))
    client.force_login(manager.user)

    assert "sees nothing" not in client.get("/").text
    pages = [reverse("merge-person", args=[manager.pk]), reverse("invite", args=[manager.user_id])]
    assert [client.post(page, {"into": maya.pk}).status_code for page in pages] == [403, 403]
