import json
import os
import subprocess
import sys

import pytest
from django.conf import settings


@pytest.mark.processes
def test_the_floor_has_as_many_processes_as_the_review_has_workers(tmp_path):
    command = ["manage.py", "bench", "review", "--programmes", "101", "--workers", "2", "--json"]
    own_data = {
        "DJANGO_SETTINGS_MODULE": "openclose_site.settings",
        "OPENCLOSE_DATA_DIR": str(tmp_path),
        "DATABASE_URL": f"sqlite:///{tmp_path}/db",
    }

    done = subprocess.run(
        [sys.executable, *command],
        cwd=settings.PACKAGE_DIR.parent,
        env=os.environ | own_data,
        capture_output=True,
        text=True,
        check=True,
    )

    row = json.loads(done.stdout)
    assert (row["programmes"], row["workers"], row["floor_processes"]) == (101, 2, 2)
    assert row["floor_seconds"] > 0
