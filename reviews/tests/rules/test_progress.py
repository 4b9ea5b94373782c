from dataclasses import replace
from datetime import date

import pytest

from programmes.scheduling.amendments import AddTask, CutLink, DropTask, SetDuration, SetOffSite
from programmes.scheduling.plan import Link, LinkKind
from reviews import rules
from reviews.rules import PLAN, SITE, Objection, Unit
from reviews.tests.rules.progress import (
    SERIES,
    after,
    amended,
    answer,
    dates,
    feb,
    jan,
    june,
    may,
    opening,
    plan_of,
    position,
    said,
    task,
)

SLIP, HOLDS = "CRITICAL_PATH_SLIP", ("ON_TRACK", "", "", 0)
# SIDE ends on 8 January and has 10 working days of float.
FORKED = plan_of(task("A", 10), task("B", 5, "A"), task("SIDE", 5), task("OPEN", 1, "B", "SIDE"))
# B runs from 11 to 15 January, to finish with A.
TOGETHER = plan_of(task("A", 10), task("B", 5, Link("A", LinkKind.FF)), task("OPEN", 1, "B"))


@pytest.fixture(scope="module")
def store():
    return opening()


def on_plan_until(plan, day):
    due = [each for each in after(plan, on=day).positions if each.finish_date < day]
    return [said(day, "done", each.key) for each in due]


def test_a_stopped_site_is_flagged_at_once_and_then_loses_a_day_a_day(store):
    news = [on_plan_until(store, may(19)), said(may(19), "blocked", SITE, reason="contractor")]
    first, later = (after(store, *news, on=day).outcome() for day in (may(19), june(2)))

    assert (first.verdict, first.flagged, first.impact_days) == ("ON_TRACK", True, 0)
    assert (later.verdict, later.cause, later.impact_days) == (SLIP, SITE, 14)
    assert (later.blocks[0].lost_days, later.binding_task) == (10, "PARTITION")
    assert later.rationale == (
        "The site has been blocked since 19 May (reason: contractor) and has lost 10 working days, "
        "so the date moves by 14 calendar days to no earlier than 26 Aug, and the first task held "
        f"on that path is {store.task('PARTITION').name}."
    )
    assert [each.key for each in after(store, *news, on=june(2)).positions if each.own_days] == []


def test_a_late_will_start_binds(store):
    trial = after(store, said(may(19), "will_start", "CEILING", date=june(18)))
    assert answer(trial) == (SLIP, "CEILING", "CEILING", 7)


@pytest.mark.parametrize(
    ("fact", "finish"),
    [
        (said(may(19), "remaining", "PARTITION", 10), june(2)),
        (said(may(19), "percent", "PARTITION", percent=90), may(27)),
    ],
)
def test_work_left_on_the_opening_playbook(store, fact, finish):
    assert position(after(store, fact), "PARTITION").finish_date == finish


