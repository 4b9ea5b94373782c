from dataclasses import replace
from datetime import date

import pytest

from openclose_site.pages.whatif import MAX_STEPS
from openclose_site.tests.pages.reading import page, text_of
from programmes import roles
from programmes.tests.factories import ProgrammeFactory, network_plan
from reviews.models import Change
from reviews.queries.snapshots import snapshot_of
from reviews.tests.recording import record


def attempt(client, programme, steps=(), **fields):
    return client.get(page("what-if", programme), {"step": steps, **fields}, follow=True)


def apply(client, programme, tried):
    data = {"step": tried.context["trial"].codes, "version": tried.context["version"]}
    return client.post(page("apply-what-if", programme), data, follow=True)


@pytest.mark.parametrize(
    ("fields", "forecast_date"),
    [
        ({"kind": "slip", "task": "FITOUT", "days": 2}, date(2027, 5, 5)),
        ({"kind": "recovery", "task": "PERMIT", "days": 4}, date(2027, 4, 27)),
        ({"kind": "duration", "task": "FITOUT", "days": 15}, date(2027, 4, 26)),
        ({"kind": "cut", "link": "PERMIT -> FITOUT", "days": "left over"}, date(2027, 4, 12)),
        ({"kind": "drop", "task": "FITOUT"}, date(2027, 4, 12)),
        (
            {"kind": "add", "name": "Sign", "days": 3, "after": "FITOUT", "before": "OPEN"},
            date(2027, 5, 6),
        ),
    ],
)
def test_trying_saves_nothing_and_applying_gives_what_was_shown(
    client, manager, network, fields, forecast_date
):
    record(network, "slip", "PERMIT", 5)

    tried = attempt(client, network, **fields)
    assert tried.context["then"].forecast_date == forecast_date
    assert Change.objects.count() == 1

    apply(client, network, tried)
    assert snapshot_of(network).outcome == tried.context["trial"].outcome
    assert Change.objects.latest("pk").author == manager


def test_an_allowance_can_be_changed_but_has_no_links(client, allowance):
    record(allowance, "slip", "UTIL", 5)

    tried = attempt(client, allowance, kind="float", task="UTIL", days=5)

    assert tried.context["then"].verdict == "FLOAT_EXHAUSTED"
    assert "kind" in attempt(client, allowance, kind="cut").context["form"].errors


def test_steps_add_up_and_each_can_be_removed(client, network):
    first = attempt(client, network, kind="slip", task="PERMIT", days=1)
    both = attempt(
        client, network, first.context["trial"].codes, kind="slip", task="FITOUT", days=2
    )
    assert both.context["then"].impact_days == 3

    _, without_the_first = both.context["steps"][0]

    assert client.get(without_the_first).context["then"].impact_days == 2
    apply(client, network, both)
    assert snapshot_of(network).outcome.impact_days == 3


def test_an_impossible_step_is_refused_with_its_cause(client, manager):
    permit, *others = network_plan().tasks
    plan = replace(network_plan(), tasks=(replace(permit, fixed_length=True), *others))
    programme = ProgrammeFactory(plan=plan)
    loop = {"kind": "add", "name": "X", "days": 1, "after": "OPEN", "before": "PERMIT"}

    for fields, cause in [
        ({"kind": "recovery", "task": "PERMIT", "days": 1}, "has a fixed length"),
        ({"kind": "drop", "task": "OPEN"}, "cannot be dropped"),
        ({"kind": "slip", "task": "PERMIT"}, "This is needed."),
        (loop, "loop"),
    ]:
        response = attempt(client, programme, **fields)
        assert response.context["steps"] == []
        assert cause in text_of(response)


def test_a_step_in_the_address_that_no_longer_fits_is_named(client, network):
    steps = ["kind=slip&task=GONE&days=1", "%%%", "kind=slip&task=SIGN&days=1"]

    trial = attempt(client, network, steps).context["trial"]

    assert trial.codes == steps[2:]
    assert trial.problems[0] == "Change 1 was left out. “GONE” is not open in this plan."


def test_there_is_a_limit_to_the_steps(client, network):
    trial = attempt(client, network, ["kind=slip&task=SIGN&days=1"] * 30).context["trial"]

    assert len(trial.steps) == MAX_STEPS
    assert trial.problems[0].endswith("At most 20 changes can be tried at once.")


def test_applying_twice_or_after_other_news_records_nothing_more(client, network):
    tried = attempt(client, network, kind="slip", task="SIGN", days=1)

    apply(client, network, tried)
    again = apply(client, network, tried)

    assert Change.objects.count() == 1
    assert "the programme has changed since you tried this" in text_of(again)


def test_a_viewer_may_try_but_is_not_offered_apply(client, sign_in, network):
    sign_in(roles.VIEWER)

    text = text_of(attempt(client, network, kind="slip", task="SIGN", days=1))

    assert "send this page’s address to Mina Patel" in text
    assert "Apply this change" not in text


def test_applying_a_capped_change_says_why(client, network, clock, manager):
    clock.move_to(date(2027, 3, 17))
    client.force_login(manager.user)
    tried = attempt(client, network, kind="duration", task="PERMIT", days=5)

    applied = apply(client, network, tried)

    assert "capped" in Change.objects.get().caveat
    assert Change.objects.get().caveat in [str(each) for each in applied.context["messages"]]


def test_applying_a_stoppage_keeps_its_reason_and_lists_what_it_holds(client, network):
    tried = attempt(client, network, kind="blocked", task="*", reason="weather")
    assert "The forecast is then no earlier than 26 Apr 2027" in text_of(tried)

    applied = apply(client, network, tried)

    assert Change.objects.get().reason == "weather"
    assert list(applied.context["form"].offered) == ["PERMIT"]


def test_a_store_that_has_opened_has_nothing_to_try(client, network):
    record(network, "complete")

    text = text_of(attempt(client, network))

    assert "is complete, so nothing more is recorded on it" in text
    assert "Try it" not in text
