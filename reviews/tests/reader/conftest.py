import pytest

from reviews.reader.builtin import BuiltinReader


@pytest.fixture(scope="session")
def full_reader(model_dir):
    return BuiltinReader(model_dir)


@pytest.fixture(scope="session", params=["full", "basic"])
def reader(request):
    """The reader with the sentence model, and again without it."""
    return request.getfixturevalue("full_reader") if request.param == "full" else BuiltinReader()
