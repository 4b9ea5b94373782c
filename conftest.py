from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.db import connection
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).resolve().parent.parent / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Reference data that is kept beside the project, because not all of it is ours to ship."""
    if not SHARED.is_dir():
        pytest.skip("the reference data is not in ../shared")
    return SHARED


@pytest.fixture
def clock(time_machine):
    """Starts at 09:00 on Monday 1 March 2027. Move it with `shift` or `move_to`."""
    time_machine.move_to(datetime(2027, 3, 1, 9, tzinfo=UTC))
    return time_machine


def pytest_runtest_setup(item):
    if item.get_closest_marker("postgres") and connection.vendor != "postgresql":
        pytest.skip("needs DATABASE_URL to name a PostgreSQL server")
