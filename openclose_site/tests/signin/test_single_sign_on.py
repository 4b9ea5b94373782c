import socket
from dataclasses import replace
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import User
from django.urls import reverse

from openclose_site.tests.signin.company import ANA, TENANT, new_browser, said, signed_in_as
from programmes import roles
from programmes.actions.people import import_people
from programmes.formats.people import ListedPerson
from programmes.models import Person
from programmes.tests.factories import PersonFactory, ProgrammeFactory, UserFactory

ASK = "Ask an Openclose administrator."
EVERY = ["entra", "google", "okta", "slack"]


def refusal(response):
    assert (urlsplit(response.url).path, signed_in_as(response.client)) == ("/admin/login/", "")
    [cause] = said(response)
    return cause


@pytest.mark.parametrize("provider", EVERY)
def test_a_newcomer_gets_a_login_with_no_role_and_no_password(company, provider):
    company.uses(provider)
    ProgrammeFactory(store="Leeds Trinity")

    arrived = company.sign_in()

    ana = User.objects.get()
    assert (arrived.url, signed_in_as(arrived.client)) == ("/", "ana.silva")
    assert (ana.person.name, ana.person.email) == ("Ana Silva", ANA)
    assert (ana.get_all_permissions(), ana.has_usable_password()) == (set(), False)
    page = arrived.client.get("/").text
    assert ("You have no role yet" in page, "Leeds Trinity" in page) == (True, False)


@pytest.mark.parametrize(
    ("provider", "claims", "cause"),
    [
        ("entra", {"tid": "9188040d-6c67-4c5b-b112-36a304b66dad"}, "not one of this company's."),
        ("entra", {"tid": None}, "not one of this company's."),
        ("entra", {"idp": "https://sts.windows.net/another/"}, "not one of this company's."),
        ("entra", {"acct": 1}, "not one of this company's."),
        ("entra", {"xms_edov": None, "email_verified": True}, "the “xms_edov” claim."),
        ("entra", {"xms_edov": False}, "the “xms_edov” claim."),
        ("entra", {"email": None, "preferred_username": ANA}, "no email for that account. Ask"),
        ("google", {"hd": None}, "not one of this company's."),
        ("google", {"hd": "rival.example"}, "not one of this company's."),
        ("google", {"email_verified": False}, "the “email_verified” claim."),
        ("okta", {"email": "ana@notretailer.example"}, "not one of this company's addresses."),
        ("okta", {"email": "ana@retailer.example.org"}, "not one of this company's addresses."),
        ("okta", {"email": "ana.ſilva@retailer.example"}, "no email for that account. Ask"),
        ("okta", {"email_verified": "false"}, "the “email_verified” claim."),
        ("slack", {"https://slack.com/team_id": "T0RIVAL"}, "not one of this company's."),
        ("slack", {"email_verified": None}, "the “email_verified” claim."),
    ],
)
def test_an_outsider_or_an_unverified_email_gets_nobodys_login(company, provider, claims, cause):
    company.uses(provider)
    UserFactory(email=ANA, role=roles.ADMINISTRATOR)

    assert cause in refusal(company.sign_in(**claims))
    assert [model.objects.count() for model in (User, Person, SocialAccount)] == [1, 0, 0]


def test_the_tenants_own_identity_provider_is_no_guest(company):
    company.uses("entra")

    arrived = company.sign_in(idp=f"https://sts.windows.net/{TENANT}/", acct=0)

    assert signed_in_as(arrived.client) == "ana.silva"


def test_membership_is_checked_every_time(company):
    company.uses("google")
    company.sign_in()

    assert refusal(company.sign_in(hd=None)) == "That Google account is not one of this company's."


def test_the_default_role_goes_to_a_new_login_once(company):
    company.uses("google", DEFAULT_ROLE="Programme Manager")
    ben = UserFactory(email="ben@retailer.example")

    company.sign_in("ben", email=ben.email)
    company.sign_in()

    ana = User.objects.get(email=ANA)
    assert ([str(g) for g in ana.groups.all()], ben.groups.count()) == (["Programme manager"], 0)
    ana.groups.clear()
    assert signed_in_as(company.sign_in().client) == "ana.silva"
    assert ana.groups.count() == 0


