"""Email by real commands that overlap or are killed, with no Slack."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote, urlsplit

import httpx
import pytest

from openclose_site.tests.email.mail_server import SITE, MailServer, html_of, text_of
from openclose_site.tests.installation import installation, wait_until
from openclose_site.tests.test_slack_processes import SLIPPED

pytestmark = pytest.mark.processes

OWNER, MANAGER = "ingrid@example.com", "maya@example.com"


@pytest.fixture
def server():
    with MailServer() as server:
        yield server


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "people.csv").write_text(f"Name,Email\nIngrid Solberg,{OWNER}\nMaya,{MANAGER}\n")
    with installation(folder) as site:
        site.run("migrate")
        site.run("import_people", folder / "people.csv")
        yield site


@pytest.fixture
def site(database, server, monkeypatch):
    monkeypatch.setattr(database, "environment", database.environment | server.environment())
    return database


def test_reference_extract_puts_one_email_in_its_owner_s_mailbox(site, server, shared, tmp_path):
    site.run("import_extracts", "--notify", shared / "extracts/reference-PRG-0001-W1.txt")
    people = "Name,Email\nRosalind Chu,rosalind@example.com\nBaptiste Moreau,baptiste@example.com\n"
    (tmp_path / "people.csv").write_text(people)
    site.run("import_people", tmp_path / "people.csv")

    for _ in range(3):
        site.run("slack_deliver")

    [message] = server.to("rosalind@example.com")
    assert message["Reply-To"] == "baptiste@example.com"
    assert message["Subject"].endswith("moves the date by 5 days")
    for part in (text_of(message), html_of(message)):
        assert "PRG-0001 Larkmead" in part
        assert f"{SITE}/my/" in part


def test_two_workers_at_once_send_each_message_once(site, server):
    site.python(SLIPPED.format(count=12))
    # Whichever starts first is held there until the other is at work too.
    server.fail("QUIT", "hang")
    with ThreadPoolExecutor() as pool:
        workers = [pool.submit(site.run, "deliver", check=False) for _ in range(2)]
        wait_until(lambda: len(server.to(OWNER)) > 1)
        server.release.set()
    assert ["Sent:" in worker.result().stdout for worker in workers] == [True, True]
    site.run("deliver")
    for address in (OWNER, MANAGER):
        references = [each["Subject"].split()[0] for each in server.to(address)]
        assert (len(references), len(set(references))) == (12, 12)


def test_worker_killed_between_sending_and_recording_repeats_once(site, server):
    site.python(SLIPPED.format(count=1).replace("(manager", "(reference='KILLED-1', manager"))
    site.environment["EMAIL_TIMEOUT_SECONDS"] = "3"
    server.fail("END", "hang")
    with site.running("deliver") as worker:
        assert server.hanging.wait(120)
        worker.kill()

    wait_until(lambda: site.run("deliver", check=False).returncode == 0)
    site.run("deliver")

    first, repeat = server.to(OWNER)
    assert (repeat["Message-ID"], len(server.to(MANAGER))) == (first["Message-ID"], 1)


def test_the_demo_shows_its_emails_and_sends_none(tmp_path, server):
    log = tmp_path / "demo.log"
    with installation(tmp_path) as site:
        site.environment |= server.environment()
        with site.running("demo", "--port", "18810") as demo:
            wait_until(lambda: "Ctrl-C" in log.read_text() or demo.poll() is not None, 600)
            latest = re.search(r"The latest: (\S+)", log.read_text())[1]
            html = Path(unquote(urlsplit(latest).path)).read_text()
            link = re.search(r'href="(http://127\.0\.0\.1:\d+/my/[^"]+)"', html)[1]
            with httpx.Client(transport=httpx.HTTPTransport(retries=5)) as browser:
                page = browser.get(link, timeout=60)

    assert "Callum Reid, Reid Shopfitting, has " in log.read_text()
    assert (page.status_code, server.received) == (200, [])
    assert "Callum" in page.text