@pytest.mark.parametrize(
    ("facts", "b", "reading"),
    [
        # The day of the report is no evidence of lateness.
        ([said(jan(20), "started", "B")], (jan(18), jan(22)), HOLDS),
        ([said(jan(20), "started", "B", date=jan(20))], (jan(20), jan(26)), (SLIP, "B", "B", 2)),
        # An early start pulls no follower ahead of its baseline.
        ([said(jan(11), "started", "B")], (jan(11), jan(15)), HOLDS),
        ([said(jan(18), "remaining", "B", 1)], (jan(18), jan(19)), HOLDS),
        (
            [said(jan(11), "started", "B"), said(jan(12), "slip", "B", 3)],
            (jan(11), jan(20)),
            HOLDS,
        ),
        # A start that was inherited is still the earlier task's delay.
        (
            [
                said(jan(8), "slip", "A", 5),
                said(jan(25), "done", "A"),
                said(jan(26), "started", "B", date=jan(26)),
            ],
            (jan(26), feb(1)),
            (SLIP, "A", "B", 8),
        ),
        # A known start is changed only by a start with a date.
        (
            [said(jan(19), "started", "B", date=jan(19)), said(jan(21), "started", "B")],
            (jan(19), jan(25)),
            (SLIP, "B", "B", 1),
        ),
        # A newer will_start replaces an older, and absorbs delay until that passes it.
        (
            [
                said(jan(5), "will_start", "B", date=jan(28)),
                said(jan(6), "will_start", "B", date=jan(21)),
                said(jan(7), "slip", "A", 2),
            ],
            (jan(21), jan(27)),
            (SLIP, "B", "B", 3),
        ),
        (
            [said(jan(5), "will_start", "B", date=jan(21)), said(jan(7), "slip", "A", 4)],
            (jan(22), jan(28)),
            (SLIP, "A", "A", 4),
        ),
        # The share is of the planned duration, rounded up, and a firmer figure wins.
        (
            [said(jan(18), "slip", "B", 1), said(jan(25), "percent", "B", percent=50)],
            (jan(18), jan(28)),
            (SLIP, "B", "B", 4),
        ),
        (
            [[said(jan(21), "remaining", "B", 1), said(jan(21), "percent", "B", percent=10)]],
            (jan(18), jan(22)),
            HOLDS,
        ),
        ([said(jan(11), "percent", "B", percent=90)], (jan(11), jan(22)), HOLDS),
    ],
)
def test_starts_and_work_left(facts, b, reading):
    trial = after(SERIES, *facts)
    assert (dates(trial)["B"], answer(trial)) == (b, reading)


def test_a_task_let_go_by_its_followers_start_must_still_finish_before_the_end():
    trial = after(SERIES, said(jan(11), "started", "B"), said(jan(12), "slip", "A", 8))
    assert dates(trial) == {"A": (jan(4), jan(27)), "B": (jan(11), jan(15)), "OPEN": (jan(28),) * 2}
    assert answer(trial) == (SLIP, "A", "A", 3)


def test_a_link_to_its_finish_still_holds_a_task_that_has_begun():
    trial = after(TOGETHER, said(jan(5), "started", "B"), said(jan(6), "slip", "A", 2))
    assert (dates(trial)["B"], answer(trial)) == ((jan(5), jan(19)), (SLIP, "A", "A", 2))
    assert position(trial, "A").float_days == -2


@pytest.mark.parametrize(
    ("plan", "facts", "finish", "own"),
    [
        (SERIES, [said(jan(20), "percent", "B", percent=50)], jan(29), 0),
        (SERIES, [said(jan(12), "percent", "B", percent=50)], jan(29), 0),
        (TOGETHER, [said(jan(11), "started", "B"), said(jan(12), "slip", "B", 2)], jan(26), 2),
        (TOGETHER, [said(jan(11), "started", "B"), said(jan(22), "done", "B")], jan(22), 0),
    ],
)
def test_a_task_under_way_is_not_blamed_for_what_it_had_inherited(plan, facts, finish, own):
    trial = after(plan, said(jan(5), "slip", "A", 5), *facts)
    b = position(trial, "B")
    assert (b.finish_date, b.own_days, trial.outcome().cause) == (finish, own, "A")


def test_a_start_holds_no_new_task_to_days_that_were_won_back():
    facts = amended(jan(4), SetDuration("A", 15)), said(jan(5), "recovery", "A", 5)
    trial = after(SERIES, *facts, amended(jan(5), AddTask(task("NEW", 2, "A"))))
    assert dates(trial.tried([said(jan(5), "started", "A")])) == dates(trial)


def test_a_new_task_let_go_by_a_start_must_still_finish_before_the_end():
    extra = amended(jan(4), AddTask(task("NEW", 20), ("B",)))
    trial = after(SERIES, extra, said(jan(18), "started", "B"))
    assert dates(trial)["OPEN"] == (feb(1), feb(1))


def test_a_start_leaves_a_milestone_on_its_day_off():
    plan = plan_of(task("NOTICE", 6, elapsed=True), task("END", 0, "NOTICE"))
    assert dates(after(plan, said(jan(5), "started", "NOTICE")))["END"] == (jan(9), jan(9))


