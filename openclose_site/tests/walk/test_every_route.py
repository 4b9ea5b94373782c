"""For anyone outside it, the site is the same with a confidential programme as without."""

from contextlib import contextmanager
from difflib import unified_diff
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.test import Client
from django.utils.html import escape

from openclose_site.tests.api.calling import Caller
from openclose_site.tests.walk.estate import MARKUP, add_programme, every_row
from openclose_site.tests.walk.routes import look, visits
from programmes import roles
from programmes.tests.factories import PersonFactory, PlaybookFactory

STEM = "zqx"
MARKERS = {f"{STEM}{what}" for what in ("reference", "store", "region", "task", "note")}
# People are a directory that all staff may read. One who works only on the confidential programme
# must appear nowhere that one who works on nothing does not.
INSIDER, BYSTANDER = f"{STEM}insider", f"{STEM}bystander"
# What a stranger may open.
PUBLIC = {"login", "slack-events", "healthz", "readyz", "personal"}
PUBLIC |= {"sign-on", "openid_connect_callback", "forgotten-password", "choose-password", "rescue"}


@pytest.fixture(autouse=True)
def _still(db, clock, settings):
    clock.move_to("2027-03-01T09:00Z", tick=False)
    settings.API_FAILURES_PER_MINUTE = settings.API_REQUESTS_PER_MINUTE = 10_000


def estate_for(role):
    """The visitor manages the open programme, and owns every task of the confidential one."""
    caller = Caller(role, first_name=MARKUP)
    insider = PersonFactory(name=f"{INSIDER} {MARKUP}")
    PersonFactory(name=f"{BYSTANDER} {MARKUP}")
    shared = {"playbook": PlaybookFactory(name=f"Playbook {MARKUP}"), "editor": caller.user}
    add_programme("open", manager=caller.person, owner=caller.person, **shared)
    return SimpleNamespace(caller=caller, insider=insider, shared=shared)


@contextmanager
def confidential_programme(estate, members=()):
    """Gives the visits to make, and afterwards takes the programme away as if it had never been."""
    with transaction.atomic():
        before = every_row()
        add_programme(
            STEM,
            manager=estate.insider,
            owner=estate.caller.person,
            confidential=True,
            members=members,
            **estate.shared,
        )
        yield visits(before=before, after=every_row(), stem=STEM)
        transaction.set_rollback(True)


def walk(planned, caller=None):
    browser, system = Client(), Client()
    if caller:
        browser.force_login(caller.user)
        system = caller.client()
    return {
        visit: look(system if visit.address.startswith("/api/") else browser, visit)
        for visit in planned
    }


def traces(seen):
    """Markers shown, by address. One that the visitor typed is no news to them."""
    found = {}
    for visit, page in seen.items():
        text = page.text.lower()
        shown = {each for each in MARKERS if each in text and each not in visit.address}
        if INSIDER in text and BYSTANDER not in text:
            shown.add(INSIDER)
        if shown:
            found[f"{visit.method} {visit.address}"] = shown
    return found


def differences(one, other):
    found = {}
    for visit, page in one.items():
        lines = [[str(each.status), *each.text.splitlines()] for each in (page, other[visit])]
        # A write makes rows, and their ids depend on how many have been made before.
        length = None if visit.method == "GET" or visit.is_secret else 1
        if changed := list(unified_diff(*(each[:length] for each in lines), n=0)):
            found[f"{visit.method} {visit.address}"] = changed[2:10]
    return found


def live_markup(seen):
    return [
        visit.address for visit, page in seen.items() if page.is_html and "<img src=x" in page.text
    ]


def open_store_is_shown(seen):
    """A walk that is turned away everywhere finds no trace either."""
    showing = {v.address for v, page in seen.items() if "openstore" in page.text}
    return showing >= {"/", "/programmes/openreference/", "/board-pack/", "/api/v1/programmes"}


@pytest.mark.slow
@pytest.mark.parametrize("role", [None, roles.VIEWER])
def test_an_outsider_who_only_reads_finds_no_trace(role):
    estate = estate_for(role)
    with confidential_programme(estate) as planned:
        seen = walk(planned, estate.caller)

    assert (traces(seen), live_markup(seen)) == ({}, [])
    assert open_store_is_shown(seen) == (role is not None)


@pytest.mark.slow
@pytest.mark.parametrize("role", [roles.PLAYBOOK_EDITOR, roles.PROGRAMME_MANAGER])
def test_an_outsider_who_writes_finds_no_trace_even_in_a_total(role):
    """These roles see all that a viewer does, so theirs are the pages that are compared."""
    estate = estate_for(role)
    with confidential_programme(estate) as planned:
        seen = walk(planned, estate.caller)
    # A flat refusal has no total to give away.
    answered = {v: page for v, page in seen.items() if v.is_secret or page.status != 403}

    assert (traces(seen), live_markup(seen)) == ({}, [])
    assert open_store_is_shown(seen)
    assert differences(answered, walk(answered, estate.caller)) == {}


def test_a_stranger_is_turned_away_everywhere():
    with confidential_programme(estate_for(None)) as planned:
        seen = walk(planned)

    assert traces(seen) == {}
    linked = [page for v, page in seen.items() if (v.name, v.method) == ("personal", "GET")]
    assert [page.status for page in linked] == [200] * 5 + [404] * 5
    assert escape(f"opentask FITOUT {MARKUP}") in linked[0].text
    for visit, page in seen.items():
        if visit.address.startswith("/api/") and visit.name != "openapi-view":
            assert page.status == 401, visit
        elif visit.name not in PUBLIC:
            landing = "/admin/\n" if visit.name == "logout" else "/admin/login/?next="
            assert (page.status, page.text.startswith(landing)) == (302, True), visit


@pytest.mark.slow
def test_an_administrator_finds_it_at_every_address_with_its_markup_as_text():
    """The control: the walk's addresses are real, and its search finds what is there."""
    estate = estate_for(roles.ADMINISTRATOR)
    with confidential_programme(estate) as planned:
        seen = walk(planned, estate.caller)

    found = traces(seen)
    assert set().union(*found.values()) == MARKERS | {INSIDER}
    assert {"GET /", "GET /board-pack/?format=xlsx", "GET /api/v1/notes"} <= found.keys()
    absent = {visit.name for visit, page in seen.items() if visit.is_secret and page.status == 404}
    assert absent == {"view_on_site"}  # No model gives the admin an address of its own.
    assert live_markup(seen) == []
    pages = "".join(page.text for page in seen.values() if page.is_html)
    for words in (f"{STEM}store", f"{STEM}note", f"{STEM}task FITOUT", INSIDER):
        assert escape(f"{words} {MARKUP}") in pages


def test_a_member_finds_it_and_the_comparison_notices():
    estate = estate_for(roles.VIEWER)
    with confidential_programme(estate, members=[estate.caller.person]) as planned:
        few = [v for v in planned if v.address in ("/", "/api/v1/playbooks") and v.method == "GET"]
        seen = walk(few, estate.caller)

    # The list of playbooks shows no marker, only a count.
    assert list(traces(seen)) == ["GET /"]
    assert list(differences(seen, walk(few, estate.caller))) == ["GET /", "GET /api/v1/playbooks"]
