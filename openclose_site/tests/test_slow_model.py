"""One plain qcluster, with a language model that does not answer."""

import threading

import pytest

from openclose_site.tests.installation import Installation, installation, wait_until
from reviews.tests.fake_model import KEY, FakeModel, claims

pytestmark = pytest.mark.processes

SLIP = "Utility connection slipped 3 days"
NOTES_AND_THEN_A_REVIEW = f"""
from datetime import timedelta
from django.utils import timezone
from django_q.tasks import async_task
from programmes.tests.factories import ProgrammeFactory
from reviews.actions.notes import post_note

for programme in ProgrammeFactory.create_batch(4):
    post_note(programme=programme, text="{SLIP}", author=None, source="web")
yesterday = timezone.localdate() - timedelta(1)
ProgrammeFactory(reference="DUE", review_weekday=yesterday.weekday(), watched_since_date=yesterday)
async_task("reviews.jobs.queue_due_reviews")
"""
REVIEWED = """
from reviews.models import Reading
print(*Reading.objects.filter(programme__reference="DUE").values_list("verdict", flat=True))
"""
READERS = """
from reviews.models import Change, Note
if not Note.objects.filter(status="unread"):
    print(*Change.objects.values_list("reader", flat=True), sep="\\n")
"""


def test_a_slow_model_holds_up_no_review(tmp_path):
    may_answer = threading.Event()

    def slowly(request):
        may_answer.wait(300)
        return claims((SLIP, "slip", "UTIL", "3 days"))

    with FakeModel(default=slowly) as model, installation(tmp_path) as site:
        site.environment |= model.environment | {
            "OPENCLOSE_JOB_TIMEOUT_SECONDS": "600",
            "OPENCLOSE_LLM_TIMEOUT_SECONDS": "300",
            "OPENCLOSE_NOTE_WAIT_SECONDS": "0",
        }
        site.run("migrate")
        site.python(NOTES_AND_THEN_A_REVIEW)
        with site.running("qcluster"):
            verdict = wait_until(lambda: model.requests and site.python(REVIEWED))
            may_answer.set()
            readers = wait_until(lambda: site.python(READERS))

    assert verdict == "ON_TRACK"
    assert readers.splitlines() == ["openai:fake-1 notes-3"] * 4
    assert (len(model.requests), model.most_at_once) == (4, 1)
    assert KEY not in (tmp_path / "qcluster.log").read_text()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OPENCLOSE_WORKERS", "1"),
        ("OPENCLOSE_LLM_PROVIDER", ""),
        ("OPENCLOSE_LLM_TIMEOUT_SECONDS", "61"),
        ("OPENCLOSE_LLM_BASE_URL", f"http://127.0.0.1/v1?key={KEY}"),
    ],
)
def test_an_unsafe_setting_stops_start_up_with_its_name(tmp_path, name, value):
    with FakeModel() as model:
        result = Installation(tmp_path, **model.environment).run(
            "check", check=False, **{name: value}
        )

    assert result.returncode == 1
    assert result.stderr.startswith("Openclose cannot start: ")
    assert name in result.stderr
    assert KEY not in result.stderr
