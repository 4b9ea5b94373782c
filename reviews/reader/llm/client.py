"""A provider-neutral client, with bounded retries, the daily cap and a trace of every call."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from reviews.reader.llm.errors import CapReached, ModelDown, ModelError, ModelMisconfigured
from reviews.reader.llm.providers import Json, Message
from reviews.reader.llm.server import Exchange, Server

MOST_TRIES = 3
FIRST_BACKOFF_SECONDS = 0.5
# How long a server that has failed is left alone: this, or what it asks for up to the longest.
PAUSE_SECONDS = 60
LONGEST_PAUSE_SECONDS = 3600

# Is given the body of each request exactly as it was sent, and what came back.
Observer = Callable[[str, Exchange], None]


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    input_tokens: int
    output_tokens: int
    seconds: float
    call_id: int = 0


@dataclass(frozen=True, slots=True)
class Outage:
    """The failure on which a server's latest call was given up."""

    cause: str
    is_paused: bool


class Journal(Protocol):
    """Where calls are counted and traced."""

    def outage(self, server: Server) -> Outage | None: ...

    def open_call(self, server: Server, request: str, prompt_version: str) -> int | None:
        """Count a call that is about to be made and give its id, or None past the daily cap."""

    def close_call(self, call_id: int, exchange: Exchange, *, pause_seconds: float) -> None: ...

    def record_checks(self, call_id: int, checks: Sequence[str]) -> None: ...


@dataclass(frozen=True, slots=True)
class ModelClient:
    server: Server
    journal: Journal
    # For one call, and for all the calls and waits that one piece of work needs.
    timeout_seconds: float
    budget_seconds: float
    observer: Observer | None = None

    def complete(
        self,
        system: str,
        messages: Sequence[Message],
        schema: Json,
        *,
        prompt_version: str = "",
        deadline: float | None = None,
    ) -> Completion:
        """The model's whole answer, or a `ModelError`. `deadline` is on the monotonic clock."""
        deadline = deadline or time.monotonic() + self.budget_seconds
        request = self.server.request(system, messages, schema)
        error: ModelError = ModelDown("did not answer in time")
        tries = self._tries_allowed()
        for tried in range(tries):
            if (timeout := min(self.timeout_seconds, deadline - time.monotonic())) <= 0:
                break
            if (call_id := self.journal.open_call(self.server, request, prompt_version)) is None:
                raise CapReached("has reached its daily limit of calls")
            exchange = self.server.send(request, timeout_seconds=timeout)
            wait = (
                _wait_before_retry(exchange.error, tried, deadline) if tried + 1 < tries else None
            )
            pause = _pause_after(exchange.error) if wait is None else 0
            self.journal.close_call(call_id, exchange, pause_seconds=pause)
            if self.observer:
                self.observer(request, exchange)
            if (reply := exchange.reply) and not exchange.error:
                tokens = (reply.input_tokens, reply.output_tokens)
                return Completion(reply.text, *tokens, exchange.seconds, call_id)
            error = exchange.error or error
            if wait is None:
                break
            time.sleep(wait)
        raise error

    def _tries_allowed(self) -> int:
        if self.server.fault:
            raise ModelMisconfigured(f"is not set up ({self.server.fault})")
        outage = self.journal.outage(self.server)
        if outage and outage.is_paused:
            raise ModelDown(outage.cause)
        # One call is enough to learn whether a server that was down has come back.
        return 1 if outage else MOST_TRIES


def _wait_before_retry(error: ModelError | None, tried: int, deadline: float) -> float | None:
    if not isinstance(error, ModelDown):
        return None
    wait = max(error.retry_after_seconds, FIRST_BACKOFF_SECONDS * 2**tried)
    return wait if time.monotonic() + wait < deadline else None


def _pause_after(error: ModelError | None) -> float:
    if isinstance(error, ModelDown):
        return min(max(PAUSE_SECONDS, error.retry_after_seconds), LONGEST_PAUSE_SECONDS)
    return PAUSE_SECONDS if isinstance(error, ModelMisconfigured) else 0
