"""Matching the people on file with the users of the workspace, in both directions."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from programmes.access import joined_by, visible_to_person
from programmes.models import Person, Programme
from programmes.people import people_named
from programmes.refusals import Refused
from reviews.messaging import queries
from reviews.messaging.queries import address_of
from reviews.models import Delivery
from slackbot import client, organisation
from slackbot.client import BadRecipient, Json, NotOffered, SlackTrouble
from slackbot.models import Account

# A member can be made a guest, or deactivated, without the app hearing of it.
TRUSTED_FOR = timedelta(days=1)
NOT_FOR_THEM = "Openclose is only for the people of this organisation."
OUTSIDE = "their Slack account belongs to another organisation"


class Outsider(Refused):
    """Someone of another organisation, who reaches the app through Slack Connect."""


class Unidentified(Refused):
    """Slack could not be asked who a user is. Trying again may help."""


@dataclass(frozen=True)
class Sender:
    """Whoever a request came from."""

    person: Person
    is_guest: bool

    @cached_property
    def programmes(self) -> QuerySet[Programme]:
        """The programmes that exist for them."""
        return joined_by(self.person) if self.is_guest else visible_to_person(self.person)

    @property
    def answerable(self) -> QuerySet[Programme]:
        """As `programmes`, but a guest may also answer about one whose task was put to them."""
        if not self.is_guest:
            return self.programmes
        posted = self.person.deliveries.exclude(posted_at=None)
        asked = posted.filter(Q(escalation__isnull=False) | Q(kind=Delivery.Kind.BLOCK))
        check_ins = posted.filter(kind=Delivery.Kind.TASK_LIST)
        return visible_to_person(self.person).filter(
            Q(pk__in=self.programmes)
            | Q(pk__in=asked.values("programme"))
            | Q(pk__in=check_ins.values("covers"))
        )


def account_of(person: Person) -> Account | None:
    """What Slack last said of this person, unless their email or Slack id has changed since."""
    account = Account.objects.filter(person=person).first()
    return account if account and account.address == address_of(person) else None


def as_sender(person: Person) -> Sender:
    account = account_of(person)
    return Sender(person, is_guest=bool(account and account.is_guest))


def problem_of(person: Person) -> str:
    """Why no message would reach a person, as a clause, or "". It does not ask Slack."""
    account = account_of(person)
    return _problem_on_file(person) or (account.problem if account else "")


def conversation_with(person: Person) -> str:
    """The id of the app's conversation with a person. Raises `BadRecipient` if there is none."""
    if problem := _problem_on_file(person):
        raise BadRecipient(problem)
    account = account_of(person)
    if not person.slack_id:
        look_up(person)
    elif not (account and _is_confirmed(account)):
        with suppress(NotOffered):  # A server with no list of users has no outsiders either.
            look_up(person)
    elif account.conversation and not account.problem:
        return account.conversation
    try:
        conversation = client.fetch("conversations.open", "channel", users=person.slack_id)["id"]
    except NotOffered:
        return person.slack_id  # A post to a user's id is a direct message too.
    _record(person, conversation=conversation)
    return conversation


def look_up(person: Person) -> Account:
    """Ask Slack about a person, and keep their id. Raises `BadRecipient` if it has nobody."""
    if person.slack_id:
        user = _user_with(person.slack_id)
    else:
        user = client.fetch("users.lookupByEmail", "user", email=person.email)
    if not organisation.is_colleague(user):
        _record_outsider(person)
        raise BadRecipient(OUTSIDE)
    if user.get("deleted"):
        raise BadRecipient(client.BAD_RECIPIENT["user_disabled"])
    if holder := Person.objects.filter(slack_id=user["id"]).exclude(pk=person.pk).first():
        if not _is_stand_in(holder):
            raise BadRecipient(f"their Slack account is on file as {holder.name}'s")
        holder.slack_id = ""
        holder.save(update_fields=["slack_id"])
    return _link(person, user)


def record_problem(person: Person, problem: str) -> None:
    _record(person, problem=problem, conversation="", checked_at=timezone.now())


