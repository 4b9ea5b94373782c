"""A database of its own for a benchmark, so that live data is never touched."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from django.db import connection


@contextmanager
def scratch_database() -> Iterator[dict[str, str]]:
    """Point this process at a new, migrated database of the configured kind, then remove it.

    Gives the environment in which another process uses the same database.
    """
    live_name, test = connection.settings_dict["NAME"], connection.settings_dict["TEST"]
    usual_test_name = test["NAME"]
    with tempfile.TemporaryDirectory(prefix="openclose-scratch-") as folder:
        if connection.vendor == "sqlite":
            test["NAME"] = str(Path(folder) / "scratch.sqlite3")
            url = f"sqlite:///{test['NAME']}"
        else:
            test["NAME"] = f"openclose_scratch_{secrets.token_hex(4)}"
            url = urlsplit(os.environ["DATABASE_URL"])._replace(path=test["NAME"]).geturl()
        connection.creation.create_test_db(verbosity=0, serialize=False)
        try:
            yield os.environ | {"DATABASE_URL": url}
        finally:
            connection.creation.destroy_test_db(live_name, verbosity=0)
            test["NAME"] = usual_test_name
