"""The entry point behind both `manage.py` and the installed `openclose` command."""

import io
import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError, ProgrammingError


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "openclose_site.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal can show a name.
    try:
        # Django would otherwise hide a wrong setting behind "Unknown command".
        settings.INSTALLED_APPS  # noqa: B018
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(f"Openclose cannot start: {error}")
    except (OperationalError, ProgrammingError) as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(
            f"The database is not ready: {str(error).strip()}\n"
            "Check DATABASE_URL, and run the `migrate` command if this install is new or upgraded."
        )