def check_people(limit: int | None = None) -> None:
    """Ask Slack about those whom it has not confirmed, so that staff hear before it matters."""
    confirmed = Q(slack_account__address=queries.address_in_sql(), slack_account__problem="")
    people = queries.needed_people(Programme.objects.all()).filter(is_active=True)
    doubtful = people.exclude(pk__in=Person.objects.filter(confirmed)).exclude(
        email="", slack_id=""
    )
    for person in doubtful.order_by(F("slack_account__checked_at").asc(nulls_first=True))[:limit]:
        try:
            look_up(person)
        except BadRecipient as trouble:
            record_problem(person, str(trouble))


def identify(slack_id: str) -> Sender:
    """The person behind a Slack id: matched by that id or by email, or else added."""
    account = Account.objects.select_related("person").filter(person__slack_id=slack_id).first()
    person = account.person if account else Person.objects.filter(slack_id=slack_id).first()
    if account and account.address != address_of(account.person):
        account = None
    if not (account and _is_trusted(account)):
        try:
            account = _ask_about(slack_id, person)
        except BadRecipient:
            account = None
        except SlackTrouble:
            pass  # What it last said stands.
    # An id that is merely on file may be an outsider's.
    if not (account and _is_confirmed(account)):
        raise Unidentified("Slack did not tell me who you are, so nothing was saved. Try again.")
    if not account.person.is_active:
        raise Refused("Openclose has you down as having left. Ask an administrator to change that.")
    return Sender(account.person, is_guest=bool(account.is_guest))


def _ask_about(slack_id: str, person: Person | None) -> Account:
    user = _user_with(slack_id, hurried=True)
    if not organisation.is_colleague(user):
        if person:
            _record_outsider(person)
        raise Outsider(NOT_FOR_THEM)
    if user.get("is_bot") or user.get("deleted"):
        raise Refused(NOT_FOR_THEM)
    return _link(person or _match_or_add(user), user)


def _user_with(slack_id: str, *, hurried: bool = False) -> Json:
    try:
        return client.fetch("users.info", "user", hurried=hurried, user=slack_id)
    except NotOffered:
        for user in client.pages("users.list", "members", hurried=hurried):
            if user["id"] == slack_id:
                return user
        raise BadRecipient(client.BAD_RECIPIENT["user_not_found"]) from None


def _is_stand_in(person: Person) -> bool:
    """As with someone who was added on writing a note, when Slack did not give their email."""
    needed = queries.needed_people(Programme.objects.all())
    return not (person.email or person.user_id or needed.filter(pk=person.pk).exists())


def _is_confirmed(account: Account) -> bool:
    """Whether Slack has called them a member or a guest, and not an outsider since."""
    return account.is_guest is not None


def _is_trusted(account: Account) -> bool:
    if account.problem or not _is_confirmed(account) or account.checked_at is None:
        return False
    return account.checked_at > timezone.now() - TRUSTED_FOR


def _problem_on_file(person: Person) -> str:
    if not person.is_active:
        return "they have left"
    return "" if person.email or person.slack_id else "no email is on file"


def _match_or_add(user: Json) -> Person:
    profile = user.get("profile") or {}
    email = profile.get("email") or ""
    if email and (person := Person.objects.filter(email__iexact=email).first()):
        return person
    name = (profile.get("real_name") or user.get("real_name") or user.get("name") or "")[:100]
    # Anyone can take any name in Slack, so a namesake on file is not assumed to be this user.
    if not name or people_named(name):
        name = f"{name} (Slack {user['id']})".strip()
    try:
        with transaction.atomic():
            return Person.objects.create(name=name, email=email, slack_id=user["id"])
    except IntegrityError:  # Another of their requests got here first.
        return Person.objects.get(slack_id=user["id"])


def _link(person: Person, user: Json) -> Account:
    if person.slack_id != user["id"]:
        person.slack_id = user["id"]
        person.save(update_fields=["slack_id"])
    is_guest = bool(user.get("is_restricted") or user.get("is_ultra_restricted"))
    return _record(person, is_guest=is_guest, checked_at=timezone.now())


def _record_outsider(person: Person) -> None:
    _record(person, problem=OUTSIDE, is_guest=None, conversation="", checked_at=timezone.now())


def _record(person: Person, **fields: object) -> Account:
    forgotten = {} if account_of(person) else {"is_guest": None, "conversation": ""}
    defaults = {"address": address_of(person), "problem": "", **forgotten, **fields}
    return Account.objects.update_or_create(person=person, defaults=defaults)[0]
