"""Django's email settings, from the environment."""

from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from openclose_site import environment as env
from openclose_site.email import addresses

# Not left to django-environ, for which `smtps` means STARTTLS.
PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}
EXPECTED = (
    "must look like smtp://HOST:PORT, smtp+tls://USER:PASSWORD@HOST:PORT or "
    "smtps://USER:PASSWORD@HOST:PORT, with the user and the password percent-encoded"
)


@dataclass(frozen=True)
class Server:
    scheme: str = "smtp"
    host: str = ""
    port: int = PORTS["smtp"]
    user: str = ""
    password: str = field(default="", repr=False)
    password_as_written: str = field(default="", repr=False)


def server(name: str) -> Server:
    """The value holds a password, so no message or traceback repeats any of it."""
    if not (url := env.text(name)):
        return Server()
    if not (found := _parse(url)):
        env.refuse(name, EXPECTED)
    if bool(found.user) != bool(found.password):
        env.refuse(name, "must have both a user and a password, or neither")
    if not (found.user + found.password).isascii():
        env.refuse(name, "must have a user and a password in ASCII, which is all that can be sent")
    return found


def sender(name: str, *, is_needed: bool) -> str:
    value = env.text(name)
    if not (value or is_needed):
        return "Openclose <openclose@localhost>"
    try:
        addresses.bare(value)
    except ValueError:
        env.refuse(name, "must be one address to send from, such as Openclose <stores@example.com>")
    return value


def _parse(url: str) -> Server | None:
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    has_more = parts.path.strip("/") or parts.query or parts.fragment
    if parts.scheme not in PORTS or not host or " " in host or port == 0 or has_more:
        return None
    user, password = parts.username or "", parts.password or ""
    port = port or PORTS[parts.scheme]
    return Server(parts.scheme, host, port, unquote(user), unquote(password), password)
