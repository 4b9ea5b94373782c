"""What each email says, as it arrives."""

import json
import logging
import re
from datetime import UTC, date, datetime, timedelta

import pytest
from django.utils.html import escape

from openclose_site.personal.links import read_link
from openclose_site.tests.email.mail_server import SENDER, SITE, html_of, text_of
from openclose_site.tests.email.running import last_to, send
from programmes.models import Head, Person, Programme
from programmes.tests.factories import PersonFactory, ProgrammeFactory, UserFactory, network_plan
from reviews import jobs
from reviews.actions.notes import post_facts
from reviews.actions.weekly import run_review
from reviews.messaging import collect
from reviews.messaging.previews import preview
from reviews.models import Delivery, Source
from reviews.rules import Fact, Kind
from reviews.tests.recording import record, write
from slackbot.tests.running import escalate

OWN_LINK = re.compile(rf"{SITE}/my/([^/\s]+)/")
PAGE = f"{SITE}/programmes/PRG-0042/"


def both_say(message, *phrases):
    text, html = text_of(message), html_of(message)
    assert [each for each in phrases if each not in text or escape(each) not in html] == []


def titled(smtp, person, words):
    [message] = [each for each in smtp.to(person.email) if words in each["Subject"]]
    return message


def test_an_escalation(smtp, programme, ingrid, maya):
    escalate(programme)
    send()

    [message] = smtp.to(ingrid.email)
    names = ["From", "To", "Reply-To", "Subject", "Auto-Submitted", "In-Reply-To"]
    assert [message[name] for name in names] == [
        SENDER,
        ingrid.email,
        maya.email,
        "PRG-0042 Leeds Trinity: Utility connection moves the date by 3 days",
        "auto-generated",
        None,
    ]
    link = OWN_LINK.search(text_of(message))
    assert read_link(link[1]).person == ingrid
    both_say(message, "PRG-0042 Leeds Trinity", link[0], "Replies to this email are not recorded.")
    assert text_of(message).replace(link[0], "LINK").splitlines() == [
        "PRG-0042 Leeds Trinity",
        "Utility connection moves the date by 3 days",
        "",
        "Utility connection had 2 days of float and has spent 5 days, leaving -3, "
        "so the date moves by 3 days to 5 Aug.",
        "",
        "Task: Utility connection (UTIL)",
        "Owner: Ingrid Solberg",
        "Target: 2 Aug 2027",
        "Forecast: 5 Aug 2027",
        "",
        "Behind it:",
        "- Utility connection +5 days (1 Mar)",
        "",
        "Say that you are on it, or give an update.",
        "Answer:",
        "LINK",
        "",
        "Replies to this email are not recorded. They go to Maya Lindgren, the programme manager. "
        "The link to your own page needs no login and lasts 14 days. "
        "Whoever has it can answer as you, so take it out of anything that you send on.",
    ]


def test_the_manager_s_copy_has_her_own_link_and_the_programme_s(smtp, programme, maya):
    Person.objects.filter(pk=maya.pk).update(user=UserFactory())
    escalate(programme)
    send()
    [message] = smtp.to(maya.email)
    both_say(message, "A copy. It is for Ingrid Solberg to answer.", PAGE)
    both_say(message, "Write to Ingrid Solberg", "does not count as an answer.")
    assert read_link(OWN_LINK.search(html_of(message))[1]).person == maya


def test_the_link_is_not_stored_previewed_or_logged(smtp, programme, ingrid, caplog):
    caplog.set_level(logging.DEBUG, "reviews")
    caplog.set_level(logging.DEBUG, "openclose_site")
    escalate(programme)
    collect.collect_news()
    before = preview(last_to(ingrid))
    send()
    stored = json.dumps(list(Delivery.objects.values()), default=str)
    assert preview(last_to(ingrid)) == before
    assert "[their own link, which is not kept]" in before
    assert [OWN_LINK.search(each) for each in (before, stored, caplog.text)] == [None] * 3


def test_follow_ups_are_threaded(smtp, programme, ingrid, clock):
    for days in (5, 9, 20):
        escalate(programme, days=days)
        send()
        clock.shift(timedelta(days=7))
    first, second, third = smtp.to(ingrid.email)
    assert [second["Subject"], third["Subject"]] == [f"Re: {first['Subject']}"] * 2
    assert third["In-Reply-To"].strip() == second["Message-ID"]
    assert third["References"].split() == [first["Message-ID"], second["Message-ID"]]
    both_say(third, "The slip has grown: Utility connection now moves the date by 32 days")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("store", "in_subject"),
    [
        ("Leeds\r\nBcc: thief@x.example", "Leeds Bcc: thief@x.example"),
        ('<script>alert("&")</script>', '<script>alert("&")</script>'),
        ("Zürich\u2028駅 🛒\x0b{{ own_link }}", "Zürich 駅 🛒 {{ own_link }}"),
        ("=?utf-8?q?A=0AB?=", "= ?utf-8?q?A=0AB?="),
    ],
)
def test_odd_names_stay_text(smtp, programme, ingrid, maya, store, in_subject):
    Programme.objects.update(store=store)
    Person.objects.filter(pk=maya.pk).update(name='Maya "<b>"\nCc: thief@x.example')
    escalate(programme)
    send()
    [message] = smtp.to(ingrid.email)
    headline = "Utility connection moves the date by 3 days"
    assert message["Subject"].strip() == f"PRG-0042 {in_subject}: {headline}"
    assert (message["Bcc"], message["Cc"], message["Reply-To"]) == (None, None, maya.email)
    assert not re.search("<script|<b>", html_of(message))
    assert 'Maya "<b>"' in text_of(message)


