"""Noticing a change that is sent again, by a double click, a reload or the Back button."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from programmes.models import Person
from reviews import rules
from reviews.models import Change, Source
from reviews.queries.snapshots import Snapshot
from reviews.rules import Fact, Kind

RECENT = timedelta(days=1)
# These count again whatever has been recorded in between.
ADD_UP = (Kind.SLIP, Kind.RECOVERY)


def repeat_warnings(snapshot: Snapshot, facts: Sequence[Fact], author: Person) -> list[str]:
    """Each says how often, so that agreeing to one more is not agreeing to two."""
    recent = list(
        snapshot.programme.changes.filter(
            status=Change.Status.ACCEPTED, arrived_at__gte=timezone.now() - RECENT
        ).order_by("pk")
    )
    last_report = {change.task: change.report_id for change in recent}
    own = [
        change.as_fact()
        for change in recent
        if (change.author_id, change.source, change.note_id) == (author.pk, Source.WEB, None)
        and (change.kind in ADD_UP or change.report_id == last_report[change.task])
    ]
    warnings = []
    for fact in facts:
        count = sum(_content(each) == _content(fact) for each in own)
        if count and fact.kind != Kind.DATE_MOVED:  # A move has warnings of its own.
            said = rules.describe(fact, snapshot.current_plan)
            times = f", {count} times" if count > 1 else ""
            warnings.append(
                f"You have already recorded “{said}”{times}. Go on only if this is another."
            )
    return warnings


def _content(fact: Fact) -> tuple[object, ...]:
    what = (fact.days, fact.unit, fact.date, fact.percent, fact.reason, fact.name, fact.amendment)
    return (fact.kind, fact.on, fact.subject, *what)
