"""What is sent twice, and what is asked before a target moves."""

from datetime import date

import pytest
from django.urls import reverse

from openclose_site.tests.api.calling import Caller
from openclose_site.tests.desk.browsing import enter, typed
from programmes import roles
from reviews.actions.changes import void_change
from reviews.actions.notes import post_facts
from reviews.models import Change, Source
from reviews.rules import Fact, Kind

WHY = "The landlord is late with the shell"
MOVE = {"kind": "date_moved", "target_date": "2027-08-16"}
SLIP = "kind=slip&task=FITOUT&days=3"


def propose(programme, **how):
    fact = Fact(Kind.DATE_MOVED, programme.today(), **how)
    post_facts(
        programme=programme, facts=[fact], text="Moved", author=programme.manager, source=Source.WEB
    )
    return programme.changes.get(status="proposed")


def decide(client, proposal, **entries):
    address = reverse("decide-proposal", args=[proposal.pk])
    return client.post(address, typed(client.get(address)) | {"decision": "confirm"} | entries)


def agree(client, page):
    warnings = " ".join(page.context["effect"].warnings)
    return client.post(page.request["PATH_INFO"], typed(page) | {"agreed": warnings})


@pytest.mark.parametrize("how", ["entered", "confirm", "reject"])
def test_why_it_moved_is_kept_without_a_new_baseline(client, allowance, how):
    if how == "entered":
        enter(client, allowance, **MOVE, rebaseline="later", reason=WHY)
    else:
        choice = "later" if how == "confirm" else "now"
        decide(client, propose(allowance, days=14), decision=how, rebaseline=choice, reason=WHY)

    assert WHY in client.get(reverse("programme-history", args=[allowance.reference])).text
    offered = typed(client.get(reverse("rebaseline", args=[allowance.reference])))["reason"]
    assert (offered, allowance.baselines.count()) == ([""] if how == "reject" else [WHY], 1)


def test_a_reason_for_what_was_done_already_is_quoted_back(client, allowance):
    address = reverse("set-status", args=[allowance.reference, "on_hold"])
    client.post(address, {"reason": "Asbestos"})

    assert f"not recorded: “{WHY}”" in client.post(address, {"reason": WHY}, follow=True).text


def test_a_change_sent_again_counts_only_once_agreed(client, network):
    slip = {"kind": "slip", "task": "FITOUT", "days": 3}
    enter(client, network, **slip)

    again = enter(client, network, **slip)
    assert ("You have already recorded" in again.text, Change.objects.count()) == (True, 1)

    assert [agree(client, again).status_code for _ in range(2)] == [302, 200]
    assert Change.objects.count() == 2


@pytest.mark.slow
def test_a_what_if_s_address_applies_once(client, manager, network, on):
    def open_it(*steps):
        return client.get(reverse("what-if", args=[network.reference]), {"step": steps})

    def apply(page):
        data = {"step": page.context["trial"].codes, "version": page.context["version"]}
        return client.post(reverse("apply-what-if", args=[network.reference]), data, follow=True)

    steps = (SLIP, "kind=add&name=Alarm&days=2&after=PERMIT&before=OPEN", "kind=drop&task=SIGN")
    first = open_it(*steps)
    apply(first)
    on(3, 3)

    for back in (open_it(*steps), open_it(SLIP), apply(first)):
        assert "was already applied, by Mina Patel" in back.text
        assert (back.context["trial"].codes, back.context["trial"].problems) == ([], [])
    assert Change.objects.count() == 3

    ((_, on_top),) = open_it(SLIP).context["applied"]
    apply(client.get(on_top))
    assert (Change.objects.count(), client.get(on_top).context["trial"].codes) == (4, [])

    for change in Change.objects.filter(kind="slip"):
        void_change(change=change, person=manager, reason="Wrong")
    assert open_it(SLIP).context["trial"].codes == [SLIP]


@pytest.mark.parametrize(
    ("name", "entries"),
    [("rebaseline", {}), ("record-change", {"kind": "date_moved", "rebaseline": "now"})],
)
def test_a_target_in_the_past_is_asked_about(client, allowance, name, entries):
    data = {"target_date": "2027-02-26", "reason": WHY} | entries

    page = client.post(reverse(name, args=[allowance.reference]), data)
    assert "The target would be 26 Feb, which has already passed." in page.text
    assert allowance.baselines.count() == 1

    agree(client, page)
    assert allowance.baselines.last().target_date == date(2027, 2, 26)


def test_the_same_rebaselining_is_asked_about(client, allowance):
    address = reverse("rebaseline", args=[allowance.reference])
    client.post(address, {"reason": WHY})

    assert "already made baseline 2" in client.post(address, {"reason": WHY}).text
    assert allowance.baselines.count() == 2


@pytest.mark.parametrize("entered_by", ["record-change", "rebaseline"])
@pytest.mark.slow
def test_a_move_that_was_entered_meanwhile_is_asked_about(client, allowance, entered_by):
    proposal = propose(allowance, days=14)
    address = reverse("decide-proposal", args=[proposal.pk])
    opened = typed(client.get(address)) | {"decision": "confirm"}
    entries = MOVE | {"rebaseline": "now", "reason": WHY}
    client.post(reverse(entered_by, args=[allowance.reference]), entries)

    page = client.post(address, opened)
    assert "Mina Patel moved the target from 2 Aug to 16 Aug. If this is the same" in page.text
    assert allowance.baselines.count() == 2

    decide(client, proposal)
    assert allowance.baselines.last().target_date == date(2027, 8, 30)


def test_the_api_reports_both_and_refuses_neither(client, allowance):
    api, proposal = Caller(roles.ADMINISTRATOR), propose(allowance, date=date(2027, 8, 16))
    home = f"programmes/{allowance.reference}"
    move = {"changes": [{"kind": "date_moved", "date": "2027-08-16"}]}

    first, second = (api.post(f"{home}/changes", move).json() for _ in range(2))
    confirmed = api.post(f"changes/{proposal.pk}/confirm").json()
    past = api.post(f"{home}/baselines", {"reason": WHY, "target_date": "2027-02-26"}).json()

    assert (first["warnings"], confirmed["status"]) == ([], "accepted")
    assert second["warnings"] == confirmed["warnings"]
    assert confirmed["warnings"][0].endswith("already 16 Aug, so this would move nothing.")
    assert past["warnings"] == ["The target would be 26 Feb, which has already passed."]
    assert past["baseline"]["target_date"] == "2027-02-26"
