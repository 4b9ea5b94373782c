"""The two wire formats: OpenAI's chat completions, and Anthropic's messages."""

import email.utils
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from reviews.reader.llm.errors import ModelDown, ModelError, ModelMisconfigured, UnusableAnswer

Json = dict[str, Any]
# A `role` of "user" or "assistant", and its `content`.
Message = Mapping[str, str]

_NO_CREDIT = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "enforced_spend_limit_reached",
    # Anthropic gives this no code of its own: it is an HTTP 400, as a bad request is.
    "credit balance",
)
_TOO_LONG = ("exceed_context_size_error", "context_length_exceeded", "prompt is too long")
_CUT_SHORT = ("length", "max_tokens", "model_context_window_exceeded")


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    input_tokens: int
    output_tokens: int
    stop_reason: str
    is_complete: bool

    @property
    def error(self) -> UnusableAnswer | None:
        if self.is_complete:
            return None
        was_cut = self.stop_reason in _CUT_SHORT
        return UnusableAnswer("had its answer cut short" if was_cut else "declined to answer")


class Provider(Protocol):
    hosted_url: str

    def address(self, base_url: str) -> str: ...

    def headers(self, key: str) -> dict[str, str]: ...

    def body(
        self, system: str, messages: Sequence[Message], schema: Json, max_tokens: int
    ) -> Json: ...

    def reply(self, body: Json) -> Reply: ...


# Neither sends a temperature, which reasoning models and newer Claude models reject.


class OpenAI:
    hosted_url = "https://api.openai.com"

    def address(self, base_url: str) -> str:
        has_path = base_url.count("/") > 2
        base_url = base_url.removesuffix("/chat/completions") if has_path else f"{base_url}/v1"
        return f"{base_url}/chat/completions"

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, system: str, messages: Sequence[Message], schema: Json, max_tokens: int) -> Json:
        return {
            "messages": [{"role": "system", "content": system}, *messages],
            "max_completion_tokens": max_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }

    def reply(self, body: Json) -> Reply:
        choice, usage = body["choices"][0], body.get("usage") or {}
        stop_reason = "refusal" if choice["message"].get("refusal") else choice["finish_reason"]
        return Reply(
            text="".join([choice["message"].get("content") or ""]),
            input_tokens=_tokens(usage, "prompt_tokens"),
            output_tokens=_tokens(usage, "completion_tokens"),
            stop_reason=stop_reason,
            is_complete=stop_reason == "stop",
        )


class Anthropic:
    hosted_url = "https://api.anthropic.com"

    def address(self, base_url: str) -> str:
        return f"{base_url.removesuffix('/messages').removesuffix('/v1')}/v1/messages"

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}

    def body(self, system: str, messages: Sequence[Message], schema: Json, max_tokens: int) -> Json:
        return {
            "system": [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
            "messages": list(messages),
            "max_tokens": max_tokens,
            "output_config": {"format": {"type": "json_schema", "schema": schema}},
        }

    def reply(self, body: Json) -> Reply:
        usage = body.get("usage") or {}
        cached = ("cache_read_input_tokens", "cache_creation_input_tokens")
        return Reply(
            text="".join(block["text"] for block in body["content"] if block["type"] == "text"),
            input_tokens=_tokens(usage, "input_tokens", *cached),
            output_tokens=_tokens(usage, "output_tokens"),
            stop_reason=body["stop_reason"],
            is_complete=body["stop_reason"] == "end_turn",
        )


PROVIDERS: dict[str, Provider] = {"openai": OpenAI(), "anthropic": Anthropic()}


def error_for(status: int, headers: Mapping[str, str], text: str) -> ModelError:
    """What an unsuccessful HTTP status means. The providers agree, so one table serves both."""
    code = f"(HTTP {status})"
    if status == 402 or any(name in text.lower() for name in _NO_CREDIT):
        return ModelMisconfigured(f"has no credit left {code}")
    if status in (408, 409, 429) or status >= 500:
        state = "is limiting calls" if status == 429 else "is not available"
        wait = _seconds(headers.get("retry-after", ""))
        return ModelDown(f"{state} {code}", retry_after_seconds=wait)
    if status == 413 or any(name in text for name in _TOO_LONG):
        return UnusableAnswer(f"cannot take a request this long {code}")
    if status in (400, 422):
        return UnusableAnswer(f"rejected the request {code}")
    if status in (401, 403):
        return ModelMisconfigured(f"did not accept the key {code}")
    return ModelMisconfigured(f"was not found at its address, or under its name {code}")


def _tokens(usage: Json, *names: str) -> int:
    total = sum(int(usage.get(name) or 0) for name in names)
    if not 0 <= total < 2**31:
        raise ValueError("not a count of tokens")
    return total


def _seconds(retry_after: str) -> float:
    """Retry-After is a number of seconds or an HTTP date."""
    try:
        seconds = float(retry_after)
    except ValueError:
        moment = email.utils.parsedate_tz(retry_after)
        seconds = email.utils.mktime_tz(moment) - time.time() if moment else 0
    return max(0, seconds) if math.isfinite(seconds) else 0
