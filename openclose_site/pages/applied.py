"""Which steps of a what-if have been applied. Its address outlives that, in Back or a message."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import parse_qsl, urlencode

from django.utils import timezone

from openclose_site.models import AppliedStep
from programmes.models import Programme
from reviews.models import Change
from reviews.rules import Fact

# In a step's code: the last change from the same step that its sender knew of.
AGAIN = "again"
# As long as a site note is asked whether it repeats another.
REMEMBERED = timedelta(days=7)


@dataclass(frozen=True)
class Applied:
    code: str
    change: Change

    @property
    def code_to_repeat(self) -> str:
        return f"{_split(self.code)[0]}&{AGAIN}={self.change.pk}"

    @property
    def may_recur(self) -> bool:
        """Whether it can be true a second time. A task is done or dropped only once."""
        return dict(parse_qsl(self.code)).get("kind") not in ("done", "drop", "cut")


def applied_among(programme: Programme, codes: Sequence[str]) -> list[Applied]:
    if not codes:
        return []
    steps = AppliedStep.objects.filter(
        change__programme=programme,
        change__status=Change.Status.ACCEPTED,
        change__arrived_at__gte=timezone.now() - REMEMBERED,
    )
    latest = {
        step.code: step.change for step in steps.select_related("change__author").order_by("pk")
    }
    found = []
    for code in dict.fromkeys(codes):
        plain, known = _split(code)
        if plain in latest and latest[plain].pk > known:
            found.append(Applied(code, latest[plain]))
    return found


def remember(steps: Sequence[tuple[str, Fact]], changes: Sequence[Change]) -> None:
    """Recording may put a per cent before other steps, so they are not matched by their places."""
    left, rows = list(changes), []
    for code, fact in steps:
        change = next(c for c in left if (c.kind, c.task) == (fact.kind, fact.subject))
        left.remove(change)
        rows.append(AppliedStep(change=change, code=_split(code)[0]))
    AppliedStep.objects.bulk_create(rows)


def _split(code: str) -> tuple[str, int]:
    """The step, however its address was spelt, and its `AGAIN`."""
    values = dict(parse_qsl(code))
    known = values.pop(AGAIN, "")
    return urlencode(sorted(values.items())), int(known[:18]) if known.isdecimal() else 0
