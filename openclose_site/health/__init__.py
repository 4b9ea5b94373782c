"""Saying when the watch is not working, since silence would look like good news."""
