from datetime import date, timedelta

import pytest
from django.urls import reverse

from openclose_site.pages import working
from openclose_site.tests.pages.reading import Asking, page, report, served, table_of, text_of
from programmes import roles
from programmes.actions.programmes import set_status
from programmes.models import Programme
from programmes.scheduling.amendments import DropTask
from programmes.tests.factories import ProgrammeFactory
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import record_changes, void_change
from reviews.actions.weekly import run_review
from reviews.models import Change, Note, Source
from reviews.rules import Fact, Kind
from reviews.tests.recording import record

DAY, WEEK = timedelta(days=1), timedelta(days=7)


def post(client, programme, text, key="form-1"):
    return client.post(page("post-note", programme), {"text": text, "key": key}, follow=True)


def test_the_working_takes_each_change_from_the_float(client, clock, manager, allowance):
    report(allowance, "Meter fit is 4 days late", "slip", "UTIL", 4, author=manager)
    record(allowance, "slip", "SIGN", 1)
    run_review()
    clock.shift(DAY)
    record(allowance, "recovery", "UTIL", 1)
    void_change(change=record(allowance, "slip", "UTIL", 9), person=manager, reason="Typo")

    assert table_of(client.get(page("programme", allowance)), "working") == [
        ["Float on the baseline", "", "2", "2 Aug 2027"],
        [
            "Utility connection +4 days Meter fit is 4 days late 1 Mar 2027 · Mina Patel · Slack",
            *("−4", "−2", "4 Aug 2027"),
        ],
        [
            "Utility connection -1 day 2 Mar 2027 · Web · not yet in a reading",
            *("+1", "−1", "3 Aug 2027"),
        ],
    ]


def test_the_working_shows_float_that_another_task_took(client, network):
    record(network, "slip", "PERMIT", 3)
    record(network, "slip", "SIGN", 2)

    lines = client.get(page("programme", network, task="SIGN")).context["working"].lines

    assert [(line.changes[0].task, line.days, line.float_days) for line in lines] == [
        ("PERMIT", -3, 12),
        ("SIGN", -2, 10),
    ]


def test_a_long_working_sums_old_changes_and_still_adds_up(client, network, monkeypatch):
    monkeypatch.setattr(working, "REPORTS_TRACED", 1)
    for task in ("PERMIT", "PERMIT", "SIGN", "PERMIT"):
        record(network, "slip", task, 1)

    rows = table_of(client.get(page("programme", network, task="SIGN")), "working")

    assert rows[1][0].startswith("2 changes to other tasks")
    assert [row[1:3] for row in rows] == [["", "15"], ["−2", "13"], ["−1", "12"], ["−1", "11"]]


def test_now_stands_beside_the_last_reading(client, allowance):
    run_review()
    record(allowance, "slip", "LEASE", 3)

    text = text_of(client.get(page("programme", allowance)))

    assert "As it stands now Date is slipping" in text
    assert "Last reading, 1 Mar 2027 On track" in text
    assert "New since the review: 3 days later · Was on track · 1 newer change" in text


def test_a_programme_that_nobody_is_watching_is_not_green(client, manager):
    unread, held = ProgrammeFactory(review_weekday=3), ProgrammeFactory()
    run_review(programmes=Programme.objects.filter(pk=held.pk))
    set_status(programme=held, status="on_hold", author=None, reason="Landlord")

    for programme in (unread, held):
        assert client.get(page("programme", programme)).context["summary"].badge.tone == ""
        assert "badge good" not in served(client.get(page("what-if", programme))).text


def test_the_gantt_chart_puts_baseline_forecast_and_float_on_one_scale(client, network):
    record(network, "slip", "PERMIT", 5)

    gantt = client.get(page("programme", network)).context["gantt"]

    permit, fitout, sign, opening = gantt.bars
    assert [bar.task.key for bar in gantt.bars if bar.driving] == ["PERMIT", "FITOUT", "OPEN"]
    assert [bar.task.key for bar in gantt.bars if bar.binding] == ["PERMIT"]
    # 1 March to 3 May is 64 days, with two of margin on each side.
    day = 100 / 68
    assert permit.baseline.x == permit.forecast.x == pytest.approx(2 * day, abs=0.02)
    assert (permit.baseline.width, permit.forecast.width) == pytest.approx(
        (26 * day, 33 * day), abs=0.02
    )
    assert (sign.spare.x, sign.spare.width) == pytest.approx(
        (sign.forecast.end, 14 * day), abs=0.02
    )
    assert fitout.spare is None
    assert opening.baseline.end == gantt.target.x


def test_the_gantt_chart_leaves_out_finished_work_unless_asked(client, allowance):
    record(allowance, "done", "LEASE")

    def shown(**query):
        bars = client.get(page("programme", allowance, **query)).context["gantt"].bars
        return [bar.task.key for bar in bars]

    assert shown() == shown(tasks="nonsense") == ["UTIL", "SIGN"]
    assert shown(tasks="all") == ["LEASE", "UTIL", "SIGN"]


def test_a_finished_task_is_not_out_of_float(client, clock, manager, network):
    record(network, "slip", "PERMIT", 5)
    clock.move_to(date(2027, 4, 5))
    client.force_login(manager.user)
    record(network, "done", "PERMIT")

    bars = client.get(page("programme", network)).context["gantt"].bars

    assert [bar.float_days for bar in bars] == [None, -5, 10, -5]


