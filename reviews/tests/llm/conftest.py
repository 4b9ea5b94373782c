import pytest

from reviews.reader.llm import client
from reviews.tests.fake_model import PROVIDERS, FakeModel


@pytest.fixture(autouse=True)
def _no_backoff(monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF_SECONDS", 0)


@pytest.fixture
def model(settings):
    with FakeModel() as fake:
        fake.configure(settings)
        yield fake


@pytest.fixture(params=PROVIDERS)
def either_model(request, settings):
    with FakeModel(request.param) as fake:
        fake.configure(settings)
        yield fake
