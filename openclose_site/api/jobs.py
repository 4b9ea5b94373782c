from datetime import timedelta

from django.utils import timezone

from openclose_site.api.idempotency import KEPT_FOR
from openclose_site.models import IdempotencyRecord, RequestCount
from openclose_site.unsaved.keeping import forget_old_forms


def forget_old_requests() -> None:
    now = timezone.now()
    forget_old_forms()
    IdempotencyRecord.objects.filter(created_at__lt=now - KEPT_FOR).delete()
    RequestCount.objects.filter(minute_at__lt=now - timedelta(hours=1)).delete()
