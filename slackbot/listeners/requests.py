"""A click or a form as its listener sees it, and the ways of answering one."""

import datetime
import hashlib
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from slack_bolt import Ack

from programmes.models import Person, Programme
from programmes.refusals import Refused
from reviews.queries.snapshots import snapshot_of
from reviews.rules import Fact, Kind, Unit
from reviews.rules.kinds import Field
from reviews.rules.objections import faults
from slackbot import client
from slackbot.accounts import Sender
from slackbot.client import Json, SlackTrouble
from slackbot.layouts import forms
from slackbot.layouts.blocks import Block, Message, remark
from slackbot.listeners.own import home_view

logger = logging.getLogger(__name__)

Row = TypeVar("Row", bound=Model)

# The same words for what is missing and what is forbidden, so that they give nothing away.
NOT_YOURS = "That is not something that you can act on."
# How each field that is not text is read, and what is said if it cannot be.
PARSERS: dict[Field, tuple[Callable[[str], object], str]] = {
    Field.DAYS: (int, "Give a whole number of days."),
    Field.PERCENT: (int, "Give a whole number from 1 to 99."),
    Field.UNIT: (Unit, "Choose how the days are counted."),
    Field.DATE: (datetime.date.fromisoformat, "That is not a date."),
}
# A form may open with these chosen, so they are no sign of a mistake.
FILLED_IN = (Field.TASK, Field.UNIT)


class BadField(Refused):
    def __init__(self, field: str, cause: str) -> None:
        super().__init__(cause)
        self.field = field


@dataclass
class Request:
    body: Json
    sender: Sender

    @property
    def person(self) -> Person:
        return self.sender.person

    @cached_property
    def held(self) -> Json:
        """What the form that this came from was opened with."""
        try:
            held = json.loads(self.body.get("view", {}).get("private_metadata") or "{}")
        except ValueError:
            return {}
        return held if isinstance(held, dict) else {}

    @property
    def searched(self) -> list[str]:
        """The words typed into a searchable list."""
        return str(self.body.get("value", "")).replace("\0", "").split()[:10]

    def matches(self, text: str) -> bool:
        return all(word.casefold() in text.casefold() for word in self.searched)

    @property
    def subject(self) -> str:
        """What a menu is about, which follows its name in its id."""
        return self.body.get("actions", [self.body])[0]["action_id"].partition(":")[2]

    @property
    def response_url(self) -> str:
        """Where the message is that this began from, if it began from one."""
        return self.body.get("response_url") or self.held.get("response_url", "")

    def field(self, name: str) -> str:
        """What one of the form's inputs holds, whatever its type."""
        values = self.body.get("view", {}).get("state", {}).get("values", {})
        return _value_of(values.get(name, {}).get(name, {}))

    def show(self, message: Message, *, privately: bool = False) -> None:
        """Put this in place of the message that was acted on, or else refresh the Home tab."""
        with best_effort():
            if self.response_url:
                response = message.as_response(replacing=not privately)
                client.respond(self.response_url, response, hurried=True)
            else:
                publish_home(self.sender)


class Click(Request):
    @property
    def action(self) -> Json:
        return self.body["actions"][0]

    @property
    def value(self) -> str:
        return _value_of(self.action)

    def hold(self, **fields: object) -> Json:
        """What a form that this opens must remember."""
        return {"response_url": self.response_url, **fields}

    def open(self, view: Block) -> None:
        open_form(self.body, view)

    def redraw(self, view: Block) -> None:
        """Put this in place of the form in which the click was."""
        with best_effort():
            client.send("views.update", hurried=True, view_id=self.body["view"]["id"], view=view)


