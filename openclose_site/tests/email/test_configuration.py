import ssl

import pytest
import trustme
from django.core.exceptions import ImproperlyConfigured

from openclose_site.email import configuration
from openclose_site.email.configuration import Server
from openclose_site.tests.email.mail_server import SENDER, MailServer
from openclose_site.tests.installation import Installation

PASSWORD, WRITTEN = "p@ss/w:rd#hunter2", "p%40ss%2Fw%3Ard%23hunter2"
SEND = "from django.core.mail import send_mail; send_mail('Hello', '', None, ['a@b.example'])"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("", Server()),
        ("smtp://mail.example:2525", Server("smtp", "mail.example", 2525)),
        ("smtp+tls://mail.example/", Server("smtp+tls", "mail.example", 587)),
        ("smtps://[::1]", Server("smtps", "::1", 465)),
        (
            f"smtps://me%40x.example:{WRITTEN}@mail.example:1465",
            Server("smtps", "mail.example", 1465, "me@x.example", PASSWORD, WRITTEN),
        ),
    ],
)
def test_a_url_is_read(monkeypatch, url, expected):
    monkeypatch.setenv("EMAIL_URL", url)
    assert configuration.server("EMAIL_URL") == expected


@pytest.mark.parametrize(
    "url",
    [
        "imap://me:hunter2@mail.example:143",
        "me:hunter2@mail.example",
        "smtp://me:hunter2@",
        "smtp://me:hunter2",
        "smtp://me:hunter2/x@mail.example",
        "smtp://me:25#hunter2@mail.example",
        "smtp://me:[hunter2@mail.example",
        "smtp://me:hunter2@mail.example:0",
        "smtp://me:hunter2@mail..example",
        "smtp://me:hunter2@mail.example?tls=1",
        "smtp://me:hunter2%C3%A9@mail.example",
        "smtp://hunter2@mail.example",
    ],
)
def test_a_wrong_url_is_named_and_not_repeated(monkeypatch, url):
    monkeypatch.setenv("EMAIL_URL", url)
    with pytest.raises(ImproperlyConfigured, match=r"^EMAIL_URL must") as refusal:
        configuration.server("EMAIL_URL")
    assert "hunter2" not in str(refusal.value)
    assert refusal.value.__context__ is None


@pytest.mark.parametrize("sender", ["", "stores", "a@x.example, b@x.example", "A\nB <a@x.example>"])
def test_a_server_needs_one_sender(monkeypatch, sender):
    monkeypatch.setenv("DEFAULT_FROM_EMAIL", sender)
    with pytest.raises(ImproperlyConfigured, match=r"^DEFAULT_FROM_EMAIL must"):
        configuration.sender("DEFAULT_FROM_EMAIL", is_needed=True)


@pytest.mark.processes
@pytest.mark.parametrize("scheme", ["smtp", "smtp+tls", "smtps"])
def test_each_scheme_signs_in_and_sends(tmp_path, scheme):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    options = {
        "smtp": {},
        "smtp+tls": {"tls_context": context, "require_starttls": True},
        "smtps": {"ssl_context": context},
    }
    with MailServer(login=("me@x.example", PASSWORD), **options[scheme]) as server:
        Installation(
            tmp_path,
            EMAIL_URL=f"{scheme}://me%40x.example:{WRITTEN}@127.0.0.1:{server.port}",
            DEFAULT_FROM_EMAIL=SENDER,
            SSL_CERT_FILE=str(tmp_path / "ca.pem"),
        ).python(SEND)
    assert [message["From"] for message in server.to("a@b.example")] == [SENDER]


@pytest.mark.processes
def test_the_password_is_scrubbed_from_logs(tmp_path):
    site = Installation(
        tmp_path, EMAIL_URL=f"smtp://me:{WRITTEN}@127.0.0.1", DEFAULT_FROM_EMAIL=SENDER
    )
    code = f"import logging; logging.error('%s', '{PASSWORD} {WRITTEN}')"
    assert site.run("shell", "--command", code).stderr.endswith("root: [secret] [secret]\n")
