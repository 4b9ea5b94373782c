import json
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.urls import reverse

from programmes.terminal import TerminalCommand
from slackbot.manifest import manifest


class Command(TerminalCommand):
    help = "Print the manifest from which Slack creates the app."

    def add_arguments(self, parser: CommandParser) -> None:
        way = parser.add_mutually_exclusive_group()
        way.add_argument("--url", help="The site's public address. Default: OPENCLOSE_SITE_URL.")
        way.add_argument("--socket", action="store_true", help="Use Socket Mode instead.")
        parser.add_argument(
            "--no-channels",
            action="store_true",
            help="Leave out the scopes that only programme and digest channels need.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        site = "" if options["socket"] else options["url"] or settings.SITE_URL
        if site and not options["url"] and not site.startswith("https://"):
            site = ""
        if not site and not options["socket"]:
            note = "The site has no https address, so this uses Socket Mode. See --url."
            self.stderr.write(note, style_func=str)
        request_url = _request_url(site) if site else None
        written = manifest(request_url=request_url, channels=not options["no_channels"])
        self.stdout.write(json.dumps(written, indent=2))


def _request_url(site: str) -> str:
    try:
        parts = urlsplit(site)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme != "https" or not parts.hostname:
        raise CommandError(f"Slack calls only addresses that start with https://, not {site!r}.")
    path = reverse("slack-events")
    return site.rstrip("/").removesuffix(path) + path
