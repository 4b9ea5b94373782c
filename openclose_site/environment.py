"""Typed settings from the environment or `.env`. A wrong one stops start-up with its name."""

import os
import secrets
import tempfile
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import environ
from django.core.exceptions import ImproperlyConfigured

POSTGRESQL = "django.db.backends.postgresql"
SQLITE = "django.db.backends.sqlite3"

PACKAGE_DIR = Path(__file__).resolve().parent
IS_CHECKOUT = (PACKAGE_DIR.parent / "manage.py").exists()
# Where `fixtures` and `.env.example` are. The wheel carries them inside the package.
SHIPPED_DIR = PACKAGE_DIR.parent if IS_CHECKOUT else PACKAGE_DIR


def file_path() -> Path:
    usual = (PACKAGE_DIR.parent if IS_CHECKOUT else Path.cwd()) / ".env"
    return Path(text("OPENCLOSE_ENV_FILE", str(usual)))


def load(path: Path) -> None:
    """Take from the file, if there is one, whatever the environment does not set."""
    if path.is_file():
        environ.Env.read_env(path, encoding="utf-8-sig")


def refuse(name: str, reason: str) -> NoReturn:
    raise ImproperlyConfigured(f"{name} {reason}.")


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def choice(name: str, *choices: str) -> str:
    """One of `choices`, the first by default."""
    value = text(name, choices[0]).lower()
    if value not in choices:
        refuse(name, f"is {value!r}; it must be one of {', '.join(filter(None, choices))}")
    return value


def flag(name: str, *, default: bool = False) -> bool:
    if not text(name):
        return default
    yes, no = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
    return choice(name, *yes, *no) in yes


def number(name: str, default: int, *, least: int = 0, most: int = 1_000_000) -> int:
    value = text(name, str(default))
    if not (value.isdecimal() and least <= int(value) <= most):
        refuse(name, f"is {value!r}; it must be a whole number from {least} to {most}")
    return int(value)


def address(name: str, default: str = "") -> str:
    value = text(name, default)
    try:
        parts = urlsplit(value)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if value and not valid:
        refuse(name, "must be an address that starts with http:// or https://")
    return value


def time_zone(name: str, default: str) -> str:
    value = text(name, default)
    try:
        ZoneInfo(value)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        refuse(name, f"is {value!r}; it must be a time zone such as Europe/London")
    return value


def folder(name: str, default: Path) -> Path:
    path = Path(text(name, str(default))).expanduser().resolve()
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        refuse(name, f"is {path}, which cannot be made a folder: {error.strerror}")
    return path


def database(name: str, *, sqlite_path: Path) -> dict[str, Any]:
    config: dict[str, Any] = {"ENGINE": SQLITE, "NAME": sqlite_path}
    if url := text(name):
        # The value holds a password, so no message repeats it.
        expected = "must look like postgres://USER:PASSWORD@HOST/NAME or sqlite:////PATH"
        if url.partition("://")[0] not in ("postgres", "postgresql", "sqlite"):
            refuse(name, expected)
        try:
            config = environ.Env.db_url_config(url)
        except ValueError:
            refuse(name, expected)
    if config["ENGINE"] == SQLITE:
        # Without IMMEDIATE, two processes that read and then write get "database is locked".
        config["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        }
    else:
        # Such a cursor outlives its transaction, and so its connection behind PgBouncer.
        config["DISABLE_SERVER_SIDE_CURSORS"] = True
        # A host that has gone would otherwise hold each request for over two minutes.
        config["OPTIONS"] = {"connect_timeout": 5} | config.get("OPTIONS", {})
    # Persistent connections, because psycopg's pool does not survive django-q2's fork, and SQLite
    # parses the whole schema for each new one.
    return config | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}


def generated_key(path: Path) -> str:
    """A secret key that is made once and kept: django-q2 drops jobs signed with another."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            try:
                os.link(draft.name, path)
            except FileExistsError:
                return path.read_text()  # Another process started at the same moment.
    return path.read_text()
