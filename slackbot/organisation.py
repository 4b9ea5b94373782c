"""Telling our own people, in any of our workspaces, from those who share a channel with us."""

from slackbot import client
from slackbot.client import Json


def is_ours(team_id: str | None, enterprise_id: str | None = None) -> bool:
    """Slack sometimes gives an organisation's id where a workspace's belongs."""
    if team_id == client.workspace_id():
        return True
    organisation = client.organisation_id()
    return bool(organisation) and organisation in (team_id, enterprise_id)


def may_be_from_a_colleague(body: Json) -> bool:
    """A request names its writer's workspace at most. In a Grid, only `is_colleague` can tell."""
    user, event = body.get("user"), body.get("event") or {}
    if isinstance(user, dict):
        team_id = user.get("team_id")
    else:
        said = event.get("message") or event
        team_id = said.get("user_team") or said.get("team") or body.get("team_id")
    return not team_id or is_ours(team_id) or bool(client.organisation_id())


def is_colleague(user: Json) -> bool:
    """Of a user object. `is_stranger` is not set for an outsider who shares a channel with us."""
    if user.get("is_stranger"):
        return False
    team_id, enterprise_id = user.get("team_id"), user.get("enterprise_id")
    enterprise_id = (user.get("enterprise_user") or {}).get("enterprise_id") or enterprise_id
    if not (team_id or enterprise_id):
        return not client.organisation_id()  # Slack names one. Another server may not.
    return is_ours(team_id, enterprise_id)
