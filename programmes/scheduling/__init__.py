"""Plans, calendars and critical-path arithmetic, with no Django, clock or network."""
