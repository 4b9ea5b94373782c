"""The three-way merge of a playbook's change, and what the trial makes of its amendments."""

from dataclasses import replace
from datetime import date
from random import Random

import pytest

from programmes.scheduling.amend import amended, describe, leave_out
from programmes.scheduling.amendments import (
    AddTask,
    CutLink,
    DropTask,
    Rename,
    SetDuration,
    SetEnd,
    SetFloat,
    SetLink,
    SetOwner,
)
from programmes.scheduling.merging import Running, merge
from programmes.scheduling.plan import Link, LinkKind, Method, Plan, Task
from reviews.rules import Fact, Kind, opening_state
from reviews.rules.trial import Trial

MONDAY = date(2027, 3, 1)
PEOPLE = {"Legal": ("Lena", 1), "Build": ("Bo", 2)}


def task(key, days, *after, role="Build", **more):
    return Task(key, key.title(), role, duration_days=days, links=tuple(map(Link, after)), **more)


BOOK = Plan(
    (
        task("LEASE", 5, role="Legal"),
        task("STRIP", 5, "LEASE"),
        task("SIGN", 2, "STRIP"),
        task("FIT", 10, "STRIP"),
        task("OPEN", 1, "FIT", "SIGN"),
    ),
    end_key="OPEN",
)
FIRE = task("FIRE", 20, "LEASE", role="Legal")
WITH_FIRE = amended(BOOK, [AddTask(FIRE, ("STRIP",), "STRIP"), CutLink("STRIP", "LEASE")])


def started(book, *edits):
    tasks = (replace(t, owner=PEOPLE[t.role][0], owner_id=PEOPLE[t.role][1]) for t in book.tasks)
    return amended(replace(book, tasks=tuple(tasks), start_date=MONDAY), edits)


def changed(plan, key, /, **values):
    return replace(
        plan, tasks=tuple(replace(t, **values) if t.key == key else t for t in plan.tasks)
    )


def rolled(new, own=None, old=BOOK, on=MONDAY, **how):
    own = own or started(old)
    how = {name: v if name == "target_dates" else frozenset(v) for name, v in how.items()}
    merged = merge(old, new, Running(own, on, **how))
    facts = [Fact(Kind.PLAN_AMENDED, on, amendment=each) for each in merged.amendments]
    plan = Trial(own, opening_state(own, manager="Mina"), on).tried(facts).current_plan
    return plan, [describe(each) for each in merged.amendments], [r.text for r in merged.remarks]


def waits(plan, key):
    return {link.predecessor for link in plan.task(key).links}


def test_a_new_step_takes_its_place_and_the_owner_of_its_role():
    plan, _, remarks = rolled(WITH_FIRE)

    assert (plan, remarks) == (started(WITH_FIRE), [])


def test_a_new_step_says_when_it_has_no_owner():
    plan, _, remarks = rolled(WITH_FIRE, leaver_ids=[1])

    assert plan.task("FIRE").owner == ""
    assert remarks == ["Fire has no owner, as nobody here has the role Legal."]


@pytest.mark.parametrize(
    ("how", "stands"),
    [
        ({"done": ["LEASE", "STRIP"]}, "is finished"),
        ({"begun": ["STRIP"]}, "has begun"),
        ({"due": ["STRIP"], "begun": ["FIT"]}, "later work has passed"),
    ],
)
def test_a_new_step_ahead_of_work_that_has_begun_holds_the_end(how, stands):
    plan, _, remarks = rolled(WITH_FIRE, **how)

    assert (waits(plan, "STRIP"), waits(plan, "OPEN")) == ({"LEASE"}, {"FIT", "SIGN", "FIRE"})
    assert remarks == [
        f"Fire comes before Strip, which {stands}. It is still to do, and Open waits for it."
    ]


def test_a_task_with_no_news_is_said_to_be_taken_as_not_begun():
    plan, _, (remark,) = rolled(WITH_FIRE, due=["STRIP"])

    assert waits(plan, "STRIP") == {"FIRE"}
    assert remark.startswith("Strip was due to start but is not reported started")


@pytest.mark.parametrize(
    ("own", "how", "remark"),
    [
        (SetDuration("FIT", 8), {}, "It stays 8 days, as it has been changed on this programme."),
        (None, {"with_finish": ["FIT"]}, "as the site has said when it will finish."),
        (None, {"done": ["FIT"]}, "Fit is finished, so it stays as it was."),
        (DropTask("FIT"), {}, "Fit is not in this programme, and stays out."),
    ],
)
def test_what_the_programme_has_is_kept_and_shown(own, how, remark):
    new = amended(BOOK, [SetDuration("FIT", 15), SetDuration("SIGN", 3)])

    _, edits, (said,) = rolled(new, started(BOOK, *filter(None, [own])), **how)

    assert edits == ["Make SIGN take 3 days"]
    assert said.endswith(remark)


def test_a_new_length_is_said_to_add_to_a_reported_delay():
    _, edits, remarks = rolled(amended(BOOK, [SetDuration("FIT", 15)]), delayed=["FIT"])

    assert edits == ["Make FIT take 15 days"]
    assert remarks == ["Fit has a reported delay, which counts on top of its new length."]


def test_a_change_already_made_by_hand_is_not_made_again():
    by_hand = AddTask(replace(FIRE, key="F1"), ("STRIP",))
    own = started(BOOK, by_hand, CutLink("STRIP", "LEASE"))

    assert rolled(WITH_FIRE, own)[1:] == ([], [])


def test_a_changed_id_is_the_same_work_then_and_later():
    second = changed(BOOK, "FIT", key="FITOUT")
    second = changed(second, "OPEN", links=(Link("FITOUT"), Link("SIGN")))
    third = amended(second, [SetDuration("FITOUT", 12)])

    assert rolled(second)[1:] == ([], [])
    assert rolled(third, started(BOOK), old=second)[1] == ["Make FIT take 12 days"]


