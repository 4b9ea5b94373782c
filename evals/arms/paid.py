"""The configured model's client, made to keep what it has paid for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from django.conf import settings
from django.utils import timezone

from evals.arms.arm import Interrupted, Meter
from evals.models import PaidCall
from programmes.formats.text import storable
from programmes.refusals import Refused
from reviews.models import ModelDay
from reviews.reader.llm.client import Completion, ModelClient
from reviews.reader.llm.errors import ModelError, UnusableAnswer
from reviews.reader.llm.providers import Json, Message
from reviews.reader.llm.server import Exchange
from reviews.readers import configured_client


@dataclass(frozen=True, kw_only=True)
class ResumingClient(ModelClient):
    """A job that is begun again is given its earlier answers, and pays only for the rest."""

    job: str
    meter: Meter
    # What `observer` has been shown.
    exchanges: list[Exchange]
    _asked: Counter[str] = field(default_factory=Counter)

    def complete(
        self,
        system: str,
        messages: Sequence[Message],
        schema: Json,
        *,
        prompt_version: str = "",
        deadline: float | None = None,
    ) -> Completion:
        request = self.server.request(system, messages, schema)
        # The drift probe repeats a request on purpose, so each repeat is a call of its own.
        self._asked[request] += 1
        key = sha256(f"{self._asked[request]} {request}".encode()).hexdigest()
        if call := PaidCall.objects.filter(job=self.job, request_hash=key).first():
            self.meter.remembered_seconds += call.seconds
        else:
            call = PaidCall(job=self.job, request_hash=key)
            try:
                said = super().complete(
                    system, messages, schema, prompt_version=prompt_version, deadline=deadline
                )
                call.text, call.trace_id = said.text, said.call_id
            except UnusableAnswer as error:
                call.error = str(error)
            except ModelError as error:
                raise Interrupted(f"The language model {error}.") from None
            _keep(call, self.exchanges.pop())
        self.meter.calls += 1
        self.meter.input_tokens += call.input_tokens
        self.meter.output_tokens += call.output_tokens
        if call.error:
            raise UnusableAnswer(call.error)
        tokens = call.input_tokens, call.output_tokens
        return Completion(call.text, *tokens, call.seconds, call.trace_id)

    def calls_kept(self) -> int:
        return PaidCall.objects.filter(job=self.job).count()

    def finish(self) -> None:
        """The next run of the same job asks the model afresh."""
        PaidCall.objects.filter(job=self.job).delete()


def resuming_client(job: str, meter: Meter) -> ResumingClient:
    exchanges: list[Exchange] = []
    client = configured_client(observer=lambda _, exchange: exchanges.append(exchange))
    if client is None:
        raise Refused(
            "No language model is configured. Set OPENCLOSE_LLM_PROVIDER and OPENCLOSE_LLM_MODEL, "
            "with OPENCLOSE_LLM_API_KEY or OPENCLOSE_LLM_BASE_URL (docs/language-model.md)."
        )
    if client.server.fault:
        raise Refused(f"The language model is not set up: {client.server.fault}.")
    return ResumingClient(
        client.server,
        client.journal,
        client.timeout_seconds,
        client.budget_seconds,
        client.observer,
        job=job,
        meter=meter,
        exchanges=exchanges,
    )


def calls_left_today() -> int:
    today = ModelDay.objects.filter(date=timezone.localdate()).first()
    return max(0, settings.LLM_DAILY_CALLS - (today.calls if today else 0))


def _keep(call: PaidCall, exchange: Exchange) -> None:
    # PostgreSQL can store neither a NUL nor half of a surrogate pair.
    call.text = storable(call.text)
    call.seconds = exchange.seconds
    if reply := exchange.reply:
        call.input_tokens, call.output_tokens = reply.input_tokens, reply.output_tokens
    # The same job may be running twice.
    PaidCall.objects.bulk_create([call], ignore_conflicts=True)