def test_a_will_start_that_passes_unreported_keeps_its_dates_but_is_unconfirmed():
    facts = said(jan(5), "will_start", "B", date=jan(18)), said(jan(15), "done", "A")
    assert after(SERIES, *facts, on=jan(18)).outcome().unconfirmed == ()
    outcome = after(SERIES, *facts, on=jan(20)).outcome()
    [late] = outcome.unconfirmed
    assert (outcome.forecast_date, outcome.flagged) == (jan(25), True)
    assert (late.task, late.start_date, late.would_end_date, late.float_days) == (
        "B",
        jan(18),
        jan(27),
        -2,
    )


@pytest.mark.parametrize(
    ("facts", "on", "end"),
    [
        ([said(jan(6), "blocked", "A")], jan(11), jan(28)),
        ([said(jan(8), "blocked", "A", date=jan(6))], jan(11), jan(28)),
        ([said(jan(6), "blocked", "A"), said(jan(8), "blocked", "A")], jan(11), jan(28)),
        # It loses days only once its start has come, and has a day left even if it is overdue.
        ([said(jan(6), "blocked", "B")], jan(18), jan(25)),
        ([said(jan(6), "blocked", "B")], jan(20), jan(27)),
        ([said(jan(20), "blocked", "A")], jan(20), jan(28)),
        # The site does not hold what is overdue, and a day is lost once.
        ([said(jan(26), "blocked", SITE)], feb(8), jan(25)),
        ([said(jan(6), "blocked", "A"), said(jan(7), "blocked", SITE)], jan(11), jan(28)),
        ([said(jan(11), "slip", SITE, 3)], feb(1), jan(28)),
        ([said(jan(11), "slip", SITE, 7, unit=Unit.CALENDAR_DAYS)], feb(1), feb(1)),
        ([said(jan(7), "blocked", SITE), said(jan(11), "slip", SITE, 3)], jan(11), jan(28)),
        # What clears it, and what does not.
        ([said(jan(6), "blocked", "A"), said(jan(8), "unblocked", "A")], jan(15), jan(27)),
        (
            [said(jan(6), "blocked", "A"), said(jan(12), "unblocked", "A", date=jan(7))],
            jan(15),
            jan(26),
        ),
        (
            [said(jan(6), "blocked", "A"), said(jan(8), "forecast", "A", date=jan(20))],
            jan(15),
            jan(28),
        ),
        (
            [said(jan(6), "blocked", "B"), said(jan(8), "will_start", "B", date=jan(19))],
            jan(22),
            jan(26),
        ),
        ([said(jan(6), "blocked", "B"), said(jan(19), "started", "B")], jan(22), jan(26)),
        (
            [said(jan(20), "blocked", "B"), said(jan(22), "started", "B", date=jan(18))],
            jan(25),
            jan(28),
        ),
        ([said(jan(6), "blocked", "A"), said(jan(18), "done", "A")], jan(22), jan(26)),
        ([said(jan(6), "blocked", "A"), said(jan(11), "remaining", "A", 4)], jan(13), jan(27)),
        (
            [
                said(jan(5), "started", "A"),
                said(jan(6), "blocked", "A"),
                said(jan(7), "started", "A"),
            ],
            jan(11),
            jan(28),
        ),
        (
            [said(jan(6), "blocked", SITE), said(jan(8), "forecast", "A", date=jan(15))],
            jan(12),
            jan(27),
        ),
    ],
)
def test_what_a_block_costs(facts, on, end):
    assert after(SERIES, *facts, on=on).outcome().forecast_date == end


@pytest.mark.parametrize("mark", [{"off_site": True}, {"fixed_length": True}, {"elapsed": True}])
def test_the_site_does_not_hold_work_that_goes_on_without_it(mark):
    plan = plan_of(task("A", 10, **mark), task("OPEN", 1, "A"))
    trial = after(plan, said(jan(5), "blocked", SITE), on=jan(12))
    assert (answer(trial), trial.outcome().blocks[0].held) == (HOLDS, ())


