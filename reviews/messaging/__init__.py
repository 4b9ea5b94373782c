"""Who hears what, when, and who is next. A channel only words and sends."""
