import json

import pytest
from django.core.management import CommandError, call_command

from programmes.models import Programme
from slackbot.tests.fake_slack import APP_TOKEN


def manifest(capsys, *arguments):
    call_command("slack_manifest", *arguments)
    return json.loads(capsys.readouterr().out)


def test_manifest_points_everything_at_one_route(capsys):
    written = manifest(capsys, "--url", "https://oc.example.com/", "--no-channels")
    assert json.dumps(written).count('"https://oc.example.com/slack/events"') == 4
    assert written["settings"]["socket_mode_enabled"] is False
    assert written["oauth_config"]["scopes"]["bot"] == [
        "chat:write",
        "commands",
        "im:history",
        "im:write",
        "users:read",
        "users:read.email",
    ]


def test_manifest_uses_socket_mode_when_there_is_no_address(capsys):
    written = manifest(capsys)
    assert written["settings"]["socket_mode_enabled"] is True
    assert "url" not in json.dumps(written)


@pytest.mark.parametrize("url", ["http://oc.example.com", "oc.example.com", "https://["])
def test_manifest_refuses_an_address_that_slack_would(url):
    with pytest.raises(CommandError, match="https://"):
        call_command("slack_manifest", "--url", url)


def test_check_passes_and_lists_who_cannot_be_reached(programme, settings, capsys):
    settings.SLACK_APP_TOKEN = APP_TOKEN
    call_command("slack_check")
    out, err = capsys.readouterr()
    assert out == "The token is that of openclose in Example (T0001).\nSlack is ready.\n"
    assert err.splitlines() == [
        "Luis Ferreira cannot be reached: no email is on file.",
        "Nadia Okafor cannot be reached: no email is on file.",
    ]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("SLACK_BOT_TOKEN", "", "Slack is not set up"),
        ("SLACK_BOT_TOKEN", "xoxb-old", "SLACK_BOT_TOKEN is not a valid token"),
        ("SLACK_TEAM_ID", "T0002", "SLACK_TEAM_ID is T0002, which is another workspace"),
        ("SLACK_SIGNING_SECRET", "", "Set SLACK_SIGNING_SECRET"),
        ("SLACK_APP_TOKEN", "xapp-old", "SLACK_APP_TOKEN cannot open a connection: invalid_auth"),
    ],
)
def test_check_names_a_wrong_setting(slack, settings, name, value, cause):
    setattr(settings, name, value)
    with pytest.raises(CommandError, match=cause):
        call_command("slack_check")


def test_check_wants_channel_scopes_only_once_there_is_a_channel(programme, slack):
    slack.scopes -= {"channels:history", "groups:history"}
    call_command("slack_check")
    Programme.objects.update(slack_channel="C42")
    with pytest.raises(CommandError, match="lacks the scope channels:history"):
        call_command("slack_check")


def test_socket_mode_needs_a_working_app_token(slack, settings):
    with pytest.raises(CommandError, match="SLACK_APP_TOKEN is not set"):
        call_command("slack_socket")
    settings.SLACK_APP_TOKEN = "xapp-old"
    with pytest.raises(CommandError, match="invalid_auth"):
        call_command("slack_socket")
