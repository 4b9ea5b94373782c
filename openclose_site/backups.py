"""Copying the database that the settings name to a file, and back."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import connection
from psycopg.conninfo import make_conninfo

from programmes.models import Programme
from programmes.refusals import Refused

# How each kind of backup begins.
SIGNATURES = {"postgresql": b"PGDMP", "sqlite": b"SQLite format 3\0"}
# Options in an address that are Django's own, which PostgreSQL's programs would refuse.
DJANGO_OPTIONS = {"assume_role", "isolation_level", "pool", "server_side_binding"}


def described() -> str:
    return f"the {connection.display_name} database {connection.settings_dict['NAME']}"


def back_up(path: Path) -> None:
    """The file is its owner's alone, and is whole or else as it was."""
    # As when a scheduled job runs in a folder with no .env, and finds an empty SQLite.
    if Programme._meta.db_table not in connection.introspection.table_names():
        raise Refused(f"Openclose has nothing in {described()}. Run this where .env is.")
    if path.exists() and (not _is_replaceable(path) or _is_the_database(path)):
        raise Refused(f"{path} is not an earlier backup, so it has been left as it is.")
    with TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, "backup")
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [str(draft)])
        else:
            _run("pg_dump", "--format=custom", f"--file={draft}")
        draft.chmod(0o600)
        draft.replace(path)


def restore(path: Path) -> None:
    """All of it or nothing, and never over data."""
    if _vendor_of(path) != connection.vendor:
        raise Refused(f"{path} is not a backup of a {connection.display_name} database.")
    if connection.introspection.table_names():
        raise Refused(f"Only an empty database is restored into, and {described()} has tables.")
    if connection.vendor == "sqlite":
        _restore_sqlite(path)
    else:
        _run("pg_restore", "--no-owner", "--no-acl", "--single-transaction", str(path.resolve()))


def _restore_sqlite(path: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as backup:
            if (state := backup.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise Refused(f"{path} is damaged: {state}")
            backup.backup(connection.connection)
    except sqlite3.Error as error:
        raise Refused(f"{path} could not be restored: {error}.") from None


def _vendor_of(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(16)
    return next((vendor for vendor, mark in SIGNATURES.items() if start.startswith(mark)), "")


def _is_the_database(path: Path) -> bool:
    return connection.vendor == "sqlite" and path.samefile(connection.settings_dict["NAME"])


def _is_replaceable(path: Path) -> bool:
    return path.is_file() and (not path.stat().st_size or bool(_vendor_of(path)))


def _run(program: str, *arguments: str) -> None:
    config = settings.DIRECT_DATABASE or connection.settings_dict
    if not settings.DIRECT_DATABASE and _is_pooled():
        raise Refused(
            f"DATABASE_URL names a pooler, whose connections {program} would spoil for Openclose. "
            "Set DATABASE_DIRECT_URL to PostgreSQL's own address."
        )
    parts = {"dbname": "NAME", "user": "USER", "host": "HOST", "port": "PORT"}
    address = {part: config[name] for part, name in parts.items() if config.get(name)}
    address |= {k: v for k, v in config.get("OPTIONS", {}).items() if k not in DJANGO_OPTIONS}
    # Anyone on the machine can read a program's arguments.
    password = str(address.pop("password", "") or config.get("PASSWORD") or "")
    try:
        result = subprocess.run(
            [program, "--no-password", f"--dbname={make_conninfo(**address)}", *arguments],
            env=os.environ | ({"PGPASSWORD": password} if password else {}),
            capture_output=True,
            text=True,
            errors="replace",
        )
    except FileNotFoundError:
        raise Refused(
            f"{program} is not installed. It is in PostgreSQL's client package."
        ) from None
    if result.returncode:
        raise Refused(f"{program} failed: {result.stderr.strip().expandtabs()}")


def _is_pooled() -> bool:
    """A pooler greets each client with a process id of its own invention."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        return cursor.fetchone()[0] != connection.connection.info.backend_pid
