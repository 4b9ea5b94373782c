from datetime import timedelta

from django.utils import timezone

from openclose_site.api.idempotency import KEPT_FOR
from openclose_site.models import IdempotencyRecord, RequestCount


def forget_old_requests() -> None:
    now = timezone.now()
    IdempotencyRecord.objects.filter(created_at__lt=now - KEPT_FOR).delete()
    RequestCount.objects.filter(minute_at__lt=now - timedelta(hours=1)).delete()
