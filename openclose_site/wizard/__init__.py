"""The import wizard, and the downloads of plans."""
