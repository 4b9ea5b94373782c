"""What each failure of SMTP means for the message, as one of the outbox's troubles."""

import re
import smtplib
import ssl

from django.conf import settings
from django.utils.text import Truncator

from openclose_site.email.backends import Unconfirmed
from reviews.messaging.troubles import (
    BadRecipient,
    NeedsOperator,
    NoClearAnswer,
    NotConnected,
    Rejected,
    Trouble,
)

REFUSED = "the mail server refused their address"

# RFC 3463's status, which follows the reply code on most servers.
_STATUS = re.compile(r"5\.\d+\.\d+")
_NO_SUCH_MAILBOX = re.compile(r"5\.1\.(?:[0-6]|10)\b|5\.2\.|.*(?:user unknown|unknown user)", re.I)
# Postfix keeps its objections to the client and the sender until it is given a recipient.
_ABOUT_US = re.compile(r"5\.1\.[78]\b|sender (?:address|verify)|client host|\bhelo\b", re.I)
_NOT_RELAYED = re.compile(r"5\.7\.|relay|rcpthosts|authenticat", re.I)
_ADDRESS = re.compile(r"\S+@\S+")
# A filter may quote the link that it objects to, whole or in part.
_LINK = re.compile(r"\S*://\S*|\S*[\w-]{40,}\S*")
_SIGN_IN_FIRST = (530, 534, 535, 538)
# As when a hosted service will not send as that sender, or not any more today.
_ACCOUNT_STATUSES = ("5.7.60", "5.2.252", "5.4.5", "5.1.8")
_UNVERIFIED_SENDER = re.compile(r"not verified|verified sender|sender address", re.I)


class RelayDenied(NeedsOperator):
    """The server may still take mail for its own domains."""


def trouble_of(error: OSError) -> Trouble:
    match error:
        case Unconfirmed():
            return NoClearAnswer("the mail server did not say whether it had taken the message")
        case smtplib.SMTPRecipientsRefused():
            [(code, text)] = error.recipients.values()
            return _of_recipient(code, _decoded(text))
        case smtplib.SMTPResponseException():
            return _of_reply(error, error.smtp_code, _decoded(error.smtp_error))
        case smtplib.SMTPServerDisconnected():
            return NotConnected("the mail server hung up or did not answer")
        case ssl.SSLCertVerificationError():
            return NotConnected(
                "the mail server's certificate is not trusted", error.verify_message
            )
        case ssl.SSLError():
            return NotConnected("TLS could not be agreed with the mail server", error.reason)
        case smtplib.SMTPException():
            return NeedsOperator("the mail server does not offer what EMAIL_URL needs", str(error))
        case _:
            return NotConnected("the mail server could not be reached", error.strerror or "")


def _of_reply(error: smtplib.SMTPResponseException, code: int, text: str) -> Trouble:
    is_login = isinstance(error, smtplib.SMTPAuthenticationError)
    # The answer to a login might repeat it.
    reply = str(code) if is_login else _quoted(code, text)
    if code < 500:
        return NotConnected("the mail server asked to try later", reply)
    match error:
        case smtplib.SMTPAuthenticationError():
            return NeedsOperator("the mail server refused the user or the password", reply)
        case _ if code in _SIGN_IN_FIRST:
            return NeedsOperator("the mail server asks for a login or for TLS", reply)
        case smtplib.SMTPSenderRefused() if code == 552:  # MAIL FROM gives the message's size.
            return Rejected("the mail server rejected the message", reply)
        case smtplib.SMTPSenderRefused():
            return NeedsOperator("the mail server refused the sender", reply)
        case smtplib.SMTPDataError() if _is_about_the_account(text):
            return NeedsOperator("the mail server refused the sender", reply)
        case smtplib.SMTPDataError():
            return Rejected("the mail server rejected the message", reply)
        case _:
            return NotConnected("the mail server turned the connection away", reply)


def _of_recipient(code: int, text: str) -> Trouble:
    reply, words = _quoted(code, text), _ADDRESS.sub("", text)
    if code < 500:
        # Not `NotConnected`: one greylisted address says nothing of the server's health.
        return Trouble("the mail server asked to try later", reply)
    if code in _SIGN_IN_FIRST:
        return NeedsOperator("the mail server asks for a login or for TLS", reply)
    if _ABOUT_US.search(words):
        return NeedsOperator("the mail server refused the sender", reply)
    if _NOT_RELAYED.search(words) and not _NO_SUCH_MAILBOX.match(words):
        return RelayDenied("the mail server will not relay for Openclose", reply)
    return BadRecipient(REFUSED, reply)


def _is_about_the_account(text: str) -> bool:
    status = _STATUS.match(text)
    return bool((status and status[0] in _ACCOUNT_STATUSES) or _UNVERIFIED_SENDER.search(text))


def _decoded(text: bytes | str) -> str:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return " ".join(words.replace("\0", "").split())


def _quoted(code: int, text: str) -> str:
    """A reply as staff may see it."""
    if password := settings.EMAIL_HOST_PASSWORD:
        text = text.replace(password, "[secret]")
    return Truncator(f"{code} {_LINK.sub('[link]', text)}".strip()).chars(200)