def test_the_weekly_charts_mark_late_missed_and_rebaselined_weeks(client, clock, manager, network):
    run_review()
    clock.shift(2 * WEEK)
    record(network, "slip", "PERMIT", 5)
    run_review()
    clock.shift(WEEK)
    rebaseline(programme=network, author=manager, reason="Agreed")
    run_review()
    client.force_login(manager.user)

    response = client.get(page("programme", network))

    trend = response.context["trend"]
    heights = {tick.label: tick.at for tick in trend.spare.ticks}
    assert [point.late for point in trend.forecast.points] == [False, True, False]
    assert trend.spare.points[0].y == heights["0"] < heights["−4"] < trend.spare.points[1].y
    assert [week.label for week in trend.missed + trend.rebaselined] == [
        "8 Mar 2027",
        "22 Mar 2027",
    ]
    assert "The first target was 26 Apr 2027: a drift of +7 days." in text_of(response)


def test_a_note_is_read_at_once_and_the_page_says_what_follows(client, allowance):
    text = text_of(post(client, allowance, "TAG: SLIP UTIL 3d"))

    assert "Recorded Utility connection +3 days" in text
    assert "It had 2 days of float, so the date moves to 3 Aug." in text


def test_a_notes_question_is_answered_in_place(client, allowance, monkeypatch):
    monkeypatch.setattr("reviews.actions.notes.configured_reader", lambda: Asking("UTIL"))
    asked = post(client, allowance, "The meter is late")
    assert '<button class="button small" name="option" value="0">3 days</button>' in asked.text

    url = reverse("answer-question", args=[Note.objects.get().questions.get().pk])
    answered = client.post(url, {"option": "0", "next": asked.context["here"]}, follow=True)

    assert answered.context["effect"] == "it had 2 days of float, so the date moves to 3 Aug"


def test_a_slow_reader_is_not_waited_for(client, allowance, monkeypatch):
    monkeypatch.setattr("openclose_site.pages.views.notes.reading_is_quick", lambda: False)

    assert "Waiting to be read" in text_of(post(client, allowance, "TAG: SLIP UTIL 3d"))
    assert not Change.objects.exists()


def test_a_double_click_posts_once_but_other_words_are_never_dropped(client, allowance):
    for text in ("Thanks", "Thanks", "Thanks again"):
        post(client, allowance, text)

    assert [note.text for note in Note.objects.all()] == ["Thanks again", "Thanks"]


def test_a_refused_note_is_given_back_with_the_cause(client, allowance):
    response = post(client, allowance, "word " * 1000)

    assert response.status_code == 400
    assert "the limit is 4,000" in text_of(response)
    assert "word " * 1000 in response.text


@pytest.mark.parametrize("role", [roles.VIEWER, roles.PROGRAMME_MANAGER])
def test_only_its_manager_writes_to_a_programme(client, sign_in, role):
    programme = ProgrammeFactory()
    sign_in(role)

    assert "<textarea" not in served(client.get(page("programme", programme))).text
    assert post(client, programme, "Late").status_code == 403
    assert client.post(page("apply-what-if", programme)).status_code == 403


@pytest.mark.parametrize("note", ["x", "-1", "9" * 40, "²"])
def test_a_note_id_that_is_none_of_ours_is_ignored(client, allowance, note):
    assert client.get(page("programme", allowance, note=note, task="\0")).context["note"] is None


def test_the_history_is_newest_first_and_can_be_narrowed(client, clock, allowance):
    clock.shift(DAY)
    report(allowance, "Lease is late", "slip", "LEASE", 2)
    run_review()
    clock.shift(DAY)
    facts = [Fact(Kind.SLIP, date(2027, 3, 3), task, 1) for task in ("UTIL", "SIGN")]
    record_changes(programme=allowance, facts=facts, author=None, source=Source.API)

    def events(**query):
        return client.get(page("programme-history", allowance, **query)).context["events"]

    assert [e.kind for e in events()] == ["change", "message", "reading", "note", "baseline"]
    assert [change.task for change in events()[0].row] == ["UTIL", "SIGN"]
    assert [event.kind for event in events(show="changes")] == ["change", "note"]


@pytest.mark.parametrize("rebaselined", [False, True])
def test_the_history_names_a_task_that_has_been_dropped(client, manager, network, rebaselined):
    record(network, "slip", "SIGN", 2)
    record(network, "plan_amended", amendment=DropTask("SIGN"))
    if rebaselined:
        rebaseline(programme=network, author=manager, reason="Agreed")

    text = text_of(client.get(page("programme-history", network)))

    assert "Signage install +2 days" in text
    assert "SIGN" not in text


def test_a_capped_recovery_says_why(client, allowance):
    record(allowance, "slip", "UTIL", 1)
    capped = record(allowance, "recovery", "UTIL", 5)

    response = client.get(page("programme", allowance, task="UTIL"))

    assert "recovers only 1 of the 5" in capped.caveat
    assert capped.caveat in table_of(response, "working")[-1][0]
    assert capped.caveat in text_of(client.get(page("programme-history", allowance)))
