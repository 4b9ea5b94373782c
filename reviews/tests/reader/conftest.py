import pytest
from django.conf import settings

from reviews.reader import pretrained
from reviews.reader.builtin import BuiltinReader


@pytest.fixture(scope="session")
def model_dir():
    if not pretrained.is_installed(settings.READER_MODEL_DIR):
        pytest.skip("needs the sentence model: run manage.py fetch_reader_model")
    return settings.READER_MODEL_DIR


@pytest.fixture(scope="session")
def full_reader(model_dir):
    return BuiltinReader(model_dir)


@pytest.fixture(scope="session", params=["full", "basic"])
def reader(request):
    """The reader with the sentence model, and again without it."""
    return request.getfixturevalue("full_reader") if request.param == "full" else BuiltinReader()