def test_marking_a_task_off_site_gives_back_what_the_stoppage_cost_it():
    facts = said(jan(6), "blocked", SITE), amended(jan(13), SetOffSite("A", True))
    assert dates(after(SERIES, *facts))["A"] == (jan(4), jan(15))


@pytest.mark.parametrize(
    ("blocked", "off_site", "a_finish"),
    [(SITE, False, jan(22)), (SITE, True, jan(15)), ("B", False, jan(15))],
)
def test_a_task_held_by_its_finish_loses_each_blocked_day_once(blocked, off_site, a_finish):
    plan = replace(TOGETHER, tasks=(task("A", 10, off_site=off_site), *TOGETHER.tasks[1:]))
    trial = after(plan, said(jan(14), "blocked", blocked), on=jan(21))
    assert dates(trial) == {
        "A": (jan(4), a_finish),
        "B": (jan(11), jan(22)),
        "OPEN": (jan(25),) * 2,
    }


@pytest.mark.parametrize(
    ("facts", "own", "cause"),
    [
        # The stoppage held B itself, or the task before it.
        ([said(jan(25), "slip", SITE, 5), said(jan(25), "will_start", "B", date=jan(25))], 0, SITE),
        ([said(jan(25), "slip", SITE, 5), said(jan(25), "will_start", "B", date=jan(26))], 1, SITE),
        ([said(jan(11), "slip", SITE, 5), said(jan(12), "will_start", "B", date=jan(26))], 1, SITE),
        # It was going to wait in any case.
        ([said(jan(5), "will_start", "B", date=jan(26)), said(jan(25), "slip", SITE, 5)], 6, "B"),
        ([said(jan(5), "will_start", "B", date=jan(26)), said(jan(11), "slip", SITE, 5)], 1, "B"),
    ],
)
def test_a_date_to_start_does_not_make_a_stoppage_the_tasks_own_delay(facts, own, cause):
    trial = after(SERIES, *facts)
    assert (position(trial, "B").own_days, trial.outcome().cause) == (own, cause)


@pytest.mark.parametrize(
    ("facts", "caveat"),
    [
        (
            [said(jan(8), "blocked", "A"), said(jan(11), "blocked", "A", date=jan(5))],
            "The block on record, since 8 Jan, keeps that date.",
        ),
        (
            [said(jan(8), "blocked", "A"), said(jan(11), "started", "A", date=jan(5))],
            "The task had begun before its block of 8 Jan, which stays.",
        ),
        ([said(jan(8), "slip", SITE, 2), said(jan(11), "slip", SITE, 2)], "count only once"),
        ([said(jan(8), "blocked", SITE), said(jan(11), "slip", SITE, 1)], "count only once"),
    ],
)
def test_news_of_a_block_that_does_not_count_as_given_says_so(facts, caveat):
    [found] = after(SERIES, *facts).caveats
    assert caveat in found


def test_a_new_baseline_leaves_what_follows_a_finished_milestone_where_it_was():
    plan = plan_of(task("KEYS", 0), task("OPEN", 1, "KEYS"))
    trial = after(plan, said(jan(4), "blocked", "KEYS"), said(jan(7), "done", "KEYS"))
    fresh = rules.rebaselined(plan, trial.state, on=jan(7))
    assert dates(after(fresh, on=jan(7))) == dates(trial)


def test_the_stoppage_stays_the_cause_after_it_ends_and_the_work_is_done():
    facts = said(jan(6), "blocked", SITE), said(jan(11), "unblocked", SITE)
    assert answer(after(SERIES, *facts)) == (SLIP, SITE, "A", 3)
    trial = after(SERIES, *facts, said(jan(21), "done", "A"))
    assert (answer(trial), position(trial, "A").own_days) == ((SLIP, SITE, "B", 3), 0)


