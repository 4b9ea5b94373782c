"""Which addresses can be written to. The settings use this, so it needs none of them."""

from email.utils import parseaddr

from django.core.exceptions import ValidationError
from django.core.mail.message import sanitize_address
from django.core.validators import validate_email


def is_usable(address: str) -> bool:
    """Whether it is one bare address that a header and an envelope both carry as it is."""
    try:
        validate_email(address)
        sanitize_address(address, "utf-8")
    except (ValidationError, ValueError):
        return False
    # Django would decode an encoded word, and so write to another mailbox.
    return address.isprintable() and "=?" not in address


def bare(mailbox: str) -> str:
    """The address in `Name <address>`, in ASCII. Raises `ValueError` unless there is just one."""
    if not (mailbox.isprintable() and is_usable(parseaddr(mailbox)[1])):
        raise ValueError(f"{mailbox!r} is not an email address")
    return parseaddr(sanitize_address(mailbox, "utf-8"))[1]
