from dataclasses import replace
from datetime import date

import pytest
from django.conf import settings

from programmes.formats.assemble import Choices
from programmes.formats.read import read_plans
from programmes.scheduling.network import schedule


@pytest.mark.parametrize(
    ("name", "end", "finish_date", "statutory"),
    [
        ("opening", "OPEN", date(2027, 8, 12), "PERMIT SIGNPERMIT LICENCE"),
        ("closure", "HANDBACK", date(2027, 7, 15), "NOTICERUN CONSULT STAFFNOTICE CONTRACTS"),
        ("refit", "REOPEN", date(2027, 6, 30), "PERMIT SIGNPERMIT LICENCE"),
    ],
)
def test_a_shipped_playbook_has_limits_but_none_on_the_law(name, end, finish_date, statutory):
    path = settings.FIXTURES_DIR / "playbooks" / f"{name}.csv"
    (read,) = read_plans(path.read_bytes(), path.name, day_first=True, choices=Choices(end=end))
    plan = replace(read.plan, start_date=date(2027, 1, 4))
    shortened = {task.key for task in plan.tasks if task.shortest_days}

    assert (read.notes, schedule(plan).finish_date) == ((), finish_date)
    assert shortened
    assert shortened.isdisjoint(statutory.split())
    assert any(task.soft_links for task in plan.tasks)
