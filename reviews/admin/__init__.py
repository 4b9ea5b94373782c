"""The admin for what happened."""

from reviews.admin import aliases, calendars, changes, model_calls, notes, readings

__all__ = ["aliases", "calendars", "changes", "model_calls", "notes", "readings"]
