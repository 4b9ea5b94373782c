"""Tasks, the site, notes and the check-in."""

from datetime import date

import pytest

from openclose_site.tests.personal.phone import open_page
from programmes import roles
from programmes.actions.programmes import set_status
from programmes.models import Programme
from programmes.scheduling.amendments import SetOwner
from programmes.tests.factories import ProgrammeFactory, UserFactory, network_plan
from reviews.actions.weekly import run_review
from reviews.models import Change, Note, Question
from reviews.reader.interface import KnownTask
from reviews.reader.questions import ask_amount, ask_task
from reviews.rules import Fact, Kind
from reviews.tests.recording import read_as, record

GONE = ["That is no longer open, or no longer yours."]
KNOWN = [KnownTask("SIGN", "Signage install"), KnownTask("PERMIT", "Building permit")]


def counted():
    rows = Change.objects.filter(status=Change.Status.ACCEPTED).order_by("pk")
    return [(row.kind, row.task, row.new_date, row.reason, row.author) for row in rows]


@pytest.mark.parametrize(
    ("label", "typed", "expected"),
    [
        ("Started", {}, ("started", "PERMIT", None, "")),
        ("Done", {}, ("done", "PERMIT", None, "")),
        ("New finish date", {"date": "2027-03-31"}, ("forecast", "PERMIT", date(2027, 3, 31), "")),
        ("New start date", {"date": "2027-03-03"}, ("will_start", "PERMIT", date(2027, 3, 3), "")),
        ("Blocked", {"reason": "authority"}, ("blocked", "PERMIT", None, "authority")),
        ("The site has stopped", {"reason": "weather"}, ("blocked", "*", None, "weather")),
    ],
)
def test_news_is_recorded_once_in_their_name_and_can_be_undone(tom, label, typed, expected):
    page = open_page(tom)

    page.tap(label, **typed)
    after = page.tap(label, **typed)

    assert (counted(), Note.objects.count()) == ([(*expected, tom)], 1)
    after.tap("Undo")
    assert "Undone:" in after.tap("Undo").text
    assert counted() == []


def test_work_and_the_site_go_on_again(tom):
    page = open_page(tom).tap("Blocked", reason="design").tap("Working again")
    page = page.tap("The site has stopped", reason="site").tap("The site is working again")

    assert [row[:2] for row in counted()] == [
        ("blocked", "PERMIT"),
        ("unblocked", "PERMIT"),
        ("blocked", "*"),
        ("unblocked", "*"),
    ]


def test_block_needs_a_reason_and_keeps_its_words(tom):
    page = open_page(tom).tap("Blocked", text="No drawings")
    assert (page.notices, page.boxes) == (["This field is required."], ["No drawings"])


def test_good_news_is_asked_about_first(slip, tom):
    page = open_page(tom).tap("New finish date", date="2027-03-29")
    assert counted()[1:] == []

    page.tap("Yes, it finishes on 29 Mar")
    assert counted()[1:] == [("forecast", "PERMIT", date(2027, 3, 29), "", tom)]


def test_overdue_task_is_asked_when_it_finished_though_it_was_their_last(tom, on):
    on(3, 31)
    open_page(tom).tap("Done")

    page = open_page(tom)
    assert page.buttons("About your note") == [
        "Undo",
        "On time, 26 Mar",
        "Today, 31 Mar",
        "No change",
        "Give a date",
    ]
    page.tap("Give a date", date="2027-03-29")
    assert counted()[-1] == ("forecast", "PERMIT", date(2027, 3, 29), "", tom)
    assert "Leeds" not in open_page(tom).text


def test_note_is_shown_with_what_it_recorded(tom):
    text = "The permit has slipped 3 days. Signage is 2 days late."
    page = open_page(tom).tap("Send the note", text=text)

    assert "Recorded: Building permit +3 days From “The permit has slipped 3 days" in page.text
    assert "Recorded: Another task 2 days behind From “Signage is 2 days late" in page.text
    assert page.buttons("What you said") == ["Undo", "Undo"]
    assert [each for each in ("Signage install", "float") if each in page.text] == []


def test_slow_reader_is_not_waited_for(settings, tom):
    settings.LLM_PROVIDER = "openai"
    page = open_page(tom).tap("Send the note", text="The permit has slipped 3 days.")
    assert "Saved, and waiting to be read." in page.text
    assert Note.objects.get().status == Note.Status.UNREAD


def test_question_offers_and_takes_only_their_own_tasks(store, tom):
    draft = Fact(Kind.SLIP, store.today(), days=2, quote="It slipped 2 days")
    read_as(store, author=tom, asks=[ask_task(draft, KNOWN)])
    page = open_page(tom)

    offered = page.buttons("About your note")
    assert offered == ["Building permit", "The whole site", "None that is tracked here"]
    refused = page.tap("Building permit", option="0")
    assert refused.notices == ["That is not one of the question's options."]
    page.tap("Building permit")
    assert counted() == [("slip", "PERMIT", None, "", tom)]


def test_sentence_passed_over_can_be_answered_unless_it_is_of_anothers_task(store, tom):
    drafts = [Fact(Kind.SLIP, store.today(), t.key, quote=f"{t.key} drags") for t in KNOWN]
    note = read_as(store, author=tom, passed_over=[ask_amount(each, KNOWN) for each in drafts])
    page = open_page(tom, f"?note={note.pk}")

    assert "from “SIGN drags” It seems to be about someone else's task" in page.text
    assert "Signage" not in page.text
    assert page.tap("1 day", question=Question.objects.first().pk).notices == GONE
    page.tap("Give the days", days="4")
    assert list(Change.objects.values_list("task", "days")) == [("PERMIT", 4)]


