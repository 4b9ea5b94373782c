from contextlib import nullcontext

import pytest

from evals.benchmarks import day
from reviews.models import Summary

pytestmark = pytest.mark.slow


def test_each_day_counts_the_programmes_whose_answer_it_changed(db, clock, monkeypatch):
    monkeypatch.setattr(day, "scratch_database", nullcontext)

    rows = list(day.run({"programmes": 6, "days": 1}))

    unconfirmed = Summary.objects.exclude(unconfirmed=[]).count()
    assert [(row["day"], row["refreshed"]) for row in rows] == [(0, 0), (1, unconfirmed)]
    assert unconfirmed == 5
