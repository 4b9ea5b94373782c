from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from openclose_site.backends import live_logins
from openclose_site.signin.links import RESCUE_MINUTES, rescue_path
from programmes.terminal import TerminalCommand


class Command(TerminalCommand):
    help = "Print a link that signs one login in, for when single sign-on is not working."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        login = live_logins().filter(username=username, is_staff=True).first()
        if login is None:
            raise CommandError(
                f"No login that is in use is called “{username}”. `createsuperuser` makes one."
            )
        where = "" if settings.SITE_URL else " Put the site's address in front of it."
        self.stderr.write(f"It works once, for {RESCUE_MINUTES} minutes.{where}", style_func=str)
        self.stdout.write(settings.SITE_URL + rescue_path(login))
