"""Learning each playbook's odds from its own programmes. It may run twice, or at once."""

import logging
from dataclasses import asdict
from datetime import date, timedelta

from django.utils import timezone

from programmes.models import Playbook
from reviews.models import PlaybookOdds
from reviews.queries.track_record import cases_of, finished_count
from reviews.rules.odds.learning import shift_from

logger = logging.getLogger(__name__)


def learn_odds(today: date | None = None) -> None:
    """Once a week, ahead of its reviews. A playbook that fails keeps the odds that it had."""
    today = today or timezone.localdate()
    monday = today - timedelta(today.weekday())
    learnt = PlaybookOdds.objects.filter(learnt_date__range=(monday, monday + timedelta(6)))
    for playbook in Playbook.objects.exclude(programmes=None).exclude(odds__in=learnt):
        try:
            _learn(playbook, today)
        except Exception:
            logger.exception("The odds of the playbook with id %s were not learnt", playbook.pk)


def _learn(playbook: Playbook, today: date) -> None:
    programmes = playbook.programmes.all()
    shift = shift_from(list(cases_of(programmes, today)))
    PlaybookOdds.objects.update_or_create(
        playbook=playbook,
        defaults={
            "learnt_date": today,
            "finished_count": finished_count(programmes, today),
            **asdict(shift),
        },
    )
