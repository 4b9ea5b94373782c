import json
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from openclose_site.tests.installation import Installation, wait_until

pytestmark = pytest.mark.processes

NOTES = 40
PREPARE = """
from django.contrib.auth.models import User
from openclose_site.api.keys import issue_key
from programmes.tests.factories import ProgrammeFactory

ProgrammeFactory(reference="BUSY")
user = User.objects.get(username="demo")
print(issue_key(user=user, name="Test", maker=user))
"""
# The worker alone reads these, and then reviews the whole portfolio.
KEEP_THE_WORKER_WRITING = f"""
from datetime import timedelta
from django.db import transaction
from django_q.tasks import async_task
from programmes.models import Programme
from reviews.actions.notes import post_note

busy = Programme.objects.get(reference="BUSY")
others = list(Programme.objects.exclude(pk=busy.pk).values_list("pk", flat=True))
with transaction.atomic():
    for days in range({NOTES} + 1, 2 * {NOTES} + 1):
        post_note(programme=busy, text=f"TAG: SLIP SIGN {{days}}d", author=None, source="web")
    async_task("reviews.jobs.review_batch", others, busy.today() + timedelta(7))
"""
OUTCOME = """
import json
from django_q.models import Failure, OrmQ
from reviews.models import Change, Note

if not OrmQ.objects.exists():
    notes = Note.objects.filter(programme__reference="BUSY", status="read")
    changes = Change.objects.filter(programme__reference="BUSY")
    failures = [job.result for job in Failure.objects.all()]
    print(json.dumps([notes.count(), changes.count(), failures]))
"""


def test_the_demo_on_sqlite_survives_the_web_server_and_a_worker_writing_together(tmp_path):
    site, log = Installation(tmp_path, DATABASE_URL=""), tmp_path / "demo.log"
    with site.running("demo", "--port", "18780") as demo:
        wait_until(lambda: "Ctrl-C" in log.read_text() or demo.poll() is not None, 600)
        address = re.search(r"http://\S+", log.read_text())[0] + "api/v1/programmes/BUSY/notes"
        key = {"Authorization": f"Bearer {site.python(PREPARE)}"}

        def post(days):
            note = {"text": f"TAG: SLIP SIGN {days + 1}d"}
            return httpx.post(address, json=note, headers=key, timeout=300)

        site.python(KEEP_THE_WORKER_WRITING)
        with ThreadPoolExecutor(2) as pool:
            statuses = [response.status_code for response in pool.map(post, range(NOTES))]
        outcome = json.loads(wait_until(lambda: site.python(OUTCOME), 600))

    assert statuses == [201] * NOTES
    assert outcome == [2 * NOTES, 2 * NOTES, []]
    site.run("verify")