def test_a_short_stoppage_does_not_take_the_blame_for_a_long_slip():
    facts = said(jan(5), "slip", "A", 10), said(feb(1), "done", "A"), said(feb(3), "slip", SITE, 2)
    assert answer(after(SERIES, *facts)) == (SLIP, "A", "B", 16)


@pytest.mark.parametrize(
    ("on", "critical", "moves_from", "reading"),
    [
        (jan(6), False, jan(21), HOLDS),
        (jan(20), False, jan(21), ("FLOAT_EXHAUSTED", "", "SIDE", 0)),
        (jan(21), True, None, (SLIP, "SIDE", "SIDE", 1)),
    ],
)
def test_a_block_off_the_path_says_when_it_will_move_the_date(on, critical, moves_from, reading):
    trial = after(FORKED, said(jan(6), "blocked", "SIDE"), on=on)
    [block] = trial.outcome().blocks
    assert (block.critical, block.moves_from_date, answer(trial)) == (critical, moves_from, reading)


def test_a_block_is_listed_though_the_plan_cannot_be_judged():
    plan = plan_of(task("A", None), task("OPEN", 1, "A"))
    outcome = after(plan, said(jan(5), "blocked", "OPEN"), on=jan(8)).outcome()
    assert (outcome.verdict, outcome.blocked) == ("CONTEXT_INCOMPLETE", True)


@pytest.mark.parametrize(
    ("more", "on", "is_open"),
    [
        ([], feb(1), True),
        ([], feb(2), False),
        ([said(jan(6), "slip", "A", 1)], jan(7), True),
        ([said(jan(6), "started", "B")], jan(7), False),
        ([said(jan(6), "risk_closed", "B")], jan(7), False),
        ([said(jan(4), "blocked", "B"), said(jan(6), "unblocked", "B")], jan(7), False),
    ],
)
def test_a_risk_stays_open_until_there_is_news_or_four_weeks_pass(more, on, is_open):
    risks = after(SERIES, said(jan(5), "risk", "B"), *more, on=on).outcome().risks
    assert [each.task for each in risks] == (["B"] if is_open else [])


def test_a_new_task_is_not_put_in_the_past():
    extra = AddTask(task("NEW", 10), ("OPEN",))
    trial = after(SERIES, said(jan(15), "done", "A"), amended(jan(21), extra))
    assert (dates(trial)["NEW"], answer(trial)) == ((jan(21), feb(3)), (SLIP, PLAN, "NEW", 10))
    assert trial.caveats == [
        "It is capped, as no work can be put in the past: NEW starts on 21 Jan rather than 4 Jan."
    ]


@pytest.mark.parametrize("amendment", [CutLink("B", "A"), DropTask("A")])
def test_freeing_a_task_starts_it_no_earlier_than_today(amendment):
    trial = after(SERIES, said(jan(8), "slip", "A", 15), amended(feb(1), amendment))
    assert (dates(trial)["B"], trial.outcome().forecast_date) == ((feb(1), feb(5)), feb(8))


def test_a_shorter_duration_finishes_no_earlier_than_today_and_can_be_put_back(store):
    on, was = date(2027, 4, 26), store.task("PERMIT").duration_days
    trial = after(store, amended(on, SetDuration("PERMIT", 5)))
    assert position(trial, "PERMIT").finish_date == on
    assert "finishes on 26 Apr rather than 29 Mar" in trial.caveats[0]
    undone = trial.tried([amended(on, SetDuration("PERMIT", was))])
    assert dates(undone) == dates(after(store, on=on))


