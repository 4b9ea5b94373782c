import gc
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = [
    "pytester",
    "openclose_site.tests.plugins.skips",
    "openclose_site.tests.plugins.suites",
]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def clock(time_machine):
    """Starts at 09:00 on Monday 1 March 2027. Move it with `shift` or `move_to`."""
    time_machine.move_to(datetime(2027, 3, 1, 9, tzinfo=UTC))
    return time_machine


def pytest_configure():
    # Looking for cycles at Python's usual rate takes a tenth of the run.
    gc.set_threshold(50_000)
