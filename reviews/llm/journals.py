"""Where calls are counted and traced: in the database, or in memory where there is none."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from reviews.models import ModelCall, ModelDay
from reviews.reader.llm.client import Outage
from reviews.reader.llm.server import Exchange, Server

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class SharedJournal:
    """One cap, one pause and one set of traces for every process that shares the database."""

    daily_calls: int
    trace_days: int

    def outage(self, server: Server) -> Outage | None:
        calls = ModelCall.objects.filter(address=server.address, model=server.model)
        last = calls.exclude(seconds=None).values("error", "paused_until_at").first()
        if last and last["paused_until_at"]:
            return Outage(last["error"], is_paused=last["paused_until_at"] > timezone.now())
        return None

    @transaction.atomic
    def open_call(self, server: Server, request: str, prompt_version: str) -> int | None:
        day, is_new = ModelDay.objects.get_or_create(date=timezone.localdate())
        if is_new:
            kept_from = timezone.now() - timedelta(days=self.trace_days)
            ModelCall.objects.filter(started_at__lt=kept_from).delete()
        # One conditional update, so that two workers cannot both take the day's last call.
        under_cap = ModelDay.objects.filter(pk=day.pk, calls__lt=self.daily_calls)
        if not under_cap.update(calls=F("calls") + 1):
            return None
        return ModelCall.objects.create(
            address=server.address,
            model=server.model,
            prompt_version=prompt_version,
            request=request,
        ).pk

    def close_call(self, call_id: int, exchange: Exchange, *, pause_seconds: float) -> None:
        if exchange.error:
            logger.warning("The language model %s (call %s)", exchange.error, call_id)
        paused_until_at = timezone.now() + timedelta(seconds=pause_seconds)
        ModelCall.objects.filter(pk=call_id).update(
            response=exchange.response,
            error=str(exchange.error or ""),
            input_tokens=exchange.reply.input_tokens if exchange.reply else None,
            output_tokens=exchange.reply.output_tokens if exchange.reply else None,
            seconds=exchange.seconds,
            paused_until_at=paused_until_at if pause_seconds else None,
        )

    def record_checks(self, call_id: int, checks: Sequence[str]) -> None:
        ModelCall.objects.filter(pk=call_id).update(checks=list(checks))


@dataclass
class PrivateJournal:
    """For one run of a command that has no database. It keeps to the cap and traces nothing."""

    daily_calls: int
    _calls: int = 0
    _failure: str = ""
    _paused_until: float = 0

    def outage(self, server: Server) -> Outage | None:
        is_paused = time.monotonic() < self._paused_until
        return Outage(self._failure, is_paused) if self._failure else None

    def open_call(self, server: Server, request: str, prompt_version: str) -> int | None:
        self._calls += 1
        return self._calls if self._calls <= self.daily_calls else None

    def close_call(self, call_id: int, exchange: Exchange, *, pause_seconds: float) -> None:
        self._failure = str(exchange.error) if pause_seconds else ""
        self._paused_until = time.monotonic() + pause_seconds

    def record_checks(self, call_id: int, checks: Sequence[str]) -> None:
        pass
