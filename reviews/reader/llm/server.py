"""One HTTP exchange with a model's server. The key goes no further than this module."""

import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import httpx

from reviews.reader.llm.errors import ModelDown, ModelError, ModelMisconfigured
from reviews.reader.llm.providers import PROVIDERS, Json, Message, Reply, error_for

_MOST_BYTES = 1_000_000
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# Local servers take any word as a key, and that word may well be in a note.
_SHORTEST_SECRET = 8
# Hosted servers echo the two ends of a wrong key, with stars between.
_STARRED_KEY = re.compile(r"(?<![\w-])[\w-]{3,}\*{3,}[\w-]*")


@dataclass(frozen=True, slots=True)
class Exchange:
    """What came back, without the key. It has a reply, an error, or both."""

    seconds: float
    response: str = ""
    reply: Reply | None = None
    error: ModelError | None = None


@dataclass(frozen=True, slots=True)
class Server:
    provider: str
    model: str
    base_url: str = ""
    key: str = field(default="", repr=False)
    max_tokens: int = 4000

    @property
    def address(self) -> str:
        provider = PROVIDERS[self.provider]
        return provider.address((self.base_url or provider.hosted_url).rstrip("/"))

    @property
    def fault(self) -> str:
        """What is wrong with the settings, as far as can be told without a call."""
        if not self.model:
            return "OPENCLOSE_LLM_MODEL is not set"
        if not (self.key or self.base_url):
            return "OPENCLOSE_LLM_API_KEY is not set"
        if not re.fullmatch(r"[!-~]*", self.key):
            return "OPENCLOSE_LLM_API_KEY holds a space or a character that no key has"
        return ""

    def request(self, system: str, messages: Sequence[Message], schema: Json) -> str:
        body = PROVIDERS[self.provider].body(system, messages, schema, self.max_tokens)
        return self._without_secret(json.dumps({"model": self.model, **body}))

    def send(self, request: str, *, timeout_seconds: float) -> Exchange:
        started = time.monotonic()
        text, reply = "", None
        error: ModelError | None
        # httpx's own errors are dropped here, since they hold the request and its headers.
        try:
            response, text = self._post(request, timeout_seconds)
        except httpx.TimeoutException:
            error = ModelDown("did not answer in time")
        except (httpx.InvalidURL, UnicodeError):
            error = ModelMisconfigured("has an address that cannot be used")
        except httpx.HTTPError as failure:
            error = ModelDown(f"could not be reached ({type(failure).__name__})")
        else:
            if response.is_success:
                reply = self._reply(text)
                error = reply.error if reply else ModelDown("gave an answer in an unknown form")
            else:
                error = error_for(response.status_code, response.headers, text)
        return Exchange(time.monotonic() - started, self._without_key(text), reply, error)

    def _post(self, request: str, timeout_seconds: float) -> tuple[httpx.Response, str]:
        deadline = time.monotonic() + timeout_seconds
        with httpx.stream(
            "POST",
            self.address,
            content=request,
            headers={"Content-Type": "application/json"}
            | PROVIDERS[self.provider].headers(self.key),
            timeout=timeout_seconds,
            # A model on this machine is never reached through the company's proxy.
            trust_env=httpx.URL(self.address).host not in _LOOPBACK,
        ) as response:
            content = bytearray()
            # httpx times each read, so a server that trickles would never time out.
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
                if len(content) > _MOST_BYTES:
                    raise httpx.DecodingError("")
        return response, self._without_secret(_unescaped(content.decode(errors="replace")))

    def _reply(self, text: str) -> Reply | None:
        try:
            return PROVIDERS[self.provider].reply(json.loads(text))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            return None

    def _without_secret(self, text: str) -> str:
        if len(self.key) < _SHORTEST_SECRET:
            return text
        return text.replace(self.key, "[key]").replace(json.dumps(self.key)[1:-1], "[key]")

    def _without_key(self, text: str) -> str:
        """For text that is only ever shown, where hiding too much does no harm."""
        if self.key:
            text = re.sub(rf"(?<!\w){re.escape(self.key)}(?!\w)", "[key]", text)
        return _STARRED_KEY.sub("[key]", text)


def _unescaped(text: str) -> str:
    """JSON in one spelling, so that no escape can hide an echoed key."""
    try:
        return json.dumps(json.loads(text), indent=2)
    except (ValueError, RecursionError):
        return text.replace("\0", "")
