import os
import re
import secrets
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from django.core.management.base import CommandError, CommandParser

from openclose_site import environment as env
from programmes.terminal import TerminalCommand

HOST_AND_PORT = r"(?:[A-Za-z0-9._-]+|\[[0-9A-Fa-f:]+\])(?::[0-9]{1,5})?"


class Command(TerminalCommand):
    help = "Write a .env for production, with a new SECRET_KEY. It never replaces one."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--url", help="The site's address: https://openclose.example.com.")
        parser.add_argument("--time-zone", metavar="ZONE", help="Such as Europe/London.")
        parser.add_argument(
            "--postgres",
            metavar="HOST[:PORT]",
            help="Use this PostgreSQL server, with a new password, in place of SQLite.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        password = secrets.token_hex(24)
        values = {"SECRET_KEY": secrets.token_urlsafe(50), "POSTGRES_PASSWORD": password}
        if options["url"] is not None:
            values |= _site(options["url"])
        if (zone := options["time_zone"]) is not None:
            if zone not in available_timezones():
                raise CommandError(f"{zone} is not a time zone such as Europe/London.")
            values["OPENCLOSE_TIME_ZONE"] = zone
        if (server := options["postgres"]) is not None:
            if not _is_host(server):
                raise CommandError("--postgres takes a host and perhaps a port: localhost:5432.")
            values["DATABASE_URL"] = f"postgres://openclose:{password}@{server}/openclose"

        path = env.file_path()
        text = _example_with(values)
        try:
            with open(path, "x", encoding="utf-8", opener=_privately) as file:
                file.write(text)
        except FileExistsError:
            raise CommandError(f"{path} is already there, and has been left as it is.") from None
        except OSError as error:
            raise CommandError(f"{path} cannot be written: {error.strerror}.") from None
        self.stdout.write(f"Wrote {path}.")
        if options["url"] is None:
            self.stdout.write("Set ALLOWED_HOSTS and OPENCLOSE_SITE_URL in it.")
        if zone is None:
            self.stdout.write("Check OPENCLOSE_TIME_ZONE in it.")


def _site(url: str) -> dict[str, str]:
    url = url.removesuffix("/")
    scheme, _, server = url.partition("://")
    if scheme not in ("http", "https") or not _is_host(server):
        raise CommandError("--url takes an address with no path: https://openclose.example.com.")
    values = {"OPENCLOSE_SITE_URL": url, "ALLOWED_HOSTS": re.sub(r":\d+$", "", server).lower()}
    if scheme == "http":  # A trial, with no proxy to redirect to or to trust.
        values |= {"OPENCLOSE_HTTPS": "false", "OPENCLOSE_PROXY_COUNT": "0"}
    return values


def _is_host(server: str) -> bool:
    try:
        return bool(re.fullmatch(HOST_AND_PORT, server)) and urlsplit(f"//{server}").port != 0
    except ValueError:
        return False


def _example_with(values: dict[str, str]) -> str:
    example = (env.SHIPPED_DIR / ".env.example").read_text(encoding="utf-8")
    return re.sub(
        r"^(\w+)=(.*)",
        lambda line: f"{line[1]}={values.get(line[1], line[2])}",
        example,
        flags=re.M,
    )


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
