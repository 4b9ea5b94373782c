"""How other processes know that Slack is being listened to in Socket Mode."""

import logging
import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from threading import Event

from django.db import Error, close_old_connections
from django.utils import timezone

from slackbot.models import SocketPulse

logger = logging.getLogger(__name__)

BEAT_SECONDS = 10
# Long enough for the new connection that Slack asks for every few hours.
LONGEST_SILENCE = timedelta(seconds=45)


def is_listening() -> bool:
    return SocketPulse.objects.filter(beat_at__gt=timezone.now() - LONGEST_SILENCE).exists()


def beat_until(stopping: Event, *, is_connected: Callable[[], bool]) -> None:
    """It outlasts the database, since writers must be told when that is away."""
    process = uuid.uuid4()
    while not stopping.is_set():
        try:
            close_old_connections()
            if is_connected():
                _beat(process)
        except Error as error:
            logger.warning("The connection to Slack could not be recorded: %s", error)
        stopping.wait(BEAT_SECONDS)
    with suppress(Error):
        SocketPulse.objects.filter(process=process).delete()


def _beat(process: uuid.UUID) -> None:
    now = timezone.now()
    _, is_new = SocketPulse.objects.update_or_create(process=process, defaults={"beat_at": now})
    if is_new:
        SocketPulse.objects.filter(beat_at__lt=now - LONGEST_SILENCE).delete()
