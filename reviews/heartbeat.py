"""Telling an outside monitor that every due programme has been read, so that it notices silence."""

import logging

import httpx
from django.conf import settings

from reviews.models import RunEntry
from reviews.timetable import due_slots, scheduled

logger = logging.getLogger(__name__)


def ping_if_complete() -> None:
    if not settings.HEARTBEAT_URL:
        return
    waiting = RunEntry.objects.filter(status=RunEntry.Status.DUE, programme__in=scheduled())
    # The first test is only the cheap way to see that other batches are still running.
    if waiting.exists() or due_slots():
        return
    try:
        httpx.get(settings.HEARTBEAT_URL, timeout=10).raise_for_status()
    except httpx.HTTPError as error:
        # The address is a secret, and httpx's own message repeats it.
        logger.warning("The heartbeat was not taken (%s)", type(error).__name__)