def test_a_step_after_one_that_was_left_out_waits_for_what_that_did():
    new = amended(BOOK, [AddTask(task("LIGHT", 1, "SIGN"), ("OPEN",)), CutLink("OPEN", "SIGN")])

    plan, _, _ = rolled(new, started(leave_out(BOOK, ["SIGN"])))

    assert (plan.task("SIGN"), waits(plan, "LIGHT")) == (None, {"STRIP"})
    assert waits(plan, "OPEN") == {"FIT", "LIGHT"}


@pytest.mark.parametrize("how", ["done", "begun", "delayed", "with_news"])
def test_a_removed_task_stays_with_its_links_once_it_has_news(how):
    new = amended(BOOK, [CutLink("OPEN", "SIGN"), DropTask("SIGN")])

    assert waits(rolled(new)[0], "OPEN") == {"FIT"}
    _, edits, (remark,) = rolled(new, **{how: ["SIGN"]})
    assert edits == []
    assert remark.startswith("Sign is no longer in the playbook. It stays")


def test_a_link_that_would_loop_with_the_programme_s_own_is_a_conflict():
    new = amended(BOOK, [SetLink("FIT", Link("SIGN")), CutLink("FIT", "STRIP")])

    _, edits, (remark,) = rolled(new, started(BOOK, SetLink("SIGN", Link("FIT"))))

    assert edits == []
    assert remark.endswith("it would make a loop here.")


def test_a_new_step_that_undoes_a_cut_link_says_so():
    _, _, (remark,) = rolled(WITH_FIRE, started(BOOK, CutLink("STRIP", "LEASE")))

    assert remark.startswith("This programme had stopped Strip waiting for Lease.")


def test_the_end_can_be_replaced():
    new = amended(BOOK, [AddTask(task("GALA", 2, "OPEN")), SetEnd("GALA"), DropTask("OPEN")])

    assert rolled(new)[0] == started(new)


def test_a_fixed_length_is_shortened_only_if_it_is_no_longer_fixed():
    old = changed(BOOK, "FIT", fixed_length=True)

    assert rolled(changed(old, "FIT", duration_days=4), old=old)[1] == []
    assert rolled(changed(BOOK, "FIT", duration_days=4), old=old)[0].task("FIT").duration_days == 4


def test_limits_arrive_unless_the_programme_leaves_no_room():
    new = changed(changed(BOOK, "FIT", shortest_days=8), "OPEN", soft_links=("SIGN",))

    assert rolled(new)[0] == started(new)
    plan, _, (remark,) = rolled(new, started(BOOK, SetDuration("FIT", 6)))
    assert plan.task("FIT").shortest_days is None
    assert remark.endswith("leaves no room for it.")


def test_a_task_follows_its_new_role_unless_it_was_given_by_name():
    new = changed(BOOK, "SIGN", role="Legal")

    assert rolled(new)[0].task("SIGN").owner == "Lena"
    assert rolled(new, started(BOOK, SetOwner("SIGN", "Sam", 3)))[0].task("SIGN").owner == "Sam"


def test_an_allowance_is_dated_from_the_target_and_never_in_the_past():
    target = date(2027, 3, 31)
    old = Plan((Task("A", "a", lead_days=10, float_days=2),), Method.ALLOWANCE, chain=("A",))
    own = changed(old, "A", lead_days=None, baseline_finish_date=date(2027, 3, 21))
    late = Task("B", "b", lead_days=34, float_days=5)
    new = amended(changed(old, "A", lead_days=5), [AddTask(late, ("A",)), SetFloat("A", 1)])

    plan, _, _ = rolled(new, replace(own, target_date=target), old, target_dates=(target,))

    assert plan.chain == ("B", "A")
    assert [(each.baseline_finish_date, each.float_days) for each in plan.tasks] == [
        (date(2027, 3, 26), 1),
        (MONDAY, 1),
    ]


def edited(plan, random, prefix):
    """With a few edits that leave it sound, as links only ever point up the list."""
    for number in range(random.randint(0, 5)):
        keys = [each.key for each in plan.tasks]
        at = random.randrange(1, len(keys))
        key, above = keys[at], random.choice(keys[:at])
        new = task(f"{prefix}{number}", random.randint(0, 9), above)
        edits = [
            SetDuration(key, random.randint(0, 20)),
            SetLink(key, Link(above, random.choice(list(LinkKind)), random.randint(-1, 2))),
            CutLink(key, above),
            Rename(key, f"{key} {prefix}"),
            AddTask(replace(new, owner="Bo", owner_id=2) if plan.start_date else new, (key,), key),
            *([DropTask(above)] if len(keys) > 3 and above != "LEASE" else []),
        ]
        plan = amended(plan, [random.choice(edits)])
    return plan


def shape(plan):
    return {t.key: (replace(t, links=()), set(t.links)) for t in plan.tasks}


@pytest.mark.slow
def test_any_merge_can_be_recorded_spares_finished_work_and_is_done_once():
    for random in map(Random, range(200)):
        new, own = edited(BOOK, random, "N"), edited(started(BOOK), random, "L")
        done = [each.key for each in own.tasks[: random.randint(0, 2)]]

        plan, _, _ = rolled(new, own, done=done)

        assert shape(rolled(new)[0]) == shape(started(new))
        assert {t.key for t in new.tasks} - {t.key for t in BOOK.tasks} <= shape(plan).keys()
        assert [replace(plan.task(key), links=()) for key in done] == [
            replace(own.task(key), links=()) for key in done
        ]
        assert rolled(new, plan, old=new, done=done)[1] == []
