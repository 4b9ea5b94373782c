import json
import random
from contextlib import suppress
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from programmes.refusals import Refused
from programmes.scheduling.amendments import SetDuration, SetFloat
from programmes.tests.factories import (
    PlaybookFactory,
    ProgrammeFactory,
    allowance_plan,
    network_plan,
)
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import void_change
from reviews.actions.weekly import run_review
from reviews.models import CarriedState, Change, Reading
from reviews.replay import differences
from reviews.tests.recording import record

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]


def do_something(dice, programme, plan):
    task, days = dice.choice(plan.tasks).key, dice.randint(1, 6)
    on = programme.today() - timedelta(dice.choice([0, 0, 1, 3, 9]))
    what = dice.choice(["slip"] * 4 + ["recovery", "behind", "done", "void", "amend", "rebaseline"])
    if what == "void" and (changes := list(programme.changes.all())):
        void_change(change=dice.choice(changes), person=programme.manager, reason="Wrong")
    elif what == "amend":
        edit = SetDuration(task, days) if plan.end_key else SetFloat(task, days)
        record(programme, "plan_amended", on=on, amendment=edit)
    elif what == "rebaseline":
        rebaseline(programme=programme, author=programme.manager, reason="Agreed")
    elif what != "void":
        record(programme, what, task, None if what == "done" else days, on=on)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("plan", [allowance_plan(), network_plan()], ids=["allowance", "network"])
def test_carried_state_equals_a_replay_through_voids_late_changes_and_rebaselines(
    clock, plan, seed
):
    dice = random.Random(seed)
    programme = ProgrammeFactory(plan=plan, playbook=PlaybookFactory(same_day_notice=seed % 2))
    for _ in range(6):
        for _ in range(4):
            with suppress(Refused):
                do_something(dice, programme, plan)
        assert run_review().missing == {}
        clock.shift(timedelta(days=7))

    assert Change.objects.exclude(counted_in=None).count() >= 10
    assert Change.objects.filter(status="voided").exists()
    assert list(differences(programme)) == []


@pytest.mark.parametrize(
    ("tamper", "field"),
    [
        (lambda: Reading.objects.update(impact_days=7), "impact_days"),
        (lambda: CarriedState.objects.update(state={}), "carried spent"),
        (lambda: CarriedState.objects.all().delete(), "carried told"),
        (lambda: Change.objects.update(days=1), "verdict"),
    ],
)
def test_verify_reports_what_was_tampered_with(tamper, field):
    record(ProgrammeFactory(), "slip", "UTIL", 3)
    run_review()
    call_command("verify", stdout=StringIO())
    tamper()
    out = StringIO()

    with pytest.raises(CommandError, match="differs from its replay"):
        call_command("verify", "--json", stdout=out)

    assert field in [json.loads(line)["field"] for line in out.getvalue().splitlines()]
