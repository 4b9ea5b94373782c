"""Giving back a form that was sent after its login had ended. See docs/pages.md."""
