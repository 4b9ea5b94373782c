from dataclasses import replace
from datetime import date

from django.urls import reverse

from openclose_site.pages.views.portfolio import ATTENTION_AT_FIRST
from openclose_site.tests.pages.reading import ask, report
from programmes import roles
from programmes.tests.factories import ProgrammeFactory, allowance_plan
from reviews.actions.notes import post_facts, post_note
from reviews.actions.weekly import run_review
from reviews.messaging.collect import collect_news
from reviews.models import Source
from reviews.rules import Fact, Kind
from reviews.tests.recording import record
from slackbot.models import Delivery


def items(client, **query):
    return client.get("/", query).context["attention"].items


def said(client):
    return [(item.title, item.text, item.button and item.button.label) for item in items(client)]


def test_an_overdue_review_is_settled_by_its_button(client, manager):
    ProgrammeFactory(store="Quay", manager=manager)
    assert said(client) == [
        ("Review overdue", "Quay is owed this week’s reading.", "Run the review")
    ]

    client.post(items(client)[0].button.url)

    assert said(client) == []


def test_a_failed_review_gives_its_cause_until_it_has_been_read(client, allowance, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("reviews.actions.weekly.publish", lambda *args, **more: 1 / 0)
        run_review()
    assert said(client) == [
        ("Review failed", "ZeroDivisionError: division by zero", "Review again")
    ]

    client.post(items(client)[0].button.url)

    assert said(client) == []


def test_an_unread_note_is_read_by_its_button(client, allowance):
    run_review()
    post_note(programme=allowance, text="Thanks all", author=None, source=Source.SLACK)
    assert said(client) == [("Unread note", "“Thanks all”", "Read now")]

    client.post(items(client)[0].button.url)

    assert said(client) == []


def test_proposals_and_questions_link_to_their_forms(client, manager, allowance):
    run_review()
    question = ask(allowance)
    note = report(allowance, "Push it a week", "date_moved", days=7, author=manager)

    assert [(item.text, item.button.url) for item in items(client)] == [
        (
            "Target date moved 7 days later, says Mina Patel.",
            reverse("decide-proposal", args=[note.changes.get().pk]),
        ),
        ("How many days?", reverse("answer-question", args=[question.pk])),
    ]


def test_a_proposal_names_its_task(client, allowance):
    run_review()
    slip = Fact(Kind.SLIP, allowance.today(), "UTIL", 2)
    post_facts(
        programme=allowance, facts=[slip], text="Late", author=None, source=Source.EXTRACT_NOTES
    )

    assert said(client) == [("Proposal", "Utility connection +2 days.", "Decide")]


def test_a_button_is_offered_only_to_those_it_would_obey(client, sign_in):
    programme = ProgrammeFactory()
    viewer = sign_in(roles.VIEWER)
    ask(programme)
    ask(programme, author=viewer)

    assert [button for *_, button in said(client)] == [None, None, "Answer"]


def test_an_unconfirmed_task_is_listed_until_someone_reports_on_it(client, manager):
    lease, util, sign = allowance_plan().tasks
    due = date(2027, 2, 25)
    tasks = (
        replace(lease, baseline_finish_date=due),
        util,
        replace(sign, baseline_finish_date=due),
    )
    programme = ProgrammeFactory(manager=manager, plan=replace(allowance_plan(), tasks=tasks))
    run_review()
    programme.escalations.update(released=False)
    text = (
        "Lease execution was due on 25 Feb and is not reported done; "
        "if it is still open, the date moves to 6 Aug."
    )
    assert said(client) == [("Unconfirmed", text, "Confirm")]

    record(programme, "done", "LEASE")

    assert said(client) == []


def test_an_escalation_is_listed_until_it_has_gone(client, settings, administrator):
    settings.SLACK_BOT_TOKEN = "xoxb-test"
    record(ProgrammeFactory(), "slip", "LEASE", 2)
    run_review()
    untold = "Nadia Okafor has not been told about Lease execution."
    assert said(client) == [("Not sent", untold, "See the message")]

    collect_news()
    Delivery.objects.update(status=Delivery.Status.FAILED, reason="No email is on file.")
    assert said(client) == [("Not sent", f"{untold} No email is on file.", "Fix their details")]

    Delivery.objects.update(status=Delivery.Status.SENT)
    assert said(client) == []


def test_escalations_held_for_one_cause_take_one_line(client, manager):
    for programme in ProgrammeFactory.create_batch(3):
        record(programme, "slip", "LEASE", 2)
    run_review()

    (item,) = items(client)

    assert item.text.startswith("3 escalations have not gone. Slack is not set up")
    assert client.get(item.button.url).status_code == 200


def test_a_long_list_says_what_it_has_left_out_and_follows_the_filters(client, allowance):
    run_review()
    for _ in range(ATTENTION_AT_FIRST + 2):
        post_note(programme=allowance, text="Late", author=None, source=Source.SLACK)

    assert "2 more are waiting" in client.get("/").text
    assert len(items(client, attention="all")) == ATTENTION_AT_FIRST + 2
    assert items(client, kind="closure") == []
