import json
from io import StringIO

import pytest
from django.conf import settings as site_settings
from django.core.management import call_command

from evals.corpus.builder import build_corpus
from reviews.reader.llm import client
from reviews.tests.fake_model import FakeModel

HELD_OUT = site_settings.FIXTURES_DIR / "notes" / "test"


@pytest.fixture(scope="session")
def corpus():
    return build_corpus(HELD_OUT)


@pytest.fixture(autouse=True)
def _without_the_pretrained_model(request, settings, tmp_path):
    """It is slow to load, and only the bands and the injections depend on how well it reads."""
    if "model_dir" not in request.fixturenames:
        settings.READER_MODEL_DIR = tmp_path / "no-model"


@pytest.fixture
def model(settings, monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF_SECONDS", 0)
    with FakeModel() as fake:
        fake.configure(settings)
        yield fake


class Evals:
    """Runs `manage.py evals`, and keeps what the last call printed even if it was refused."""

    def __call__(self, *arguments):
        self._out, self._err = StringIO(), StringIO()
        call_command("evals", *map(str, arguments), stdout=self._out, stderr=self._err)
        return self.out

    def json(self, *arguments):
        self(*arguments, "--json")
        return self.rows

    @property
    def out(self):
        return self._out.getvalue()

    @property
    def err(self):
        return self._err.getvalue()

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def evals():
    return Evals()
