from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command

from openclose_site.demo.portfolio import load_portfolio
from reviews.actions.weekly import run_review
from reviews.rules import Verdict

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("day", [1, 4, 7], ids=["monday", "thursday", "sunday"])
def test_the_demo_tells_its_stories_on_any_day(clock, day):
    clock.move_to(datetime(2027, 3, day, 12, tzinfo=UTC))
    load_portfolio()

    readings = {reading.programme.reference: reading for reading in run_review().readings}

    assert {reading.verdict for reading in readings.values()} == set(Verdict)
    harmless, one_day = readings["OPN-102"], readings["OPN-301"]
    assert (harmless.verdict, harmless.late_count) == ("SLIP_ABSORBED", 5)
    assert not harmless.programme.escalations.exists()
    assert (one_day.binding_task, one_day.impact_days, one_day.escalate_now) == ("UTIL", 1, True)
    assert (readings["OPN-101"].binding_task, readings["OPN-101"].escalate_now) == ("CIRCUIT", True)
    assert readings["OPN-108"].flagged


def test_production_has_no_demo(settings):
    settings.PRODUCTION = True
    with pytest.raises(CommandError, match="not in production"):
        call_command("demo")
