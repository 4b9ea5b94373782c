from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from slack_sdk.web import SlackResponse

from programmes.models import Programme
from programmes.terminal import TerminalCommand
from reviews.messaging import outbox
from slackbot import accounts, client, queries
from slackbot.client import SlackTrouble
from slackbot.manifest import CHANNEL_SCOPES, MENTION_SCOPE, SCOPES


class Command(TerminalCommand):
    help = "Verify the Slack token, its scopes and its workspace, and list who cannot be reached."

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.SLACK_BOT_TOKEN:
            raise CommandError("Slack is not set up (SLACK_BOT_TOKEN is empty).")
        try:
            identity = client.ask("auth.test")
        except SlackTrouble as trouble:
            raise CommandError(f"The token could not be verified: {trouble}.") from None
        team = f"{identity.get('team')} ({identity.get('team_id')})"
        self.stdout.write(f"The token is that of {identity.get('user')} in {team}.")
        if organisation := identity.get("enterprise_id"):
            self.stdout.write(f"People of every workspace in {organisation} count as colleagues.")
        if problems := [*self._scope_problems(identity), *_setting_problems(identity)]:
            raise CommandError("\n".join(["Slack is not ready.", *problems]))
        outbox.lift_hold()
        self._list_unreachable()
        self.stdout.write("Slack is ready.")

    def _scope_problems(self, identity: SlackResponse) -> Iterator[str]:
        headers = {name.lower(): value for name, value in identity.headers.items()}
        if "x-oauth-scopes" not in headers:
            self._warn("The server did not list the token's scopes, so they are not checked.")
            return
        granted = set(headers["x-oauth-scopes"].replace(",", " ").split())
        has_channels = Programme.objects.exclude(slack_channel="").exists()
        needed = SCOPES | (CHANNEL_SCOPES if has_channels or settings.SLACK_DIGEST_CHANNEL else {})
        if has_channels and MENTION_SCOPE not in granted:
            self._warn(
                f"The app lacks the scope {MENTION_SCOPE}, so it does not hear mentions. "
                "Update it from slack_manifest, and reinstall it."
            )
        for scope, use in needed.items():
            if scope not in granted:
                yield f"The app lacks the scope {scope}, to {use}. Add it and reinstall the app."

    def _list_unreachable(self) -> None:
        try:
            accounts.check_people()
        except SlackTrouble as trouble:
            self._warn(f"Not everyone could be looked up: {trouble}.")
        for person in queries.unreachable_people(Programme.objects.all()):
            self._warn(f"{person} cannot be reached: {queries.why_unreachable(person)}.")

    def _warn(self, text: str) -> None:
        self.stderr.write(text, style_func=self.style.WARNING)


def _setting_problems(identity: SlackResponse) -> Iterator[str]:
    if settings.SLACK_TEAM_ID not in ("", identity.get("team_id")):
        yield f"SLACK_TEAM_ID is {settings.SLACK_TEAM_ID}, which is another workspace."
    if not (settings.SLACK_SIGNING_SECRET or settings.SLACK_APP_TOKEN):
        yield "Set SLACK_SIGNING_SECRET, or SLACK_APP_TOKEN for Socket Mode, to hear from Slack."
    if settings.SLACK_APP_TOKEN:
        try:
            client.ask("apps.connections.open", token=settings.SLACK_APP_TOKEN)
        except SlackTrouble as trouble:
            yield f"SLACK_APP_TOKEN cannot open a connection: {trouble.code or trouble}."
