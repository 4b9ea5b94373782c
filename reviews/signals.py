"""Hints to the outbox that there are rows to collect. None is relied on: it also sweeps."""

from django.dispatch import Signal

# A note has been read or has failed, or an escalation has been raised between reviews.
news_to_tell = Signal()
