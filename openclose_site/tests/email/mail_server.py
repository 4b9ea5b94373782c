"""A real SMTP server on loopback, which can be told to fail."""

import asyncio
import socket
import threading
from collections import defaultdict, deque
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, AuthResult

SENDER = "Openclose <stores@retailer.example>"
SITE = "https://openclose.example"


class MailServer:
    def __init__(self, *, login=None, **options):
        self.received, self.refused = [], {}
        self.hanging, self.release = threading.Event(), threading.Event()
        self._faults, self._login = defaultdict(deque), login
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        if login:
            options |= {"authenticator": self._authenticate, "auth_require_tls": False}
        self._controller = _Controller(
            self, "127.0.0.1", self.port, server_hostname="localhost", ready_timeout=60, **options
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *error):
        self.release.set()
        self._controller.stop()

    def environment(self):
        url = f"smtp://127.0.0.1:{self.port}"
        return {"EMAIL_URL": url, "DEFAULT_FROM_EMAIL": SENDER, "OPENCLOSE_SITE_URL": SITE}

    def fail(self, stage, *faults):
        """Spoil the next GREETING, MAIL, RCPT, DATA, END (of the data) or QUIT, once a fault.

        A fault is a reply, "drop" or "hang". At END, the last two first keep the message.
        """
        self._faults[stage].extend(faults)

    def to(self, address):
        return [message for recipients, message in self.received if recipients == [address]]

    def next_fault(self, stage):
        return self._faults[stage].popleft() if self._faults[stage] else None

    async def suffer(self, fault, server):
        if fault == "hang":
            self.hanging.set()
            while not self.release.is_set():
                await asyncio.sleep(0.05)
        if fault in ("drop", "hang"):
            server.transport.abort()
            return "421 Never read"
        return fault

    async def handle_MAIL(self, server, session, envelope, address, options):  # noqa: N802
        if self._login and not session.authenticated:
            return "530 5.7.0 Authentication required"
        if fault := self.next_fault("MAIL"):
            return await self.suffer(fault, server)
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if fault := self.refused.get(address) or self.next_fault("RCPT"):
            return await self.suffer(fault, server)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        fault = self.next_fault("END")
        if not (fault and fault[0].isdigit()):
            message = message_from_bytes(envelope.content, policy=policy.default)
            self.received.append((envelope.rcpt_tos, message))
        return await self.suffer(fault, server) or "250 OK"

    async def handle_QUIT(self, server, session, envelope):  # noqa: N802
        return await self.suffer(self.next_fault("QUIT"), server) or "221 Bye"

    def _authenticate(self, server, session, envelope, mechanism, given):
        is_right = (given.login.decode(), given.password.decode()) == self._login
        return AuthResult(success=is_right, handled=False)


class _Session(SMTP):
    """aiosmtpd has no hook for its greeting, or for the answer to the DATA command."""

    async def push(self, status):
        stages = {"220 localhost": "GREETING", "354 End": "DATA"}
        stage = next((name for start, name in stages.items() if str(status).startswith(start)), "")
        fault = await self.event_handler.suffer(self.event_handler.next_fault(stage), self)
        await super().push(fault or status)
        if fault:
            self.transport.close()


class _Controller(Controller):
    def factory(self):
        return _Session(self.handler, **self.SMTP_kwargs)


def text_of(message):
    return message.get_body("plain").get_content().replace("\r\n", "\n")


def html_of(message):
    return message.get_body("html").get_content()