@pytest.mark.parametrize("where", ["login", "person"])
def test_an_existing_login_is_found_by_email_and_keeps_its_password(company, where):
    company.uses("entra")
    email = {where: ANA.upper()}
    ana = UserFactory(username="asilva", email=email.get("login", ""), role=roles.VIEWER)
    ana.set_password("right")
    ana.save()
    PersonFactory(user=ana, email=email.get("person", ""))

    arrived = company.sign_in(next_url="/board-pack/")

    assert (arrived.url, signed_in_as(arrived.client)) == ("/board-pack/", "asilva")
    assert User.objects.get().check_password("right")


def test_someone_on_file_is_matched_by_email_and_never_by_name(company):
    company.uses("slack")
    ana, maya = PersonFactory(email=ANA), PersonFactory(name="Maya Lindgren", email="")

    company.sign_in()
    company.sign_in("mal", email="mal@retailer.example", name="Maya Lindgren")

    assert Person.objects.get(user__email=ANA) == ana
    assert Person.objects.get(user__username="mal").name == "Maya Lindgren (login mal)"
    assert Person.objects.get(name="Maya Lindgren", user=None) == maya


def test_a_namesake_with_another_email_is_pointed_out_for_a_fortnight(
    company, client, administrator, clock
):
    def twins():
        client.force_login(administrator.user)
        items = client.get("/").context["attention"].items
        return [item for item in items if item.title == "On file twice?"]

    company.uses("slack")
    maya = PersonFactory(name="Maya Lindgren", email="maya.lindgren@retailer.example")
    ProgrammeFactory(manager=maya)
    company.sign_in("mal", email="mal@retailer.example", name="Maya Lindgren")
    [item] = twins()
    assert item.text.endswith("do nothing: this goes once the login is 14 days old.")

    clock.shift(timedelta(days=15))
    assert twins() == []

    client.post(item.button.url, {"into": maya.pk})
    again = company.sign_in("mal", email="mal@retailer.example", name="Maya Lindgren")
    assert signed_in_as(again.client) == Person.objects.get(pk=maya.pk).user.username


def test_a_changed_email_keeps_its_login(company):
    company.uses("okta")
    company.sign_in()

    assert signed_in_as(company.sign_in(email="ana.reid@retailer.example").client) == "ana.silva"


def test_an_address_that_has_passed_to_another_account_needs_an_administrator(
    company, client, administrator
):
    company.uses("google")
    company.sign_in()

    refused = company.sign_in("successor")

    assert refusal(refused) == f"The login for {ANA} belongs to another Google account. {ASK}"
    account = SocialAccount.objects.get()
    rows = {"TOTAL_FORMS": 1, "INITIAL_FORMS": 1, "0-id": account.pk, "0-DELETE": "on"}
    fields = {"username": "ana.silva", "email": ANA, "is_active": "on", "is_staff": "on"}
    fields |= {f"socialaccount_set-{name}": value for name, value in rows.items()}
    client.post(reverse("admin:auth_user_change", args=[account.user_id]), fields)
    assert signed_in_as(company.sign_in("successor").client) == "ana.silva"


@pytest.mark.parametrize("stale", ["person", "login"])
def test_an_email_that_the_records_give_to_two_people_opens_no_login(company, stale):
    company.uses("google")
    old = "a.silva@retailer.example"
    login = UserFactory(email=ANA if stale == "login" else old, role=roles.ADMINISTRATOR)
    PersonFactory(name="Ana Silva", email=old, user=login)
    name = "Ana Silva" if stale == "person" else "Ana R Silva"
    import_people(listed=[ListedPerson("Row 2", name, ANA, "")])

    assert refusal(company.sign_in("newcomer")) == (
        f"Openclose's records disagree about whose email {ANA} is. {ASK}"
    )
    assert not SocialAccount.objects.exists()


