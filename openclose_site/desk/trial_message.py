"""Sending a test message, and saying what became of it."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.urls import reverse
from django.utils import timezone

from openclose_site.desk.base import ActionView, is_id
from openclose_site.desk.fields import PersonChoiceField
from openclose_site.first_run.progress import NO_ADDRESS, goes_nowhere
from openclose_site.health.checks import CHECK_WORKER, CHECKS
from programmes.access import Action, require
from programmes.models import Person
from reviews.actions.trial_messages import send_test_message
from reviews.messaging import channels
from reviews.models import Delivery, Medium, Outbox
from reviews.models.deliveries import UNFINISHED

# A worker that is running takes a message within a second or two, unless it is busy.
LONGEST_PICK_UP = timedelta(seconds=15)


@dataclass(frozen=True, slots=True)
class Fate:
    # The class of its notice.
    tone: str
    headline: str
    detail: str = ""


class MessageForm(forms.Form):
    person = PersonChoiceField(label="To")
    medium = forms.ChoiceField(
        label="By", choices=lambda: [(each.medium, each.medium.label) for each in channels.set_up()]
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["person"].queryset = fields["person"].queryset.exclude(NO_ADDRESS)


class SendTestMessage(ActionView):
    template_name = "desk/test_message.html"
    title = "Send a test message"
    button = "Send it"
    message_level = messages.DEBUG  # Not shown: the page says how the message stands.

    def load(self) -> None:
        require(self.request.user, Action.SEND_TEST)
        tests, wanted = Delivery.objects.filter(kind=Delivery.Kind.TEST), self.request.GET.get("id")
        self.delivery = (tests.filter(pk=wanted) if wanted and is_id(wanted) else tests).last()

    def make_form(self, data: Any) -> MessageForm:
        if last := self.delivery:
            return MessageForm(data, initial={"person": last.person, "medium": last.medium})
        return MessageForm(data, initial={"person": self.person})

    def context(self) -> dict[str, Any]:
        delivery = self.delivery
        return {
            "has_channel": bool(channels.set_up()),
            "has_address": Person.objects.filter(pk=self.person.pk).exclude(NO_ADDRESS).exists(),
            # One that has just taken a message is running, though it may not have said so yet.
            "worker": None if delivery and _was_just_taken(delivery) else CHECKS["worker"](),
            "fate": delivery and fate_of(delivery),
            "is_pending": delivery and delivery.status in UNFINISHED,
        }

    def act(self, form: MessageForm) -> str:
        self.sent = send_test_message(**form.cleaned_data, actor=self.request.user)
        return "It is in the queue."

    def onward(self, form: MessageForm) -> str:
        return reverse("test-message", query={"id": self.sent.pk, "next": self.back})

    def home(self) -> str:
        return reverse("first-run")


def fate_of(delivery: Delivery) -> Fate:
    if delivery.status == Delivery.Status.SENT:
        return _sent(delivery)
    if delivery.status not in UNFINISHED:
        return Fate("error", "Not delivered.", delivery.reason)
    if delivery.setbacks:
        remedy = channels.channel_of(delivery).remedy
        return Fate("error", "Not delivered yet.", f"{delivery.reason} {remedy}")
    if held := Outbox.load(delivery.medium).hold_reason:
        return Fate("error", "Not delivered yet.", held)
    if not delivery.claims and timezone.now() - delivery.created_at > LONGEST_PICK_UP:
        return Fate("error", "No worker has taken it.", CHECK_WORKER)
    return Fate("info", f"On its way to {delivery.recipient}.", delivery.reason)


def _sent(delivery: Delivery) -> Fate:
    if goes_nowhere(delivery.medium):
        detail = f"It was written to {settings.EMAIL_FILE_PATH}, as OPENCLOSE_EMAIL_DIR is set."
        return Fate("warning", "Not sent.", detail)
    when = f"{timezone.localtime(delivery.sent_at):%H:%M on %d %b %Y}"
    detail = f"Slack posted it at {when}."
    if delivery.medium == Medium.EMAIL:
        detail = f"The mail server took it at {when}. If it is not in their inbox, look in junk."
    return Fate("success", f"Delivered to {delivery.recipient}.", detail)


def _was_just_taken(delivery: Delivery) -> bool:
    return bool(delivery.claims) and timezone.now() - delivery.created_at < timedelta(minutes=2)
