"""Someone in Slack: what they type and click reaches the site as the signed request Slack sends."""

import hashlib
import hmac
import itertools
import json
import time
from urllib.parse import urlencode

from slackbot.tests.fake_slack import SIGNING_SECRET, TEAM

FORM, JSON = "application/x-www-form-urlencoded", "application/json"
NUMBERS = itertools.count(1)
APP = "<@UBOT>"


def ts_of(moment=None):
    """A new message's `ts`, just now unless a moment is given."""
    return f"{int(moment.timestamp() if moment else time.time() - 1)}.{next(NUMBERS):06}"


def signed(body, *, secret=SIGNING_SECRET, age=0):
    timestamp = str(int(time.time()) - age)
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:{body}".encode(), hashlib.sha256)
    return {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": f"v0={digest.hexdigest()}"}


def parts_of(node):
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from parts_of(child)


def text_of(message):
    """Every piece of text in a message or view, one to a line."""
    return "\n".join(
        part["text"] for part in parts_of(message) if isinstance(part.get("text"), str)
    )


def lines_of(message):
    return text_of(message["blocks"]).splitlines()


def buttons_of(message):
    return [part["text"]["text"] for part in parts_of(message) if part.get("type") == "button"]


class SlackUser:
    def __init__(self, web, slack, user_id, team=TEAM):
        self.web, self.slack, self.id, self.team = web, slack, user_id, team
        self.response_urls = []

    @property
    def inbox(self):
        return self.slack.messages_to(self.id)

    @property
    def responses(self):
        """What has come back in place, to any of their commands and clicks."""
        return [each for url in self.response_urls for each in self.slack.responses[url]]

    def command(self, text, channel="C0000"):
        fields = {"command": "/openclose", "text": text, "channel_id": channel}
        self._send(urlencode(fields | {"user_id": self.id, "team_id": self.team} | self._handles()))
        return self.answer

    def say(self, text, thread=None, **more):
        event = {"type": "message", "channel_type": "im", "channel": f"D{self.id}", "text": text}
        in_thread = {"thread_ts": thread["ts"]} if thread else {}
        event |= {"ts": ts_of()} | in_thread | more
        self.event(event)
        return event

    def say_in(self, channel, text, thread=None, **more):
        """Slack tells of a mention twice, as a message and as an `app_mention`."""
        event = self.say(text, thread, channel=channel, channel_type="channel", **more)
        if APP in text:
            mention = {name: value for name, value in event.items() if name != "channel_type"}
            self.event(mention | {"type": "app_mention"})
        return event

    def send_to_app(self, message, channel="C0000"):
        """Choose the shortcut on a message."""
        self._interact(
            "message_action",
            callback_id="send_to_openclose",
            team={"id": self.team, "domain": "example"},
            channel={"id": channel, "name": "site"},
            message={"type": "message", "user": "U9"} | message,
            **self._handles(),
        )

    def open_home(self):
        self.event({"type": "app_home_opened", "tab": "home"})
        return self.slack.homes[self.id]

    def event(self, event, **envelope):
        body = {"type": "event_callback", "team_id": self.team, "event_id": f"Ev{next(NUMBERS)}"}
        body["authorizations"] = [{"team_id": self.team, "user_id": "UBOT", "is_bot": True}]
        self._send(json.dumps(body | envelope | {"event": {"user": self.id} | event}), JSON)

    def click(self, shown, label, **tampered):
        """Press the first button with this label in a message or a view."""
        block, button = next(
            (block, part)
            for block in shown["blocks"]
            for part in parts_of(block)
            if part.get("type") == "button" and part["text"]["text"] == label
        )
        self._act(shown, button | {"block_id": block.get("block_id", "b")} | tampered)

    def pick(self, shown, action_id, value):
        block = next(b for b in shown["blocks"] if f'"{action_id}"' in json.dumps(b))
        chosen = {"action_id": action_id, "selected_option": {"value": str(value)}}
        self._act(shown, chosen | {"block_id": block.get("block_id", "b")})

    def choose(self, shown, menu, value):
        """Pick from the first menu with this placeholder."""
        self.pick(shown, _menu_id(shown, menu), value)

    def choices(self, shown, menu):
        return self.search({}, _menu_id(shown, menu), "")

    def search(self, view, action_id, typed):
        self._interact("block_suggestion", view=view, action_id=action_id, value=typed)
        return [each["text"]["text"] for each in self.answer["options"]]

    def submit(self, view, **typed):
        """Send a form, with its fields as they were filled in unless `typed` says otherwise."""
        values = {}
        for block in view["blocks"]:
            if element := block.get("element"):
                name = block["block_id"]
                initial = element.get("initial_value") or element.get("initial_date")
                value = typed.pop(name, initial or element.get("initial_option", {}).get("value"))
                values[name] = {name: _state(element["type"], value and str(value))}
        assert not typed, "the form has no such field"
        self._interact("view_submission", view=view | {"state": {"values": values}})
        return (self.answer or {}).get("errors")

    def replay(self):
        self._send(*self.last_request)

    def _act(self, shown, action):
        handles = self._handles()
        if shown.get("type") in ("home", "modal"):
            handles = {"trigger_id": handles["trigger_id"], "view": shown}
        self._interact("block_actions", actions=[action], **handles)

    def _interact(self, kind, **fields):
        user = {"id": self.id, "team_id": self.team}
        payload = {"type": kind, "team": {"id": self.team}, "user": user}
        self._send(
            urlencode({"payload": json.dumps(payload | {"trigger_id": next(NUMBERS)} | fields)})
        )

    def _handles(self):
        self.response_urls.append(self.slack.new_response_url())
        return {"response_url": self.response_urls[-1], "trigger_id": self.slack.new_trigger()}

    def _send(self, body, kind=FORM):
        self.last_request = body, kind
        response = self.web.post("/slack/events", body, content_type=kind, headers=signed(body))
        self.status = response.status_code
        self.answer = json.loads(response.content) if response.content else None


def _menu_id(shown, placeholder):
    menus = (part for part in parts_of(shown) if "placeholder" in part)
    return next(each["action_id"] for each in menus if each["placeholder"]["text"] == placeholder)


def _state(kind, value):
    if kind.endswith("select"):
        return {"selected_option": value and {"value": value}}
    return {"selected_date" if kind == "datepicker" else "value": value}
