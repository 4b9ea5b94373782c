"""How soon the slash command is acknowledged under load, while the note reader is stalled.

Signed commands go over HTTP to gunicorn, beside a real cluster whose language model never answers.
They are sent on a fixed timetable and timed from when each was due, so a slow server cannot thin
its own load. `tag_reply_seconds` is the wait, at the end, for the reply to a note that needs no
model. Slack and the model are one local server.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import quantiles
from threading import Event, Thread
from typing import Any
from urllib.parse import parse_qsl, urlencode
from urllib.request import ProxyHandler, Request, build_opener

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection
from django.utils import timezone
from slack_sdk.signature import SignatureVerifier

from evals.estate import Estate
from evals.scratch import scratch_database
from programmes.models import Programme, Task
from reviews.models import Note

SECRET, TEAM = "benchmark", "T0001"
WRITERS = 50
PATIENCE_SECONDS = 120
PROSE = "meter fit pushed 3 days"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--rate", type=int, default=50, help="Commands a second.")
    parser.add_argument("--seconds", type=int, default=20)
    parser.add_argument("--programmes", type=int, default=1000)


def run(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    rate, count, programmes = (
        options["rate"],
        options["rate"] * options["seconds"],
        options["programmes"],
    )
    if rate < 1 or count < 2 or programmes < 1:
        raise CommandError("Give at least two commands and one programme.")
    with scratch_database() as environment, Outside() as outside:
        Estate(programmes, timezone.localdate())
        Programme.objects.update(on_schedule=False)  # Only the command is being timed.
        references = list(Programme.objects.values_list("reference", flat=True))
        with _site(environment | outside.environment()) as url:
            sender = Sender(url, outside.address)
            for number in range(WRITERS):
                sender.send(number, "help")
            sender.send(0, f"note {references[0]} {PROSE}")
            _wait(outside.stalled.is_set)

            texts = [f"note {references[n % programmes]} {PROSE}" for n in range(count)]
            waits = sender.on_timetable(texts, rate)
            unread = Note.objects.filter(status=Note.Status.UNREAD).count()
            if Note.objects.count() != count + 1:
                raise CommandError("Not every acknowledged note was stored.")

            started = time.perf_counter()
            task = Task.objects.filter(baseline__programme__reference=references[0]).latest("pk")
            sender.send(0, f"note {references[0]} TAG: SLIP {task.key} 1d", reply_to="tag")
            _wait(outside.tag_answered.is_set)
            cuts = quantiles(waits, n=100, method="inclusive")
            yield {
                "database": connection.vendor,
                "rate": rate,
                "commands": count,
                "p50_ms": round(cuts[49] * 1000),
                "p99_ms": round(cuts[98] * 1000),
                "max_ms": round(max(waits) * 1000),
                "load_average": round(os.getloadavg()[0], 1),
                "notes_unread": unread,
                "tag_reply_seconds": round(time.perf_counter() - started, 1),
            }


class Sender:
    def __init__(self, url: str, slack_address: str) -> None:
        self._url, self._slack_address = url, slack_address
        self._opener = build_opener(ProxyHandler({}))

    def send(self, number: int, text: str, reply_to: str = "prose") -> None:
        fields = {
            "command": "/openclose",
            "text": text,
            "team_id": TEAM,
            "user_id": f"U{number % WRITERS}",
            "channel_id": "C1",
            "trigger_id": time.monotonic_ns(),
            "response_url": f"{self._slack_address}/respond/{reply_to}",
        }
        body, now = urlencode(fields), str(int(time.time()))
        signature = SignatureVerifier(SECRET).generate_signature(timestamp=now, body=body)
        headers = {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": signature or ""}
        request = Request(self._url, body.encode(), headers)
        try:
            with self._opener.open(request, timeout=PATIENCE_SECONDS) as response:
                response.read()
        except OSError as error:
            raise CommandError(f"A command was not acknowledged: {error}") from None

    def on_timetable(self, texts: list[str], rate: int) -> list[float]:
        """The seconds from when each was due to be sent until it was acknowledged."""

        def timed(number: int, due: float) -> float:
            self.send(number, texts[number])
            return time.perf_counter() - due

        start, futures = time.perf_counter(), []
        with ThreadPoolExecutor(100) as pool:
            for number in range(len(texts)):
                due = start + number / rate
                time.sleep(max(0, due - time.perf_counter()))
                futures.append(pool.submit(timed, number, due))
        return [future.result() for future in futures]


class Outside(ThreadingHTTPServer):
    """A Slack that knows every user, and a language model that takes requests and says nothing."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.stalled, self.tag_answered, self.closing = Event(), Event(), Event()
        Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self) -> None:
        self.closing.set()
        self.shutdown()
        super().server_close()

    def environment(self) -> dict[str, str]:
        return {
            "OPENCLOSE_ENV": "development",
            "OPENCLOSE_ENV_FILE": os.devnull,
            "ALLOWED_HOSTS": "127.0.0.1",
            "OPENCLOSE_LLM_PROVIDER": "openai",
            "OPENCLOSE_LLM_MODEL": "stalled",
            "OPENCLOSE_LLM_BASE_URL": f"{self.address}/v1",
            "OPENCLOSE_LLM_API_KEY": "",
            "OPENCLOSE_LLM_TIMEOUT_SECONDS": "60",
            "PYTHONPATH": str(settings.PACKAGE_DIR.parent),
            "SLACK_API_URL": f"{self.address}/api/",
            "SLACK_BOT_TOKEN": "xoxb-benchmark",
            "SLACK_SIGNING_SECRET": SECRET,
            "SLACK_TEAM_ID": TEAM,
        }


class Handler(BaseHTTPRequestHandler):
    server: Outside

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()))
        if self.path.startswith("/v1"):
            self.server.stalled.set()
            self.server.closing.wait()
            return
        if self.path == "/respond/tag":
            self.server.tag_answered.set()
        user = {"id": form.get("user"), "name": form.get("user")}
        body = json.dumps({"ok": True, "user": user}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def _site(environment: dict[str, str]) -> Iterator[str]:
    """Run a web server and a cluster, and give the address that Slack would call."""
    with socket.create_server(("127.0.0.1", 0)) as listening, ExitStack() as stack:
        web = ["gunicorn", "--workers=2", "--threads=4", f"--bind=fd://{listening.fileno()}"]
        for arguments in ([*web, "--preload", "openclose_site.wsgi"], ["django", "qcluster"]):
            process = subprocess.Popen(
                [sys.executable, "-m", *arguments],
                env=environment,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[listening.fileno()],
                start_new_session=True,
            )
            stack.callback(_stop, process)
        yield f"http://127.0.0.1:{listening.getsockname()[1]}/slack/events"


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _wait(done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not done():
        if time.monotonic() > deadline:
            raise CommandError("The cluster stopped, or never got to the note.")
        time.sleep(0.05)
