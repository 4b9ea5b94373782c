import json
import re

import httpx
import pytest

from openclose_site.tests.installation import installation, wait_until

pytestmark = pytest.mark.processes

DUE_SINCE_YESTERDAY = """
from datetime import timedelta
from django.utils import timezone
from programmes.tests.factories import ProgrammeFactory
from reviews.tests.recording import record

yesterday = timezone.localdate() - timedelta(1)
due = {"review_weekday": yesterday.weekday(), "watched_since_date": yesterday}
record(ProgrammeFactory(**due), "slip", "UTIL", 3)
ProgrammeFactory(**due)
ProgrammeFactory(status="on_hold", **due)
"""
READINGS = """
from reviews.models import Reading
for reading in Reading.objects.worst_first():
    print(reading.verdict, reading.impact_days)
"""


@pytest.fixture
def site(tmp_path):
    with installation(tmp_path) as site:
        yield site


def test_the_installed_schedule_makes_a_real_cluster_review(site):
    site.run("migrate")
    site.python(DUE_SINCE_YESTERDAY)

    with site.running("qcluster"):
        readings = wait_until(lambda: site.python(READINGS))

    assert readings.splitlines() == ["CRITICAL_PATH_SLIP 1", "ON_TRACK 0"]


def test_the_demo_reviews_through_a_worker_and_serves_the_site(site):
    log = site.data_dir / "demo.log"
    with site.running("demo", "--port", "18750") as demo:
        wait_until(lambda: "Ctrl-C" in log.read_text() or demo.poll() is not None, 600)
        address = re.search(r"http://\S+", log.read_text())[0]
        password = re.search(r"with the password (\S+)", log.read_text())[1]
        transport = httpx.HTTPTransport(retries=5)
        with httpx.Client(base_url=address, follow_redirects=True, transport=transport) as browser:
            login = browser.get("/", timeout=60)
            form = {"username": "demo", "password": password, "next": "/"}
            form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
            page = browser.post(login.url, data=form, timeout=60)
            stylesheet = browser.get(re.search(r'href="(/static/[^"]+\.css)"', page.text)[1])

    assert "Ashby Cross" in page.text
    assert stylesheet.status_code == 200
    assert demo.returncode == 0
    worked = "from django_q.models import Success; print(*Success.objects.values_list('func'))"
    assert "reviews.jobs.review_batch" in site.python(worked)
    again = [json.loads(line) for line in site.run("review", "--json").stdout.splitlines()]
    assert len(again) == 29


def test_a_command_before_migrate_says_what_to_do(site):
    result = site.run("review", check=False)

    assert result.returncode == 1
    assert "run the `migrate` command" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("OPENCLOSE_TIME_ZONE", {"OPENCLOSE_TIME_ZONE": "Europe/Narnia"}),
        ("OPENCLOSE_WORKERS", {"OPENCLOSE_WORKERS": "many"}),
        ("OPENCLOSE_ENV", {"OPENCLOSE_ENV": "prod"}),
        ("DATABASE_URL", {"DATABASE_URL": "mysql://shop:hunter2@localhost/shop"}),
        ("SECRET_KEY", {"OPENCLOSE_ENV": "production", "ALLOWED_HOSTS": "example.com"}),
        ("ALLOWED_HOSTS", {"OPENCLOSE_ENV": "production", "SECRET_KEY": "hunter2-abcde" * 5}),
    ],
)
def test_a_wrong_setting_stops_start_up_with_its_name(site, name, settings):
    result = site.run("check", check=False, **settings)

    assert result.returncode == 1
    assert result.stderr.startswith(f"Openclose cannot start: {name} ")
    assert "hunter2" not in result.stderr
