"""When a test may go unrun.

A test that lacks something calls `pytest.skip` and says what. CI installs everything, so there any
skip or expected failure is a failure, unless its reason is one of the two below.
"""

import os
from pathlib import Path

import pytest
from django.conf import settings
from django.db import connection

from reviews.reader.builtin import WEIGHTS_DIR
from reviews.reader.network import load_network
from reviews.reader.pretrained import ModelUnavailable

SHARED = Path(__file__).resolve().parents[4] / "shared"

# Not all of it is ours to ship, so a clone has none.
NO_REFERENCE_DATA = "the reference data is not in ../shared"
# The run chose its database. CI runs these tests when it chooses the other.
NOT_ON_POSTGRESQL = "needs DATABASE_URL to name a PostgreSQL server"


@pytest.fixture(scope="session")
def shared():
    """Reference data kept beside the project. If the folder is there, all of it must be."""
    if not os.path.lexists(SHARED):
        pytest.skip(NO_REFERENCE_DATA)
    return SHARED


@pytest.fixture(scope="session")
def model_dir():
    """For a test that would otherwise go on quietly with the weaker reader."""
    try:
        load_network(settings.READER_MODEL_DIR, WEIGHTS_DIR)
    except ModelUnavailable as error:
        pytest.skip(f"needs the sentence model: run manage.py fetch_reader_model. {error}")
    return settings.READER_MODEL_DIR


def pytest_runtest_setup(item):
    if item.get_closest_marker("postgres") and connection.vendor != "postgresql":
        pytest.skip(NOT_ON_POSTGRESQL)


def _is_ci():
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _failed_if_unexcused((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _failed_if_unexcused((yield))


def _failed_if_unexcused(report):
    if not (report.skipped and _is_ci()):
        return report
    if hasattr(report, "wasxfail"):
        reason = f"expected to fail: {vars(report).pop('wasxfail')}"
    else:
        reason = report.longrepr[-1].removeprefix("Skipped: ")
    if reason not in (NO_REFERENCE_DATA, NOT_ON_POSTGRESQL):
        report.outcome, report.longrepr = "failed", f"CI skips no test, and this one says: {reason}"
    return report
