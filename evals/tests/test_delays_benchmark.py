from contextlib import nullcontext

import pytest

from evals.benchmarks import delays

pytestmark = pytest.mark.slow


def test_it_replays_a_sample_and_times_each_page_over_copies_of_it(db, monkeypatch):
    monkeypatch.setattr(delays, "scratch_database", nullcontext)
    monkeypatch.setattr(delays, "SAMPLE", 1)

    replay, *pages = delays.run({"programmes": 2, "weeks": 4, "repeats": 1})

    assert replay["changes"] == 12
    assert [(page["programmes"], page["rows"]) for page in pages] == [(2, 2)] * 4
