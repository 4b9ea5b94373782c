from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from psycopg import sql

from openclose_site.environment import POSTGRESQL
from programmes.terminal import TerminalCommand

# \gexec runs whatever its query returns, since neither statement has an IF NOT EXISTS.
SCRIPT = sql.SQL(r"""\set ON_ERROR_STOP on
SELECT format('CREATE ROLE %I LOGIN PASSWORD %L', {role}, {password})
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = {role}) \gexec
SELECT format('GRANT %I TO CURRENT_USER', {role})
WHERE current_setting('is_superuser') = 'off' AND current_user <> {role} \gexec
SELECT format('CREATE DATABASE %I OWNER %I ENCODING UTF8 TEMPLATE template0', {name}, {role})
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = {name}) \gexec
""")


class Command(TerminalCommand):
    help = "Print a script for psql that creates DATABASE_URL's role and database, if they are new."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        config = settings.DIRECT_DATABASE or settings.DATABASES["default"]
        if config["ENGINE"] != POSTGRESQL:
            raise CommandError(
                "DATABASE_URL does not name PostgreSQL. SQLite needs only `migrate`."
            )
        if not (config["USER"] and config["NAME"]):
            raise CommandError("DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME.")
        script = SCRIPT.format(
            role=config["USER"], password=config["PASSWORD"] or None, name=config["NAME"]
        )
        self.stdout.write(script.as_string())
