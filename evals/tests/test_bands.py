from dataclasses import replace

import pytest
from django.conf import settings

from evals.arms.lineup import FLOORS
from evals.bands import load_bands, measure, regressions, save_bands
from evals.corpus.corpus import Corpus
from reviews.rules import Verdict, verdicts


@pytest.fixture(scope="module")
def results(corpus, model_dir):
    return measure(corpus, model_dir)


@pytest.mark.slow
def test_the_free_arms_are_within_their_committed_bands(results):
    bands = load_bands(settings.FIXTURES_DIR / "evals" / "bands.json")

    found = list(regressions(bands, results))

    assert results.keys() == bands.keys()
    assert not found, "\n".join([*found, "If that is meant, run `manage.py evals bands --write`."])


@pytest.mark.slow
def test_the_product_beats_the_floors_and_its_stateless_self(results):
    right = {name: result.rates["verdict"].count for name, result in results.items()}

    without_model, with_model = (name for name in right if name.startswith("builtin"))
    for name in (without_model, with_model):
        rivals = [*FLOORS, name.replace("builtin", "stateless")]
        assert right[name] > max(right[rival] for rival in rivals)


@pytest.fixture
def accepted(corpus, tmp_path):
    """A few programmes, and bands that were written for them."""
    sample = Corpus("sample", corpus.readings[:15])
    save_bands(tmp_path / "bands.json", measure(sample, tmp_path))
    return sample, load_bands(tmp_path / "bands.json")


def test_a_regression_names_the_metric_the_guard_and_the_readings(accepted, tmp_path, monkeypatch):
    sample, bands = accepted
    assert list(regressions(bands, measure(sample, tmp_path))) == []
    monkeypatch.setattr("reviews.rules.VERSION", "broken")
    monkeypatch.setattr(verdicts, "_verdict", lambda *_: Verdict.ON_TRACK)

    found = list(regressions(bands, measure(sample, tmp_path)))[-1]

    assert found.startswith("builtin, model absent: verdict is ")
    assert "and is broken" in found
    assert "Newly wrong: PRG-000" in found


def test_bands_for_another_corpus_are_not_compared(accepted, tmp_path):
    sample, bands = accepted

    found = list(
        regressions(bands, measure(replace(sample, readings=sample.readings[:3]), tmp_path))
    )

    assert ["nothing is compared" in line for line in found] == [True] * 5
