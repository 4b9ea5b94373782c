from contextlib import nullcontext

import pytest

from evals.benchmarks import portfolio

pytestmark = pytest.mark.slow


def test_every_view_is_measured_on_a_history_of_the_size_asked_for(db, clock, monkeypatch):
    monkeypatch.setattr(portfolio, "scratch_database", nullcontext)

    rows = list(portfolio.run({"programmes": 2, "weeks": 5, "repeats": 1}))

    assert [row["readings"] for row in rows] == [10] * 14
    assert {row["role"] for row in rows} == {"Administrator", "Viewer"}
