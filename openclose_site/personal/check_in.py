"""A person's current check-in, and the signed record of what the page showed of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.core import signing
from django.utils import timezone
from pydantic import TypeAdapter

from openclose_site.personal.scope import Scope
from programmes.models import Person
from reviews.messaging.briefs import Assumption, CheckInRow
from reviews.messaging.check_ins import MOST_ROWS, STALE_AFTER, answer_key, rows_in
from reviews.models import Change, Delivery, Note


@dataclass(frozen=True)
class Shown:
    request_key: str
    at: datetime
    assumed: Sequence[Assumption]

    def signed_for(self, person: Person) -> str:
        return _signer(person).sign_object(SHOWN_JSON.dump_python(self, mode="json"), compress=True)

    @classmethod
    def read(cls, signed: str, person: Person) -> "Shown":
        """Raises `BadSignature`."""
        return SHOWN_JSON.validate_python(_signer(person).unsign_object(signed))


SHOWN_JSON = TypeAdapter(Shown)


@dataclass(frozen=True)
class CheckIn:
    delivery: Delivery
    # Empty once it has been answered, until that is undone.
    rows: Sequence[CheckInRow]
    left_out: int
    shown: Shown
    answers: Sequence[Note]

    @property
    def has_recorded(self) -> bool:
        return Change.objects.filter(note__in=self.answers).exists()


def current_check_in(scope: Scope) -> CheckIn | None:
    fresh = scope.person.deliveries.filter(
        kind=Delivery.Kind.TASK_LIST, week_date__gte=timezone.localdate() - STALE_AFTER
    )
    if (delivery := fresh.exclude(status=Delivery.Status.WITHDRAWN).last()) is None:
        return None
    shown_at, key = timezone.now(), answer_key(delivery)
    answers = list(scope.notes.filter(request_key__startswith=f"{key}:").order_by("pk"))
    rows = [] if answers else [r for r in rows_in(delivery) if r.task.key[0] in scope.programmes]
    if not (rows or answers):
        return None
    listed = rows[:MOST_ROWS]
    shown = Shown(key, shown_at, [row.assumption for row in listed])
    return CheckIn(delivery, listed, len(rows) - len(listed), shown, answers)


def _signer(person: Person) -> signing.Signer:
    return signing.Signer(salt=f"openclose.check-in:{person.pk}")
