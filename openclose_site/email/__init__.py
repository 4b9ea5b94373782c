"""Email as a channel. Import it by its full name: `email` alone is the standard library's."""