def test_using_a_session_does_not_put_off_its_end(company, settings, clock):
    company.uses("google")
    settings.SESSION_COOKIE_AGE = 12 * 3600
    browser = company.sign_in().client

    clock.shift(timedelta(hours=11))
    browser.post(reverse("sign-on"))  # Which writes to the session.
    assert signed_in_as(browser) == "ana.silva"
    clock.shift(timedelta(hours=2))

    assert browser.get("/").url == "/admin/login/?next=/"


def test_two_logins_with_one_email_are_not_chosen_between(company):
    company.uses("google")
    UserFactory.create_batch(2, email=ANA)

    assert refusal(company.sign_in()) == f"2 logins have the email {ANA}. {ASK}"


def test_a_leaver_loses_their_session_and_is_refused(company, client, administrator):
    company.uses("entra", DEFAULT_ROLE="viewer")
    browser = company.sign_in().client
    assert browser.get("/").status_code == 200

    client.post(reverse("hand-over", args=[Person.objects.get(email=ANA).pk]))

    assert browser.get("/").url == "/admin/login/?next=/"
    assert refusal(company.sign_in()) == f"Openclose has {ANA} down as having left. {ASK}"
    renamed = "ana@retailer.example"
    assert (
        refusal(company.sign_in(email=renamed)) == f"The login for {renamed} has been ended. {ASK}"
    )


def test_a_leaver_who_never_had_a_login_gets_none(company):
    company.uses("google")
    PersonFactory(email=ANA, is_active=False)

    assert "down as having left" in refusal(company.sign_in())
    assert not User.objects.exists()


@pytest.mark.parametrize("off", ["is_active", "is_staff"])
def test_a_login_that_is_switched_off_is_not_replaced(company, off):
    company.uses("google")
    UserFactory(email=ANA, **{off: False})

    assert refusal(company.sign_in()) == f"The login for {ANA} has been ended. {ASK}"
    assert User.objects.count() == 1


def test_a_callback_works_once_and_only_in_the_browser_that_left(company):
    company.uses("google")
    browser, expired = new_browser(), "That sign-in has expired or been used. Try again."
    callback = company.approve(browser)

    assert refusal(new_browser().get(callback)) == expired
    assert browser.get(callback).url == "/"
    browser.logout()
    assert refusal(browser.get(callback)) == expired


def test_it_returns_only_to_this_site(company):
    company.uses("google")

    assert company.sign_in(next_url="https://elsewhere.example/").url == "/"


def test_the_request_has_pkce_and_asks_for_no_more_than_who_they_are(company):
    company.uses("entra")

    query = parse_qs(urlsplit(new_browser().post(reverse("sign-on")).url).query)

    assert sorted(query["scope"][0].split()) == ["email", "openid", "profile"]
    assert query["code_challenge_method"] == ["S256"]


def test_saying_no_at_the_provider_keeps_the_way_back(company):
    company.uses("okta")
    browser = new_browser()
    leaving = browser.post(reverse("sign-on"), {"next": "/board-pack/"})
    state = parse_qs(urlsplit(leaving.url).query)["state"][0]

    back = browser.get("/sign-in/okta/callback/", {"error": "access_denied", "state": state})

    assert refusal(back).startswith("Okta did not sign you in.")
    assert back.url == "/admin/login/?next=%2Fboard-pack%2F"


def test_a_wrong_secret_is_logged_with_its_cause(company, caplog):
    company.uses("google", CLIENT_SECRET="expired")

    assert refusal(company.sign_in()).startswith("Signing in with Google did not work.")
    assert "invalid_client" in caplog.text


def test_a_provider_that_is_away_is_no_server_error(company, settings):
    company.uses("google")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.SSO = replace(settings.SSO, issuer=f"http://127.0.0.1:{closed.getsockname()[1]}")

        answer = new_browser().post(reverse("sign-on"))

    assert refusal(answer).startswith("Signing in with Google did not work.")


def test_with_no_provider_there_is_only_the_password(client, db):
    page = client.get(reverse("admin:login")).text

    assert ("Sign in with" in page, 'name="password"' in page) == (False, True)
    assert client.post(reverse("sign-on")).url == "/admin/login/"
    assert client.get("/sign-in/google/callback/?code=1&state=2").url == "/admin/login/"
    assert client.get("/accounts/signup/").status_code == 404
