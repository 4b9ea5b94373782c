from contextlib import nullcontext

import pytest

from evals.benchmarks import collect

pytestmark = pytest.mark.slow


def test_only_the_idle_pass_queues_nothing(db, clock, monkeypatch):
    monkeypatch.setattr(collect, "scratch_database", nullcontext)

    rows = collect.run({"programmes": 4})

    assert [(row["pass"], row["queued"] > 0) for row in rows] == [
        ("after the review", True),
        ("idle", False),
        ("check-ins", True),
    ]
