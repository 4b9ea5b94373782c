"""What django-q2 runs. Each looks in the database for its work, so it may run twice or be lost."""

import logging
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from slackbot import accounts, cards, collect, outbox
from slackbot.client import SlackTrouble
from slackbot.models import Draft, Receipt

logger = logging.getLogger(__name__)

# Slack allows about fifty look-ups a minute.
LOOK_UPS_PER_RUN = 30


def deliver() -> int:
    try:
        collect.collect()
    finally:  # What is already queued goes, whatever went wrong with the rest.
        tried = _drain()
    cards.redraw_stale()
    return tried


def deliver_news() -> int:
    """The quick pass that follows a note or a click."""
    collect.collect_news()
    return _drain()


def keep_house() -> None:
    """Forget what has served its purpose, and find out who cannot be reached."""
    now = timezone.now()
    Receipt.objects.filter(created_at__lt=now - timedelta(days=1)).delete()
    Draft.objects.filter(settled_at__lt=now - timedelta(days=30)).delete()
    if settings.SLACK_BOT_TOKEN:
        try:
            accounts.check_people(LOOK_UPS_PER_RUN)
        except SlackTrouble as trouble:
            logger.warning("People could not be looked up: %s", trouble)


def _drain() -> int:
    done = outbox.deliver(seconds=settings.JOB_TIMEOUT_SECONDS / 4)
    if done.ran_out_of_time:
        outbox.wake()
    return len(done.tried)
