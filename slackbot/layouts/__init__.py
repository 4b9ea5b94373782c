"""What Slack is shown. Every piece of text passes through `blocks`, which keeps it text."""
