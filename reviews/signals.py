"""Hints to higher apps that there are rows to collect. None is relied on: they also sweep."""

from django.dispatch import Signal

# A note has been read or has failed, or an escalation has been raised between reviews.
news_to_tell = Signal()
