"""Django email backends: SMTP that says when a message may have arrived, and a folder."""

import smtplib
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends import smtp
from django.core.mail.backends.base import BaseEmailBackend

START_MAIL_INPUT = 354


class Unconfirmed(smtplib.SMTPException):
    """The message was handed over, and the server neither accepted nor refused it."""


class _Connection(smtplib.SMTP):
    """smtplib raises the same error for a connection that is lost before a message as after."""

    _last_code = 0

    def getreply(self) -> tuple[int, bytes]:
        self._last_code, text = super().getreply()
        return self._last_code, text

    def data(self, msg: bytes | str) -> tuple[int, bytes]:  # type: ignore[override]
        try:
            code, text = super().data(msg)
        except OSError as error:
            if self._last_code == START_MAIL_INPUT:
                raise Unconfirmed from error
            raise
        if code != 250 and not 400 <= code < 600:
            raise Unconfirmed
        return code, text


class _SecureConnection(_Connection, smtplib.SMTP_SSL):
    pass


class SmtpBackend(smtp.EmailBackend):
    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return _SecureConnection if self.use_ssl else _Connection


class FolderBackend(BaseEmailBackend):
    """Keeps each message as .eml for a mail program, and as .html for a browser."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        for message in email_messages:
            mime, folder = message.message(), folder_of(message.to[0])
            name = quote(mime["Message-ID"].strip("<>").partition("@")[0], safe="")
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / f"{name}.eml").write_bytes(mime.as_bytes())
            for html, _ in getattr(message, "alternatives", ()):
                (folder / f"{name}.html").write_text(html, encoding="utf-8")
        return len(email_messages)


def folder_of(address: str) -> Path:
    assert settings.EMAIL_FILE_PATH
    return Path(settings.EMAIL_FILE_PATH, quote(address, safe="@"))
