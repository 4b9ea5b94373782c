"""The entry point behind both `manage.py` and the installed `openclose` command."""

import io
import logging
import os
import sys
import traceback
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, load_command_class
from django.db import OperationalError, ProgrammingError

from programmes.terminal import visible


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal can show a name.
    sys.excepthook = _print_traceback
    if sys.argv[1:2] == ["init"]:  # It writes the settings, so it cannot need them.
        load_command_class("openclose_site", "init").run_from_argv(sys.argv)
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "openclose_site.settings")
    logging.captureWarnings(True)  # A library's warning may quote the file that it is reading.
    try:
        # Django would otherwise hide a wrong setting behind "Unknown command".
        settings.INSTALLED_APPS  # noqa: B018
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(visible(f"Openclose cannot start: {error}"))
    except (OperationalError, ProgrammingError) as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(
            f"The database is not ready: {visible(str(error).strip().expandtabs())}\n"
            "Check DATABASE_URL. If this install is new or upgraded, run the `migrate` command. "
            "A new PostgreSQL server needs `database_sql` first."
        )


def _print_traceback(*error: Any) -> None:
    sys.stderr.write(visible("".join(traceback.format_exception(*error))))
