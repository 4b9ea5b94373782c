"""The demo's emails, which are written to a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.test.utils import override_settings

from openclose_site.demo.portfolio import read_fixture
from openclose_site.email.backends import folder_of
from openclose_site.personal.links import link_for
from programmes.models import Person
from programmes.scheduling.words import counted
from reviews.messaging import collect, outbox


@contextmanager
def kept_on_this_machine(site_url: str) -> Iterator[dict[str, str]]:
    """Send nothing by Slack or SMTP from this process. Gives a worker's environment to match."""
    folder = settings.DATA_DIR / "demo-mail"
    with override_settings(
        EMAIL_BACKEND="openclose_site.email.backends.FolderBackend",
        EMAIL_FILE_PATH=folder,
        SITE_URL=site_url,
        SLACK_BOT_TOKEN="",
    ):
        yield os.environ | {
            "OPENCLOSE_EMAIL_DIR": str(folder),
            "OPENCLOSE_SITE_URL": site_url,
            "SLACK_BOT_TOKEN": "",
        }


def send() -> None:
    collect.collect()
    outbox.deliver()


def listing() -> Iterator[str]:
    """Where to read each contractor's latest email, and their own page."""
    yield f"No email leaves this machine. Everyone's is in {settings.EMAIL_FILE_PATH}"
    for person in Person.objects.filter(name__in=read_fixture()["firms"]).exclude(email=""):
        emails = sorted(folder_of(person.email).glob("*.html"), key=_written_at)
        yield f"{person}, {person.firm or 'a contractor'}, has {counted(len(emails), 'email')}."
        if emails:
            yield f"  The latest: {emails[-1].as_uri()}"
        yield f"  Their page: {link_for(person)}"


def _written_at(path: Path) -> float:
    return path.stat().st_mtime
