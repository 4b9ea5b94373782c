"""The page on which one person answers and reports, by a signed link and with no login."""
