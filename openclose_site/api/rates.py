"""Rate limits, counted in the database.

django-ninja's own throttles skip failed authentication, and lose counts between processes.
"""

from datetime import datetime

from django.db.models import F
from django.utils import timezone

from openclose_site.models import RequestCount


def seconds_to_wait(caller: str, *, per_minute: int) -> int:
    """Count a request and give 0 or, if the minute's allowance is spent, the time to the next."""
    now = timezone.now()
    has_room = _count(caller, now.replace(second=0, microsecond=0), per_minute)
    return 0 if has_room else 60 - now.second


def within_hourly_limit(caller: str, most: int) -> bool:
    """Count a request, unless this hour of the clock has had its share."""
    return _count(caller, timezone.now().replace(minute=0, second=0, microsecond=0), most)


def _count(caller: str, start_at: datetime, most: int) -> bool:
    row, _ = RequestCount.objects.get_or_create(caller=caller, minute_at=start_at)
    with_room = RequestCount.objects.filter(pk=row.pk, count__lt=most)
    # The first test spares a flood the write lock. The second is the one that cannot be raced.
    return row.count < most and bool(with_room.update(count=F("count") + 1))
