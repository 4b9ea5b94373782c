"""The admin for what was planned. Calendars are in `reviews.admin`, as their edits are changes."""

from programmes.admin import heads, people, playbooks, programmes

__all__ = ["heads", "people", "playbooks", "programmes"]
