from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command

from openclose_site.demo.portfolio import load_portfolio
from openclose_site.first_run.progress import is_established
from programmes.models import Programme
from reviews.actions.weekly import run_review
from reviews.messaging.collect import collect
from reviews.models import Delivery, Question
from reviews.queries.snapshots import snapshot_of
from reviews.queries.track_record import calls_of
from reviews.rules import Verdict
from reviews.rules.odds.scoring import score

pytestmark = pytest.mark.django_db


@pytest.mark.slow
@pytest.mark.parametrize(
    "day", [(2027, 3, 1), (2026, 12, 25), (2027, 3, 7)], ids=["monday", "christmas", "sunday"]
)
def test_the_demo_tells_its_stories_on_any_day(clock, day):
    clock.move_to(datetime(*day, 12, tzinfo=UTC))
    load_portfolio()
    assert is_established()  # So it shows no checklist.

    readings = {reading.programme.reference: reading for reading in run_review().readings}

    assert {reading.verdict for reading in readings.values()} == set(Verdict)
    harmless, one_day = readings["OPN-102"], readings["OPN-301"]
    assert (harmless.verdict, harmless.late_count) == ("SLIP_ABSORBED", 5)
    assert not harmless.programme.escalations.exists()
    assert (one_day.binding_task, one_day.impact_days) == ("UTIL", 1)
    for reading, task in ((one_day, "UTIL"), (readings["OPN-101"], "CIRCUIT")):
        told = reading.escalations.get(kind="slip")
        assert (told.task, told.between_reviews, reading.escalate_now) == (task, True, False)
    assert readings["OPN-108"].flagged

    stopped, late, risky, working = (readings[f"OPN-{n}"] for n in range(116, 120))
    (block,) = stopped.open_blocks
    assert (block.task, block.reason, block.lost_days) == ("*", "contractor", 10)
    assert (stopped.badge.key, stopped.impact_days) == ("blocked", 14)
    first = stopped.programme.escalations.earliest("pk")
    assert (first.kind, first.person) == ("blocked", stopped.programme.manager)
    assert (late.binding_task, late.impact_days) == ("CEILING", 3)
    assert [(risk.task, risk.float_days) for risk in risky.tight_risks] == [("SECONDFIX", 2)]
    started = {task.key for task in snapshot_of(working.programme).positions if task.started_date}
    assert (working.verdict, started) == ("SLIP_ABSORBED", {"PERMIT", "UTILAPP", "LLWORKS"})
    # Only the note that gives no amount is asked about.
    asked = [(each.note.text, each.ask.about) for each in Question.objects.all()]
    assert asked == [("Flooring is delayed again", "amount")]


def test_production_has_no_demo(settings):
    settings.PRODUCTION = True
    with pytest.raises(CommandError, match="not in production"):
        call_command("demo")


@pytest.mark.slow
def test_the_past_year_gives_the_openings_odds_of_their_own_and_tells_nobody(clock):
    load_portfolio(with_past_year=True)
    past = Programme.objects.filter(reference__lt="OPN-100", reference__startswith="OPN")

    readings = {reading.programme.reference: reading for reading in run_review().readings}

    assert list(past.values_list("status", flat=True)) == 26 * ["complete"]
    assert (readings["OPN-110"].has_own_odds, readings["CLS-203"].has_own_odds) == (True, False)
    assert score(calls_of(past)).programmes == 26
    collect()
    assert not Delivery.objects.filter(programme__in=past).exists()
    assert Delivery.objects.exists()
