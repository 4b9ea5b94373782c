import signal
from threading import Event
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import close_old_connections
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from programmes.terminal import TerminalCommand
from slackbot import client, pulse
from slackbot.bolt import bolt_app
from slackbot.client import SlackTrouble


class Handler(SocketModeHandler):
    def handle(self, client: SocketModeClient, req: SocketModeRequest) -> None:  # type: ignore[override]
        """Outside a web request, nothing else closes a thread's stale database connection."""
        close_old_connections()
        try:
            super().handle(client, req)
        finally:
            close_old_connections()


class Command(TerminalCommand):
    help = "Listen to Slack in Socket Mode, for a site with no public address."

    def handle(self, *args: Any, **options: Any) -> None:
        for name in ("SLACK_APP_TOKEN", "SLACK_BOT_TOKEN"):
            if not getattr(settings, name):
                raise CommandError(f"{name} is not set, and Socket Mode needs it.")
        try:
            client.ask("apps.connections.open", token=settings.SLACK_APP_TOKEN)
        except SlackTrouble as trouble:
            cause = trouble.code or trouble
            raise CommandError(f"SLACK_APP_TOKEN cannot open a connection: {cause}.") from None

        stopping = Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        handler = Handler(bolt_app(settings.SLACK_SIGNING_SECRET), settings.SLACK_APP_TOKEN)
        handler.connect()
        self.stderr.write("Listening to Slack. Stop with Ctrl-C.", style_func=str)
        pulse.beat_until(stopping, is_connected=handler.client.is_connected)
        handler.close()