@pytest.mark.parametrize(
    ("on", "days", "finish", "caveat"),
    [
        (jan(11), 2, jan(27), None),
        (
            jan(11),
            12,
            jan(15),
            "A recovers only 10 of the 12 working days: no task is brought ahead of its baseline "
            "finish, so it finishes on 15 Jan.",
        ),
        (
            jan(25),
            10,
            jan(25),
            "It is capped, as no work can be put in the past: A finishes on 25 Jan "
            "rather than 15 Jan.",
        ),
        (
            feb(3),
            3,
            jan(29),
            "It is capped, as no work can be put in the past: A finishes on 29 Jan "
            "rather than 26 Jan.",
        ),
    ],
)
def test_a_recovery_that_is_capped_says_why(on, days, finish, caveat):
    trial = after(SERIES, said(jan(5), "slip", "A", 10), said(on, "recovery", "A", days))
    assert (dates(trial)["A"][1], trial.caveats) == (finish, [caveat] if caveat else [])


def test_a_change_stored_before_the_guard_replays_as_it_did():
    facts = [said(jan(8), "slip", "A", 15), amended(feb(1), CutLink("B", "A"))]
    state = rules.advance(SERIES, rules.opening_state(SERIES, manager=""), facts)
    assert rules.judge(SERIES, state, rules.Told(), feb(1)).forecast_date == jan(11)


def test_a_slip_that_its_date_turns_into_good_news_is_warned_of():
    forecasts = (
        said(jan(8), "forecast", "B", date=jan(29)),
        said(jan(8), "forecast", "A", date=jan(20)),
    )
    trial = after(SERIES, *forecasts, said(jan(6), "slip", "A", 3))
    assert trial.outcome().forecast_date == feb(1)
    assert (
        trial.warnings
        == trial.caveats
        == [
            "“A +3 days” is dated 6 Jan, so it counts before later reports that say where tasks "
            "stand, and the date comes forward from 4 Feb to 1 Feb."
        ]
    )


def test_later_work_offers_the_overdue_tasks_before_it_and_closes_none():
    trial = after(FORKED, said(jan(19), "started", "B"))
    assert trial.overdue_before() == [said(jan(19), "done", "A", date=jan(15))]
    assert trial.state.done == {}


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ([said(jan(8), "done", "A", date=date(2020, 1, 8))], "long before the plan starts"),
        ([said(jan(8), "started", "A", date=date(2026, 1, 5))], "check the year"),
        ([said(jan(8), "complete", date=date(2020, 1, 8))], "check the year"),
        ([said(jan(8), "risk", "B"), said(date(2020, 1, 8), "done", "A")], "check the year"),
        (
            [[said(jan(8), "started", "A", date=jan(7)), said(jan(8), "done", "A", date=jan(6))]],
            "A started on 7 Jan, so it cannot finish before that",
        ),
        ([said(jan(8), "started", "A", date=jan(9))], "cannot have started on 9 Jan"),
        (
            [said(jan(8), "started", "A"), said(jan(8), "will_start", "A", date=jan(12))],
            "A started on 4 Jan",
        ),
        ([said(jan(8), "unblocked", "A")], "A is not blocked"),
        ([said(jan(8), "unblocked", SITE)], "The site is not blocked"),
        ([said(jan(8), "blocked", "A"), said(jan(7), "unblocked", "A")], "as things stood then"),
        ([said(jan(8), "done", SITE)], "not of the whole site"),
        ([said(jan(8), "percent", "A", percent=100)], "from 1 to 99"),
        ([said(jan(8), "risk", "A", reason="gremlins")], "must be one of authority"),
        ([said(jan(8), "risk_closed", "A")], "no open risk"),
        ([said(jan(8), "done", "A"), said(jan(8), "blocked", "A")], "already done"),
    ],
)
def test_what_cannot_be_so_is_refused_with_its_cause(facts, cause):
    with pytest.raises(Objection, match=cause):
        after(SERIES, *facts)


def test_a_fixed_length_task_cannot_have_less_left_than_its_length_gives():
    plan = replace(SERIES, tasks=(task("A", 10, fixed_length=True), *SERIES.tasks[1:]))
    with pytest.raises(Objection, match="fixed length"):
        after(plan, said(jan(8), "remaining", "A", 2))
    assert dates(after(plan, said(jan(8), "remaining", "A", 5)))["A"] == (jan(4), jan(15))
