"""One line a record, as JSON or as text, with its programme and run and without any secret."""

import json
import logging
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from programmes.terminal import one_line, visible

CONTEXT = ("programme", "run")
# Anything shorter, such as a local model's stand-in key, would match ordinary words.
SHORTEST_SECRET = 6
# The date and the signature in a personal link. The person's id before them is worth keeping.
LINK = re.compile(r"(?<=\d\.)[0-9A-Za-z]{6}\.[\w-]{20,}")
# The token in a link that sets a password or signs in, after the login's id.
SIGN_IN_LINK = re.compile(r"(/sign-in/(?:password|rescue)/[\w-]+/)[\w:%-]+")


class Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool, secrets: Iterable[str]) -> None:
        super().__init__()
        self._as_json = as_json
        self._secrets = [secret for secret in secrets if len(secret) >= SHORTEST_SECRET]

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="seconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            **{name: str(getattr(record, name)) for name in CONTEXT if hasattr(record, name)},
        }
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        fields = {name: self._without_secrets(value) for name, value in fields.items()}
        if self._as_json:
            return json.dumps(fields)
        context = "".join(f" {name}={fields[name]}" for name in CONTEXT if name in fields)
        line = one_line("{time} {level} {logger}: {message}".format_map(fields) + context)
        return f"{line}\n{visible(fields['traceback'])}" if record.exc_info else line

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return _without_links(text)


def hide_links(record: logging.LogRecord) -> bool:
    """A filter for a server's loggers, which write addresses in a format of their own."""
    record.msg, record.args = visible(_without_links(record.getMessage())), ()
    return True


def _without_links(text: str) -> str:
    return SIGN_IN_LINK.sub(r"\1[secret]", LINK.sub("[secret]", text))


def is_worth_logging(record: logging.LogRecord) -> bool:
    """django-q2 announces every job that is queued, which would litter each command's output."""
    return not (record.name == "django-q" and str(record.msg).startswith("Enqueued"))


def configuration(*, as_json: bool, level: str, secrets: Iterable[str]) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"ours": {"()": lambda: Formatter(as_json=as_json, secrets=secrets)}},
        "handlers": {
            "stderr": {
                "class": "logging.StreamHandler",
                "formatter": "ours",
                "filters": [is_worth_logging],
            }
        },
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            "django": {"handlers": [], "level": "WARNING"},
            "django-q": {"level": "INFO"},
            **{app: {"level": level} for app in ("openclose_site", "reviews", "slackbot")},
        },
    }
