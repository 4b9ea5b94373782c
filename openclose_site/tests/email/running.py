from datetime import timedelta

from reviews import jobs
from reviews.models import Delivery


def send(clock=None, **wait):
    """One pass of a worker, after a wait."""
    if clock:
        clock.shift(timedelta(**wait))
    jobs.deliver_news()


def last_to(person):
    return Delivery.objects.filter(person=person).last()