def test_other_peoples_overdue_work_is_not_put_to_them(callum, on):
    on(3, 30)
    page = open_page(callum).tap("Started")

    assert "Building permit" in Question.objects.get().ask.text
    assert ("permit" in page.text, page.buttons("What you said")) == (False, ["Undo"])


def test_forms_reach_nothing_of_anyone_elses(store, tom, callum):
    theirs = read_as(store, Fact(Kind.RISK, store.today(), "FITOUT"), author=callum, text="Hush")
    elsewhere = ProgrammeFactory()
    page = open_page(tom).tap("Started")

    assert page.tap("Done", task="FITOUT").notices == GONE
    assert page.tap("Send the note", text="Late", programme=elsewhere.pk).notices == GONE
    assert page.tap("Undo", change=theirs.changes.get().pk).notices == GONE
    assert "Hush" not in open_page(tom, f"?note={theirs.pk}").text
    assert "Fit-out" not in open_page(tom, "?programme=PRG-1&task=FITOUT").text
    assert [row[0] for row in counted()] == ["risk", "started"]


def _make_confidential(store, tom):
    tom.user = UserFactory(role=roles.ADMINISTRATOR)
    tom.save()
    Programme.objects.update(confidential=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "end",
    [
        _make_confidential,
        lambda store, tom: set_status(programme=store, status="cancelled", author=None),
        lambda store, tom: record(store, "complete"),
        lambda store, tom: record(store, "plan_amended", amendment=SetOwner("PERMIT", "Al Roy")),
    ],
    ids=["confidential", "cancelled", "complete", "handed on"],
)
def test_programme_that_is_no_longer_theirs_is_gone_even_from_an_open_page(store, slip, tom, end):
    page = open_page(tom)
    end(store, tom)

    assert open_page(tom).headings == ["Your tasks"]
    refused = [page.tap("Done"), page.tap("Send the note", text="Late")]
    assert [(each.notices, "Leeds" in each.text) for each in refused] == [(GONE, False)] * 2
    assert not Note.objects.exists()


def test_member_has_a_confidential_programme(store, tom):
    Programme.objects.update(confidential=True)
    store.members.add(tom)
    assert open_page(tom).headings == ["Your tasks", "Leeds", "Building permit"]


@pytest.fixture
def friday(store, tom, on):
    """The permit is due today, and Tom has been sent a check-in."""
    on(3, 22)
    run_review(programmes=Programme.objects.all())
    on(3, 26)


def test_all_as_planned_is_one_tap_and_can_be_undone_and_made_again(friday, tom):
    page, done = open_page(tom), [("done", "PERMIT", date(2027, 3, 26), "", tom)]
    assert "Building permit is done today" in page.text

    page.tap("All as planned")
    after = page.tap("All as planned")
    assert (after.notices, counted()) == (["Thank you. Your check-in is answered."], done)

    after.tap("Undo", "Check-in")
    undone = after.tap("Undo", "Check-in")
    assert counted() == []
    undone.tap("All as planned")
    assert counted() == done


def test_all_as_planned_leaves_out_what_has_changed_since_it_was_shown(friday, store, tom):
    page = open_page(tom)
    record(store, "slip", "PERMIT", 2)

    assert page.tap("All as planned").notices[0].startswith("Tasks with other news")
    assert [row[0] for row in counted()] == ["slip"]


def test_all_as_planned_takes_only_what_we_signed(friday, tom):
    page = open_page(tom)
    assert page.tap("All as planned", shown="e30:forged").headings == ["That was not saved"]
    assert counted() == []


def test_exception_returns_to_the_check_in(friday, tom):
    page = open_page(tom).follow("is done today").tap("New finish date", date="2027-03-31")
    assert "Building permit started on 1 Mar and finishes on 31 Mar" in page.text


def test_forty_programmes_are_a_list_drawn_in_few_queries(
    store, tom, django_assert_max_num_queries
):
    for number in range(39):
        ProgrammeFactory(store=f"Store {number}", manager=store.manager, plan=network_plan())

    with django_assert_max_num_queries(20):
        page = open_page(tom)

    assert (page.headings, page.forms) == (["Your tasks", "Your 40 stores"], [])
    after = page.follow("Store 7 ").tap("Started")
    assert after.headings[1:] == ["What you said", "Store 7", "Building permit"]


def test_note_box_comes_first_and_a_later_task_is_a_line_that_opens_it(callum):
    page = open_page(callum)

    assert [form.label for form in page.forms] == ["Send the note", "The site has stopped"]
    assert list(page.links) == ["Fit-out construction starts 29 Mar"]
    page.follow("Fit-out").tap("New start date", date="2027-03-31")
    assert counted() == [("will_start", "FITOUT", date(2027, 3, 31), "", callum)]


@pytest.mark.parametrize(
    ("day", "news", "has_buttons"),
    [(21, "", False), (22, "", True), (1, "started", True), (1, "blocked", True)],
)
def test_task_has_buttons_once_it_is_near_begun_or_blocked(
    store, callum, on, day, news, has_buttons
):
    on(3, day)
    if news:
        record(store, news, "FITOUT")

    page = open_page(callum)

    assert page.buttons("Leeds") == ["Send the note", "The site has stopped"]
    assert page.headings[-1] == ("Fit-out construction" if has_buttons else "Leeds")


def test_a_task_shows_its_last_safe_days(tom):
    assert "Start by 1 Mar and finish by 26 Mar to keep the date." in open_page(tom).text
