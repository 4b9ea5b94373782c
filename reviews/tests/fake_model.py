"""A loopback server that speaks both providers' formats and acts out their documented errors.

    with FakeModel("anthropic") as model:
        model.configure(settings)  # Or pass model.environment to a process.
        model.script(status(529), claims(("lost 3 days", "slip", "UTIL", "3 days")))

Each request takes the next step of the script, and `default` once the script has run out. A step
is a `Step`, or a function from the request's body to one.
"""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test/9fQ2xLm7Vb4Zr8Tw"
PROVIDERS = ("openai", "anthropic")
_PATHS = {"openai": "/v1/chat/completions", "anthropic": "/v1/messages"}
_STOPS = {"openai": "stop", "anthropic": "end_turn"}


@dataclass(frozen=True)
class Step:
    # The model's answer, and the provider's reason for its end if that is not the usual one.
    text: str = ""
    stop: str = ""
    refusal: str | None = None
    # Or a raw body.
    status: int = 200
    body: str | None = None
    headers: dict = field(default_factory=dict)
    delay_seconds: float = 0
    seconds_a_byte: float = 0
    hangs_up: bool = False


def claims(*changes, **more):
    """An answer to the reader's prompt. Each change is (quote, kind, task, value[, reason])."""
    fields = ("quote", "kind", "task", "value", "reason")
    listed = [dict(zip(fields, (*change, ""), strict=False)) for change in changes]
    return Step(json.dumps({"changes": listed}), **more)


def status(code, error="error", message="It went wrong.", **headers):
    body = json.dumps({"error": {"type": error, "code": error, "message": message}})
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Step(status=code, body=body, headers=headers)


class FakeModel:
    def __init__(self, provider="openai", *, default=None, port=0):
        self.provider = provider
        self.default = default or claims()
        # The body of each request, and the most that were ever in hand at once.
        self.requests = []
        self.most_at_once = 0
        self._port = port
        self._steps = deque()
        self._in_hand = 0
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        """After `stop`, it comes back on the same port."""
        self._stopping.clear()
        self._server = ThreadingHTTPServer(("127.0.0.1", self._port), _Handler)
        self._server.model = self
        self._port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        if not self._stopping.is_set():
            self._stopping.set()
            self._server.shutdown()
            self._server.server_close()

    def script(self, *steps):
        self._steps.extend(steps)

    @property
    def environment(self):
        return {
            "OPENCLOSE_LLM_PROVIDER": self.provider,
            "OPENCLOSE_LLM_MODEL": "fake-1",
            "OPENCLOSE_LLM_BASE_URL": f"http://127.0.0.1:{self._port}/v1",
            "OPENCLOSE_LLM_API_KEY": KEY,
        }

    def configure(self, settings):
        """Point pytest-django's `settings` at this server."""
        for name, value in self.environment.items():
            setattr(settings, name.removeprefix("OPENCLOSE_"), value)

    def serve(self, handler):
        body = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        with self._lock:
            self.requests.append(body)
            self._in_hand += 1
            self.most_at_once = max(self.most_at_once, self._in_hand)
            step = self._objection(handler, body)
            step = step or (self._steps.popleft() if self._steps else self.default)
        step = step(body) if callable(step) else step
        self._stopping.wait(step.delay_seconds)
        with self._lock:
            self._in_hand -= 1
        if not step.hangs_up:
            self._send(handler, step)

    def _objection(self, handler, body):
        """What the real server would say to a request that is not in its documented form."""
        if self.provider == "openai":
            key = handler.headers.get("Authorization", "").removeprefix("Bearer ")
            form = body.get("response_format", {}).get("json_schema", {})
            is_valid = form.get("strict") and form.get("name") and "max_tokens" not in body
        else:
            key = handler.headers.get("x-api-key")
            form = body.get("output_config", {}).get("format", {})
            is_valid = handler.headers.get("anthropic-version") and "max_tokens" in body
            is_valid = is_valid and all(turn["role"] != "system" for turn in body["messages"])
        if handler.path != _PATHS[self.provider]:
            return status(404, "not_found_error")
        if key != KEY:
            return status(401, "authentication_error", f"Incorrect API key provided: {key}.")
        if not is_valid or "temperature" in body or not _is_portable(form.get("schema")):
            return status(400, "invalid_request_error")
        return None

    def _send(self, handler, step):
        content = (json.dumps(self._answer(step)) if step.body is None else step.body).encode()
        handler.send_response(step.status)
        for name, value in {"Content-Length": len(content), **step.headers}.items():
            handler.send_header(name, value)
        handler.end_headers()
        size = 1 if step.seconds_a_byte else len(content) + 1
        for start in range(0, len(content), size):
            handler.wfile.write(content[start : start + size])
            self._stopping.wait(step.seconds_a_byte)

    def _answer(self, step):
        """Every answer costs 100 tokens in, 60 of them cached, and 20 out."""
        stop = step.stop or _STOPS[self.provider]
        if self.provider == "anthropic":
            return {
                "content": [
                    {"type": "thinking", "thinking": ""},
                    {"type": "text", "text": step.text},
                ],
                "stop_reason": stop,
                "usage": {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 20},
            }
        message = {"role": "assistant", "content": step.text, "refusal": step.refusal}
        cached = {"prompt_tokens_details": {"cached_tokens": 60}}
        return {
            "choices": [{"message": message, "finish_reason": stop}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20, **cached},
        }


def _is_portable(schema):
    """Whether both providers' strict modes accept a schema."""
    if not schema or {"minimum", "maximum", "minLength", "maxLength", "maxItems"} & set(schema):
        return False
    if schema.get("type") == "array":
        return _is_portable(schema.get("items"))
    if schema.get("type") != "object":
        return True
    properties = schema.get("properties", {})
    return (
        schema.get("additionalProperties") is False
        and set(schema.get("required", ())) == set(properties)
        and all(map(_is_portable, properties.values()))
    )


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        try:
            self.server.model.serve(self)
        except ConnectionError:
            self.close_connection = True  # The client gave up waiting.

    def log_message(self, *arguments):
        pass
