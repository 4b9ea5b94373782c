"""Rate limits, counted in the database.

django-ninja's own throttles skip failed authentication, and lose counts between processes.
"""

from django.db.models import F
from django.utils import timezone

from openclose_site.models import RequestCount


def seconds_to_wait(caller: str, *, per_minute: int) -> int:
    """Count a request and give 0 or, if the minute's allowance is spent, the time to the next."""
    now = timezone.now()
    minute_at = now.replace(second=0, microsecond=0)
    row, _ = RequestCount.objects.get_or_create(caller=caller, minute_at=minute_at)
    with_room = RequestCount.objects.filter(pk=row.pk, count__lt=per_minute)
    # The first test spares a flood the write lock. The second is the one that cannot be raced.
    if row.count < per_minute and with_room.update(count=F("count") + 1):
        return 0
    return 60 - now.second
