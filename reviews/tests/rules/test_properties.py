from dataclasses import replace
from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from programmes.scheduling.amendments import AddTask, DropTask, SetDuration, SetFloat, SetOwner
from programmes.scheduling.plan import Link, Plan, Task
from reviews import rules
from reviews.rules import Fact, Kind, State, Told
from reviews.tests.rules.allowances import PLAN, TODAY, reviews_of, slip, state_after

KEYS = [task.key for task in PLAN.tasks]
NETWORK = Plan(
    tasks=(
        Task("LEASE", duration_days=5),
        Task("UTIL", duration_days=3, links=(Link("LEASE"),)),
        Task("SIGN", duration_days=2, links=(Link("LEASE"),)),
        Task("FITOUT", duration_days=8, links=(Link("UTIL"),)),
        Task("STOCK", duration_days=2, links=(Link("FITOUT"), Link("SIGN"))),
    ),
    start_date=TODAY,
    target_date=TODAY + timedelta(30),
    end_key="STOCK",
)
STATE, TOLD = TypeAdapter(State), TypeAdapter(Told)

plans = st.sampled_from([PLAN, NETWORK])
keys = st.sampled_from([*KEYS, "NEW"])
amounts = st.integers(0, 12)
amendments = st.one_of(
    st.builds(DropTask, keys),
    st.builds(SetFloat, keys, st.none() | amounts),
    st.builds(SetDuration, keys, amounts),
    st.builds(SetOwner, keys, st.sampled_from(["Yan", "Zed"]), st.none()),
    st.builds(AddTask, keys.map(lambda key: Task(key, duration_days=1)), st.just(())),
)
facts = st.builds(
    Fact,
    kind=st.sampled_from([Kind.SLIP, Kind.SLIP, Kind.RECOVERY, *Kind]),
    on=st.dates(TODAY, TODAY + timedelta(3)),
    task=keys,
    days=amounts,
    date=st.none() | st.dates(TODAY, TODAY + timedelta(90)),
    name=st.just("Noor"),
    amendment=amendments,
    note_id=st.sampled_from([None, 1, 2]),
)
weeks = st.lists(st.lists(facts, max_size=4), max_size=5)


@given(plans, weeks)
def test_carried_state_equals_a_replay_of_all_the_changes(plan, batches):
    carried, history = state_after(plan=plan), []
    for batch in batches:
        history += batch
        if rules.replay_needed(carried, [fact.on for fact in batch]):
            carried = state_after(*history, plan=plan)
        else:
            carried = rules.advance(plan, carried, batch)
        carried = STATE.validate_json(STATE.dump_json(carried))

    assert carried == state_after(*history, plan=plan)


@given(st.data())
def test_late_tasks_with_float_left_never_escalate(data):
    slips = [
        slip(task.key, 1)
        for task in PLAN.tasks
        if task.float_days > 1
        for _ in range(data.draw(st.integers(1, task.float_days - 1)))
    ]
    slips = data.draw(st.permutations(slips))

    for week in reviews_of(slips[::3], slips[1::3], slips[2::3]):
        assert (week.outcome.verdict, week.outcome.escalate_now) == ("SLIP_ABSORBED", False)
        assert week.notices == ()


@given(plans, weeks)
def test_no_news_is_told_twice(plan, batches):
    in_order = [[replace(fact, on=TODAY) for fact in batch] for batch in batches]
    judgements = reviews_of(*in_order, plan=plan)

    sent = [notice.key for judgement in judgements for notice in judgement.notices]
    assert len(sent) == len(set(sent))
    for judgement in judgements:
        kinds = [notice.kind for notice in judgement.notices]
        assert ("slip" in kinds) is judgement.outcome.escalate_now
        assert TOLD.validate_json(TOLD.dump_json(judgement.told)) == judgement.told
