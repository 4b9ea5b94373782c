"""The HTTP API, at /api/v1/. See docs/api.md."""