class Form(Request):
    @property
    def request_key(self) -> str:
        return f"slack:form:{self.body['view']['id']}"

    def date(self) -> datetime.date | None:
        return self._parsed(Field.DATE) if self.field(Field.DATE) else None

    def fact(self, on: datetime.date) -> Fact:
        """The fact in the form's fields. A figure that it would leave unused is refused."""
        if self.field("kind") not in forms.KINDS:
            raise BadField("kind", "Say what happened.")
        kind = Kind(self.field("kind"))
        given = {field: self._parsed(field) for field in Field if self.field(field)}
        used = set(forms.KINDS[kind].fields)
        if forms.KINDS[kind].days_for_date and Field.DATE in given:
            used.remove(Field.DAYS)
        for field in given:
            if field not in used and field not in FILLED_IN:
                noun = "Days do" if field is Field.DAYS else "This does"
                raise BadField(field, f"{noun} not go with that. Clear it, or choose again.")
        fact = Fact(kind, on, **{field.value: given[field] for field in used & set(given)})
        for field, cause in faults(fact):
            raise BadField(field, cause)
        return fact

    def _parsed(self, field: Field) -> Any:
        parse, complaint = PARSERS.get(field, (str, ""))
        try:
            return parse(self.field(field))
        except ValueError:
            raise BadField(field, complaint) from None


@contextmanager
def blaming_the_date(fact: Fact, programme: Programme) -> Iterator[None]:
    """Show a refusal beside the date, where the fact would be taken with another."""
    try:
        yield
    except Refused as refusal:
        trial = snapshot_of(programme).trial()
        if fact.date and trial.objection(fact) and not trial.objection(replace(fact, date=fact.on)):
            raise BadField(Field.DATE, str(refusal)) from None
        raise


def one_of(rows: QuerySet[Row], pk: object) -> Row:
    """The row that a payload names, provided that it is among those the sender may act on."""
    text = str(pk)
    if (
        text.isascii()
        and text.isdecimal()
        and len(text) < 19
        and (row := rows.filter(pk=text).first())
    ):
        return row
    raise Refused(NOT_YOURS)


def fingerprint(body: Json) -> str:
    """Each real request has a trigger or a time of its own, so only a replay shares this."""
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def open_form(body: Json, view: Block) -> None:
    """A trigger lasts three seconds, so this is never queued."""
    try:
        client.send("views.open", hurried=True, trigger_id=body.get("trigger_id"), view=view)
    except SlackTrouble as trouble:
        raise Refused(f"The form could not be opened: {trouble}. Try again.") from None


def publish_home(sender: Sender) -> None:
    client.send(
        "views.publish", hurried=True, user_id=sender.person.slack_id, view=home_view(sender)
    )


def publish_remark(slack_id: str, text: str) -> None:
    """Put this in place of everything in someone's Home tab."""
    view = {"type": "home", "blocks": remark(text).blocks}
    client.send("views.publish", hurried=True, user_id=slack_id, view=view)


def refuse_form(ack: Ack, body: Json, cause: str, field: str) -> None:
    """Show the cause beside this field, or else the first, so that nothing typed is lost."""
    if fields := list(body["view"].get("state", {}).get("values", {})):
        ack(response_action="errors", errors={field if field in fields else fields[0]: cause[:500]})
    else:
        ack(response_action="update", view=forms.notice(remark(cause)))


def is_direct_message(event: Json) -> bool:
    return event.get("channel_type") == "im" or str(event.get("channel", "")).startswith("D")


def tell_clicker(body: Json, message: Message) -> None:
    """Say something to the person who clicked, and to nobody else."""
    with best_effort():
        if url := body.get("response_url"):
            client.respond(url, message.as_response(), hurried=True)
        elif body.get("view", {}).get("type") == "modal":
            view_id = body["view"]["id"]
            client.send("views.update", hurried=True, view_id=view_id, view=forms.notice(message))
        else:
            trigger = body.get("trigger_id")
            client.send("views.open", hurried=True, trigger_id=trigger, view=forms.notice(message))


@contextmanager
def best_effort() -> Iterator[None]:
    """For showing what is already stored: a failure loses nothing, so it is not tried again."""
    try:
        yield
    except SlackTrouble as trouble:
        logger.warning("Slack did not show an answer: %s", trouble)


def _value_of(element: Json) -> str:
    chosen = (element.get("selected_option") or {}).get("value")
    text = str(chosen or element.get("selected_date") or element.get("value") or "")
    return text.replace("\0", "").strip()
