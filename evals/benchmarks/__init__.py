"""The subcommands of `manage.py bench`."""