@pytest.mark.slow
@pytest.mark.parametrize("fields", [{"email": ""}, {"email": "a\n@b"}, {"is_active": False}])
def test_a_manager_who_cannot_be_written_to_gets_no_replies(smtp, programme, ingrid, maya, fields):
    escalate(programme)
    Person.objects.filter(pk=maya.pk).update(**fields)
    send()
    [message] = smtp.to(ingrid.email)
    assert message["Reply-To"] is None
    both_say(message, "Replies to this email are not recorded. The link")


def test_with_no_site_address_it_says_what_to_do(smtp, programme, ingrid, settings):
    settings.SITE_URL = ""
    escalate(programme)
    send()
    [message] = smtp.to(ingrid.email)
    both_say(message, "Tell the programme manager, who can record your answer.")
    assert "href" not in html_of(message)


@pytest.mark.parametrize("has_two_managers", [False, True])
def test_a_check_in_names_each_programme(smtp, maya, clock, has_two_managers):
    tom = PersonFactory(name="Tom Vasquez")
    other = PersonFactory(name="Omar Haddad", email="omar@x.example") if has_two_managers else maya
    for reference, store, manager in [("PRG-1", "York", maya), ("PRG-2", "Hull", other)]:
        ProgrammeFactory(reference=reference, store=store, manager=manager, plan=network_plan())
    run_review()
    clock.move_to(datetime(2027, 3, 5, 9, tzinfo=UTC))
    jobs.deliver()

    message = titled(smtp, tom, "Check-in: are these 2 tasks as planned?")
    both_say(message, "PRG-1 York", "PRG-2 Hull", "Building permit", "“All as planned”")
    assert len(tom.deliveries.get(kind="task_list").assumed) == 2
    assert message["Reply-To"] == (None if has_two_managers else maya.email)
    if has_two_managers:
        both_say(message, f"write to Maya Lindgren ({maya.email}) or Omar Haddad (omar@x.example).")


def test_the_digests_name_each_programme(smtp, programme, maya):
    head = Head.objects.create(person=PersonFactory(user=UserFactory())).person
    ProgrammeFactory(reference="PRG-1", store="York", manager=maya)
    record(programme, "slip", "UTIL", 5)
    run_review()
    jobs.deliver()

    digest = titled(smtp, maya, "Your programmes, week of 1 Mar 2027")
    both_say(digest, "2 programmes: 1 moving a date, 1 quiet.", "Moving a date (1)")
    both_say(digest, "PRG-0042 Leeds Trinity", "PRG-1 York", "Open the portfolio")
    heads = titled(smtp, head, "Your programmes, week of 1 Mar 2027")
    both_say(heads, "What changed", "PRG-0042 Leeds Trinity", PAGE)


def test_a_proposal_is_decided_on_the_programme_s_page(smtp, programme, maya, ingrid):
    facts = [Fact(Kind.COMPLETE, date(2027, 3, 1))]
    post_facts(programme=programme, facts=facts, text="Open", author=ingrid, source=Source.WEB)
    send()
    message = titled(smtp, maya, "PRG-0042 Leeds Trinity: To confirm: ")
    both_say(message, "Ingrid Solberg reports this.", "Confirm or reject", PAGE, f"{SITE}/my/")


def test_an_unanswered_question_is_answered_on_the_programme_s_page(
    smtp, programme, maya, ingrid, clock
):
    note = write(programme, "Utility connection is delayed", ingrid)
    send(clock, days=3)
    message = titled(smtp, maya, "PRG-0042 Leeds Trinity: A possible delay needs an answer")
    both_say(message, f"“{note.text}”", note.questions.get().ask.text, PAGE)


def test_a_new_link(smtp, ingrid):
    Delivery.objects.create(key="link", kind="link", person=ingrid, medium="email")
    send()
    message = titled(smtp, ingrid, "Here is the link to your page")
    assert read_link(OWN_LINK.search(text_of(message))[1]).person == ingrid
    both_say(message, "Your page lists your tasks at each store", "Open your page")


@pytest.mark.slow
@pytest.mark.parametrize("has_login", [True, False])
def test_a_head_is_sent_to_the_programme_and_the_portfolio(smtp, programme, has_login):
    head = PersonFactory(user=UserFactory() if has_login else None)
    Head.objects.create(person=head)
    record(programme, "slip", "UTIL", 20)
    run_review()
    jobs.deliver()

    alert, digest = titled(smtp, head, "is slipping"), titled(smtp, head, "Your programmes")
    assert f"Open the programme (you will need to sign in):\n{PAGE}\n" in text_of(alert)
    assert f"Open the portfolio (you will need to sign in):\n{SITE}/\n" in text_of(digest)
    assert all(OWN_LINK.search(html_of(each)) for each in (alert, digest))
    assert ("Ask whoever runs Openclose for a login." in text_of(alert)) != has_login


def test_an_email_about_one_store_names_it_in_the_subject(smtp, clock):
    tom, callum = PersonFactory(name="Tom Vasquez"), PersonFactory(name="Callum Reid")
    york = ProgrammeFactory(reference="PRG-1", store="York", plan=network_plan())
    run_review()
    clock.move_to(datetime(2027, 3, 5, 9, tzinfo=UTC))
    jobs.deliver()
    assert [each["Subject"] for each in smtp.to(tom.email)] == [
        "PRG-1 York: Check-in: is this task as planned?"
    ]

    clock.move_to(datetime(2027, 3, 23, 9, tzinfo=UTC))
    record(york, "slip", "PERMIT", 5)
    jobs.deliver()
    assert titled(smtp, callum, "moved")["Subject"] == "PRG-1 York: Your dates have moved"
