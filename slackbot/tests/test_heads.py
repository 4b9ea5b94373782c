"""What a head of programme hears."""

from dataclasses import replace
from datetime import date

import pytest

from programmes.actions.programmes import set_status
from programmes.models import Firm, Head, Person
from programmes.tests.factories import ProgrammeFactory, allowance_plan, network_plan
from reviews.actions.escalations import answer_escalation
from reviews.actions.weekly import run_review
from reviews.messaging.collect import collect
from reviews.models import Escalation
from reviews.rules import Fact, Kind
from reviews.tests.recording import read_as, record
from slackbot import jobs
from slackbot.tests.running import go_to, headline, work
from slackbot.tests.slack_user import lines_of, text_of


@pytest.fixture
def hana(join):
    user = join("Hana Okafor")
    Head.objects.create(person=user.person, region="north")
    return user


@pytest.fixture
def start(maya, ingrid):
    def started(store, region="North", **fields):
        return ProgrammeFactory(
            reference=store.upper(), store=store, region=region, manager=maya.person, **fields
        )

    return started


def alerts(user):
    return [headline(each) for each in user.inbox if not each["text"].startswith("Your prog")]


def test_a_large_slip_is_told_at_once_and_once_and_so_is_its_end(start, hana):
    york, heard = start("York"), []
    for kind, days in [("slip", 12), ("slip", 1), ("slip", 9), ("recovery", 22)]:
        record(york, kind, "UTIL", days)
        work()
        heard.append(len(hana.inbox))
    assert heard == [0, 1, 1, 2]
    assert alerts(hana)[0].startswith("The date is slipping by 11 days")
    assert (alerts(hana)[1], hana.inbox[1]["thread_ts"]) == (
        "The slip has cleared",
        hana.inbox[0]["ts"],
    )


@pytest.mark.slow
def test_any_slip_is_told_as_the_date_comes_near(start, hana, clock):
    york = start("York", plan=replace(allowance_plan(), target_date=date(2027, 3, 31)))
    record(york, "slip", "UTIL", 3)
    go_to(clock, date(2027, 3, 2))
    assert alerts(hana) == []
    go_to(clock, date(2027, 3, 4))
    assert alerts(hana) == ["The date is slipping by 1 day, with 28 days to go"]


@pytest.mark.slow
def test_one_that_is_over_before_it_is_sent_is_not_and_can_still_come_again(start, hana):
    york = start("York")
    record(york, "slip", "UTIL", 20)
    collect()
    record(york, "recovery", "UTIL", 20)
    work()
    assert hana.inbox == []
    record(york, "slip", "UTIL", 20)
    work()
    assert len(hana.inbox) == 1


@pytest.mark.slow
def test_other_regions_and_secrets_are_neither_named_nor_counted(start, hana):
    start("York")
    for programme in (start("Bath", "South"), start("Hull", confidential=True)):
        record(programme, "slip", "UTIL", 20)
    run_review()
    jobs.deliver()
    assert [each["text"] for each in hana.inbox] == [
        "Your programmes, week of 1 Mar 2027. 1 programme: 1 quiet."
    ]
    assert [name for name in ("bath", "hull") if name in text_of(hana.inbox).lower()] == []


@pytest.mark.slow
def test_the_digest_says_what_changed_what_to_decide_and_who_is_silent(start, hana, ingrid, clock):
    york, bath, _ = start("York"), start("Bath"), start("Calm")
    Person.objects.filter(pk=ingrid.person.pk).update(firm=Firm.objects.create(name="Volt"))
    go_to(clock, date(2027, 3, 2))
    record(york, "blocked", "UTIL")
    record(york, "slip", "UTIL", 5)
    read_as(bath, Fact(Kind.DATE_MOVED, bath.today(), date=date(2027, 9, 1)))
    go_to(clock, date(2027, 3, 9))
    first, second = (each for each in hana.inbox if each["text"].startswith("Your prog"))
    assert lines_of(first)[2:4] == ["*What changed*", "• Nothing."]
    assert lines_of(second) == [
        "*Your programmes, week of 8 Mar 2027*",
        "3 programmes: 1 blocked, 1 in doubt, 1 quiet.",
        "*What changed*",
        "• YORK York: Blocked. 3 days later. Was on track.",
        "*Needs a decision*",
        "• YORK York: Utility connection has been blocked since 2 Mar. Manager: Maya Lindgren.",
        "• BATH Bath: “Target date moved to 1 Sep” waits for Maya Lindgren to confirm.",
        "*Has not answered*",
        "• YORK York: Ingrid Solberg (Volt) on Utility connection, sent on 2 Mar.",
        "    ◦ Maya Lindgren on Utility connection, sent on 4 Mar.",
    ]


@pytest.mark.slow
def test_one_digest_covers_all_their_regions(start, hana):
    Head.objects.create(person=hana.person, region="")
    start("York"), start("Bath", "South")
    run_review()
    jobs.deliver()
    jobs.deliver()
    assert [each["text"].split(". ")[1] for each in hana.inbox] == ["2 programmes: 2 quiet."]


@pytest.mark.slow
def test_a_slip_needs_a_decision_only_once_its_promise_has_lapsed(start, hana, ingrid, clock):
    record(start("York"), "slip", "UTIL", 5)
    run_review()
    answer_escalation(
        escalation=Escalation.objects.get(),
        person=ingrid.person,
        answer="on_it",
        promise_date=date(2027, 3, 3),
    )
    go_to(clock, date(2027, 3, 8))
    assert [
        lines[lines.index("*Needs a decision*") + 1] for lines in map(lines_of, hana.inbox)
    ] == [
        "• Nothing.",
        "• YORK York: Win back 3 days, or move the date. Cause: Utility connection. "
        "Ingrid Solberg's promise for 3 Mar has lapsed. Manager: Maya Lindgren.",
    ]


@pytest.mark.slow
def test_an_ignored_check_in_is_named_once_a_date_is_at_stake(start, hana, tom, clock):
    start("York", plan=network_plan())
    go_to(clock, date(2027, 3, 29))
    assert [lines_of(each)[-1] for each in hana.inbox[-2:]] == [
        "• Check-ins with no date at stake: 1.",
        "• YORK York: Tom Vasquez on whether Building permit is as planned, sent on 26 Mar.",
    ]


@pytest.mark.slow
def test_an_all_clear_that_waits_out_a_hold_goes_once(start, hana, maya):
    york = start("York")
    record(york, "slip", "UTIL", 20)
    work()
    record(york, "recovery", "UTIL", 20)
    collect()
    for status in ("on_hold", "live"):
        set_status(programme=york, status=status, author=maya.person)
        jobs.deliver()
    assert alerts(hana)[1:] == ["The slip has cleared"]


@pytest.mark.slow
def test_a_programme_that_is_put_on_hold_does_not_just_vanish(start, hana, maya):
    start("Calm")
    set_status(programme=start("York"), status="on_hold", author=maya.person, reason="No lease")
    run_review()
    jobs.deliver()
    assert lines_of(hana.inbox[0])[2:4] == ["*What changed*", "• YORK York: On hold. No lease"]
