"""The app's manifest, and the scopes that it needs and why."""

from typing import Any

COMMAND = "/openclose"

SCOPES = {
    "chat:write": "send messages",
    "commands": f"take {COMMAND}",
    "im:history": "read replies, and find a message that may have arrived",
    "im:write": "start a direct message",
    "users:read": "tell a guest from a member",
    "users:read.email": "find a person by email",
}
CHANNEL_SCOPES = {
    "channels:history": "find a message that may have arrived in a public channel",
    "groups:history": "find a message that may have arrived in a private channel",
}


def manifest(*, request_url: str | None, channels: bool) -> dict[str, Any]:
    """With no `request_url`, the app uses Socket Mode."""

    def at(*names: str) -> dict[str, str]:
        return dict.fromkeys(names, request_url) if request_url else {}

    command = {
        "command": COMMAND,
        "description": "Report a slip, or see where a programme stands",
        "usage_hint": "note PRG-0042 meter fit pushed 3 days | stopped | status | mine | help",
        "should_escape": True,
    }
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
            "slash_commands": [command | at("url")],
        },
        "oauth_config": {"scopes": {"bot": sorted(SCOPES | (CHANNEL_SCOPES if channels else {}))}},
        "settings": {
            "interactivity": {"is_enabled": True, **at("request_url", "message_menu_options_url")},
            "event_subscriptions": {
                "bot_events": ["app_home_opened", "message.im"],
                **at("request_url"),
            },
            "socket_mode_enabled": request_url is None,
            "org_deploy_enabled": False,
            "token_rotation_enabled": False,
        },
    }
