"""The admin for what happened."""

from reviews.admin import aliases, calendars, changes, notes, readings

__all__ = ["aliases", "calendars", "changes", "notes", "readings"]
