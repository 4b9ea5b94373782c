from django.utils import timezone

from openclose_site.models import Pulse


def beat() -> None:
    """Shows that the scheduler, the queue and a worker all still work."""
    Pulse.objects.update_or_create(pk=1, defaults={"beat_at": timezone.now()})
