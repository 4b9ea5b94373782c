"""What django-q2 runs. Each looks in the database for its work, so it may run twice or be lost."""

import logging
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from reviews import jobs
from slackbot import accounts, cards
from slackbot.client import SlackTrouble
from slackbot.models import Draft, Receipt

logger = logging.getLogger(__name__)

# Slack allows about fifty look-ups a minute.
LOOK_UPS_PER_RUN = 30


def deliver() -> int:
    tried = jobs.deliver()
    cards.redraw_stale()
    return tried


def deliver_news() -> int:
    return jobs.deliver_news()


def keep_house() -> None:
    """Forget what has served its purpose, and find out who cannot be reached."""
    now = timezone.now()
    Receipt.objects.filter(created_at__lt=now - timedelta(days=1)).delete()
    Draft.objects.filter(settled_at__lt=now - timedelta(days=30)).forget()
    if settings.SLACK_BOT_TOKEN:
        try:
            accounts.check_people(LOOK_UPS_PER_RUN)
        except SlackTrouble as trouble:
            logger.warning("People could not be looked up: %s", trouble)
