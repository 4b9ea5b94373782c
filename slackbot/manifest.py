"""The app's manifest, and the scopes that it needs and why."""

from typing import Any

COMMAND = "/openclose"
SHORTCUT = "send_to_openclose"

SCOPES = {
    "chat:write": "send messages",
    "commands": f"take {COMMAND} and the message shortcut",
    "im:history": "read replies, and find a message that may have arrived",
    "im:write": "start a direct message",
    "users:read": "tell a guest from a member",
    "users:read.email": "find a person by email",
}
CHANNEL_SCOPES = {
    "channels:history": "read replies, and find a message that may have arrived, in a channel",
    "groups:history": "read replies, and find a message that may have arrived, in a private one",
}
# An app that was installed without it works, but does not hear mentions.
MENTION_SCOPE = "app_mentions:read"
CHANNEL_EVENTS = ["app_mention", "message.channels", "message.groups"]


def manifest(*, request_url: str | None, channels: bool) -> dict[str, Any]:
    """With no `request_url`, the app uses Socket Mode."""

    def at(*names: str) -> dict[str, str]:
        return dict.fromkeys(names, request_url) if request_url else {}

    command = {
        "command": COMMAND,
        "description": "Report a slip, or ask why and when",
        "usage_hint": "note STORE NEWS | stopped | status | why STORE | when STORE TASK | mine",
        "should_escape": True,
    }
    shortcut = {
        "name": "Send to Openclose",
        "type": "message",
        "callback_id": SHORTCUT,
        "description": "Record this message as a site note",
    }
    scopes = [*SCOPES, *([*CHANNEL_SCOPES, MENTION_SCOPE] if channels else [])]
    return {
        "display_information": {
            "name": "Openclose",
            "description": "Says which task moves a store's date, by how much, and whose it is.",
        },
        "features": {
            "bot_user": {"display_name": "Openclose", "always_online": True},
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "shortcuts": [shortcut],
            "slash_commands": [command | at("url")],
        },
        "oauth_config": {"scopes": {"bot": sorted(scopes)}},
        "settings": {
            "interactivity": {"is_enabled": True, **at("request_url", "message_menu_options_url")},
            "event_subscriptions": {
                "bot_events": [
                    "app_home_opened",
                    "message.im",
                    *(CHANNEL_EVENTS if channels else []),
                ],
                **at("request_url"),
            },
            "socket_mode_enabled": request_url is None,
            "org_deploy_enabled": False,
            "token_rotation_enabled": False,
        },
    }
