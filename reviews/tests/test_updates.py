from dataclasses import replace
from datetime import timedelta

import pytest

from programmes.formats.assemble import Choices
from programmes.formats.read import read_plans
from programmes.tests.factories import MONDAY, ProgrammeFactory, network_plan
from reviews.actions.changes import record_changes
from reviews.models import Source
from reviews.queries.snapshots import snapshot_of
from reviews.queries.updates import due_tasks, put_in_doubt
from reviews.tests.recording import record


def dates(snapshot):
    return [(task.key, task.start_date, task.finish_date) for task in snapshot.positions]


@pytest.mark.slow
@pytest.mark.django_db
@pytest.mark.parametrize("playbook", ["opening", "closure"])
def test_as_planned_settles_every_doubt_and_moves_no_date(playbook, clock, settings):
    path = settings.FIXTURES_DIR / "playbooks" / f"{playbook}.csv"
    (imported,) = read_plans(path.read_bytes(), path.name, day_first=True, choices=Choices())
    programme = ProgrammeFactory(plan=replace(imported.plan, start_date=MONDAY))

    for _ in range(5):
        clock.shift(timedelta(days=17))
        last = due_tasks(snapshot_of(programme))[-1].position
        if not last.done and last.start_date < last.finish_date:
            record(programme, "slip", last.key, 3)
        before = snapshot_of(programme)
        facts = [each.as_planned for each in due_tasks(before) if each.as_planned]

        record_changes(programme=programme, facts=facts, author=None, source=Source.WEB)

        after = snapshot_of(programme)
        assert before.outcome.unconfirmed
        assert (dates(after), after.outcome.unconfirmed) == (dates(before), ())


@pytest.mark.parametrize(
    ("news", "doubted"),
    [([], set()), (["SIGN"], {"SIGN", "OPEN"}), (["*"], {"PERMIT", "FITOUT", "SIGN", "OPEN"})],
)
def test_what_waits_on_other_news_is_not_assumed_to_be_as_planned(news, doubted):
    assert put_in_doubt(network_plan(), news) == doubted
