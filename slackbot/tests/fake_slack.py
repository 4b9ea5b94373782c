"""A Slack on the loopback interface that enforces the documented limits and fails to order.

It imports no Django, and other processes reach it through `environment()`:

    with FakeSlack() as slack:
        ingrid = slack.add_user("Ingrid Solberg", "ingrid@example.com")
        slack.fail("chat.postMessage", "drop_after")
        ...
        assert len(slack.messages_to(ingrid)) == 1
"""

import itertools
import json
import threading
import time
from collections import defaultdict, deque
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from slackbot.tests.block_limits import message_error, view_error

TOKEN, APP_TOKEN, SIGNING_SECRET, TEAM = "xoxb-test", "xapp-test", "signing-secret", "T0001"
ORGANISATION = "E0001"
SCOPES = {
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "conversations.open": "im:write",
    "users.info": "users:read",
    "users.lookupByEmail": "users:read.email",
}
HISTORY_SCOPES = {"D": "im:history", "C": "channels:history", "G": "groups:history"}


class Refusal(Exception):
    def __init__(self, error, **more):
        self.answer = {"ok": False, "error": error, **more}


class FakeSlack:
    def __init__(self, *, post_gap=0):
        """With a `post_gap` in seconds, a quicker second post to a conversation gets a 429."""
        self.post_gap, self.retry_after = post_gap, 2
        self.token = TOKEN
        # Set it to put the workspace in an Enterprise Grid.
        self.organisation, self.is_enterprise_install = "", False
        self.scopes = {"app_mentions:read", "commands", *SCOPES.values(), *HISTORY_SCOPES.values()}
        self.users, self.conversations, self.homes = {}, {}, {}
        self.calls, self.views, self.refusals = [], [], []
        self.responses = defaultdict(list)
        # How long a post takes to show in the history, and how many messages make a page of it.
        self.history_lag, self.page_size = 0, 200
        self.socket_url = ""
        # Set while a "hang_after" fault holds a request. Set `release` to let it go.
        self.hanging, self.release = threading.Event(), threading.Event()
        self._faults = defaultdict(deque)
        self._triggers, self._response_urls = set(), {}
        self._numbers, self._lock = itertools.count(1), threading.Lock()
        self._listen(0)
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url = f"{self.address}/api/"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()

    def _listen(self, port):
        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self._server.slack = self

    @contextmanager
    def away(self):
        """Refuse every connection, and then come back at the same address."""
        self.__exit__()
        try:
            yield
        finally:
            self.release.clear()
            self._listen(self._server.server_port)
            self.__enter__()

    def environment(self):
        return {
            "SLACK_API_URL": self.api_url,
            "SLACK_BOT_TOKEN": TOKEN,
            "SLACK_SIGNING_SECRET": SIGNING_SECRET,
            "SLACK_TEAM_ID": TEAM,
        }

    def add_user(self, name, email, **flags):
        user_id = f"U{next(self._numbers):04}"
        profile = {"real_name": name, "email": email}
        self.users[user_id] = {"id": user_id, "team_id": TEAM, "profile": profile, **flags}
        self.conversations[f"D{user_id}"] = []
        return user_id

    def add_channel(self):
        channel = f"C{next(self._numbers):04}"
        self.conversations[channel] = []
        return channel

    def messages_to(self, user_or_channel):
        is_user = user_or_channel in self.users
        return self.conversations[f"D{user_or_channel}" if is_user else user_or_channel]

    def new_trigger(self):
        self._triggers.add(trigger := f"trigger.{next(self._numbers)}")
        return trigger

    def new_response_url(self):
        url = f"{self.address}/respond/{next(self._numbers)}"
        self._response_urls[url] = time.time()
        return url

    def fail(self, method, *faults):
        """Spoil the next calls to a method, or to "respond", one for each fault.

        A fault is one of Slack's error names, an HTTP status, "drop", or "empty" for a bare "ok".
        With "_after" added to a status, "drop" or "hang", the call is carried out first.
        """
        self._faults[method].extend(faults)

    def answer(self, path, token, arguments):
        """The status and body for one request, or `None` to drop the connection."""
        method = "respond" if path.startswith("/respond/") else path.removeprefix("/api/")
        with self._lock:
            self.calls.append(method)
            fault = self._faults[method].popleft() if self._faults[method] else ""
            if not fault or fault.endswith("_after"):
                result = self._carry_out(method, path, token, arguments)
        if fault == "hang_after":
            self.hanging.set()
            self.release.wait(60)
        match fault.removesuffix("_after"):
            case "":
                return result
            case "drop" | "hang":
                return None
            case "empty":
                return 200, {"ok": True}
            case "429":
                return 429, {"ok": False, "error": "ratelimited"}
            case status if status.isdecimal():
                return int(status), "<html>Error</html>"
        return 200, {"ok": False, "error": fault}

    def _carry_out(self, method, path, token, arguments):
        try:
            if method == "respond":
                return self._respond(self.address + path, arguments)
            if token != (APP_TOKEN if method == "apps.connections.open" else self.token):
                raise Refusal("invalid_auth")
            self._need(SCOPES.get(method))
            name = "_" + method.replace(".", "_").lower()
            return 200, {"ok": True, **getattr(self, name)(arguments)}
        except Refusal as refusal:
            error = refusal.answer["error"]
            self.refusals.append(error)
            status = 400 if method == "respond" else 429 if error == "ratelimited" else 200
            return status, refusal.answer

    def _need(self, scope):
        if scope and scope not in self.scopes:
            raise Refusal("missing_scope", needed=scope)

    def _respond(self, url, message):
        if time.time() - self._response_urls.get(url, 0) > 1800 or len(self.responses[url]) >= 5:
            raise Refusal("expired_url")
        if error := message_error(message):
            raise Refusal(error)
        self.responses[url].append(message)
        return 200, "ok"

    def _auth_test(self, arguments):
        return {
            "team": "Example",
            "team_id": self.organisation if self.is_enterprise_install else TEAM,
            "user": "openclose",
            "user_id": "UBOT",
            "is_enterprise_install": self.is_enterprise_install,
            **({"enterprise_id": self.organisation} if self.organisation else {}),
        }

    def _apps_connections_open(self, arguments):
        return {"url": self.socket_url}

    def _users_info(self, arguments):
        if arguments["user"] not in self.users:
            raise Refusal("user_not_found")
        return {"user": self.users[arguments["user"]]}

    def _users_list(self, arguments):
        return self._paged("members", list(self.users.values()), arguments)

    def _users_lookupbyemail(self, arguments):
        for user in self.users.values():
            if user["profile"]["email"].lower() == arguments["email"].lower():
                return {"user": user}
        raise Refusal("users_not_found")

    def _conversations_open(self, arguments):
        if self._users_info({"user": arguments["users"]})["user"].get("deleted"):
            raise Refusal("user_disabled")
        return {"channel": {"id": f"D{arguments['users']}"}}

    def _chat_postmessage(self, message):
        to = message["channel"]
        channel = f"D{to}" if to in self.users else to
        messages = self._conversation(channel)
        if error := message_error(message):
            raise Refusal(error)
        if messages and 0 <= time.time() - float(messages[-1]["ts"]) < self.post_gap:
            raise Refusal("ratelimited")
        ts = f"{max([time.time(), *(float(each['ts']) + 1e-5 for each in messages[-1:])]):.6f}"
        messages.append(message | {"ts": ts, "bot_id": "B0001"})
        return {"channel": channel, "ts": ts}

    def _chat_update(self, message):
        if error := message_error(message):
            raise Refusal(error)
        if len(message["text"]) > 4000:
            raise Refusal("msg_too_long")
        for each in self._conversation(message["channel"]):
            if each["ts"] == message["ts"]:
                each.update(message)
                return {}
        raise Refusal("message_not_found")

    def _conversations_history(self, arguments):
        return self._page(arguments, lambda message: not message.get("thread_ts"))

    def _conversations_replies(self, arguments):
        ts = arguments["ts"]
        return self._page(arguments, lambda each: ts in (each["ts"], each.get("thread_ts")))

    def _page(self, arguments, belongs):
        self._need(HISTORY_SCOPES[arguments["channel"][0]])
        oldest, newest = float(arguments.get("oldest", 0)), time.time() - self.history_lag + 0.01
        found = [
            dict(message)
            for message in reversed(self._conversation(arguments["channel"]))
            if belongs(message) and oldest < float(message["ts"]) <= newest
        ]
        if arguments.get("include_all_metadata") not in ("1", "true"):
            for message in found:
                message.pop("metadata", None)
        return self._paged("messages", found, arguments)

    def _paged(self, name, found, arguments):
        start = int(arguments.get("cursor", 0))
        end = start + self.page_size
        cursor = str(end) if end < len(found) else ""
        return {name: found[start:end], "response_metadata": {"next_cursor": cursor}}

    def _views_open(self, arguments):
        if arguments.get("trigger_id") not in self._triggers:
            raise Refusal("expired_trigger_id")
        self._triggers.remove(arguments["trigger_id"])
        return self._views_update(arguments | {"view_id": f"V{next(self._numbers):04}"})

    def _views_update(self, arguments):
        if error := view_error(arguments["view"]):
            raise Refusal(error)
        self.views.append(arguments["view"] | {"id": arguments["view_id"]})
        return {"view": self.views[-1]}

    def _views_publish(self, arguments):
        if error := view_error(arguments["view"]):
            raise Refusal(error)
        self.homes[arguments["user_id"]] = arguments["view"]
        return {"view": arguments["view"]}

    def _conversation(self, channel):
        if channel not in self.conversations:
            raise Refusal("channel_not_found")
        return self.conversations[channel]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, slack = urlsplit(self.path), self.server.slack
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_json = "json" in self.headers.get("Content-Type", "")
        arguments = json.loads(raw) if is_json else dict(parse_qsl(raw))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if (answer := slack.answer(url.path, token, arguments)) is None:
            return
        status, body = answer
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            kind = "text/html" if isinstance(body, str) else "application/json"
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(content)))
            self.send_header("X-OAuth-Scopes", ",".join(sorted(slack.scopes)))
            if status == 429:
                self.send_header("Retry-After", str(slack.retry_after))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass
