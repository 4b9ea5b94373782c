"""Upgrading, backing up and moving, by the steps in docs/operations.md."""

import gzip
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from openclose_site.tests.installation import Installation, installation
from openclose_site.tests.promises.dump import DATES, READINGS, RELEASES

pytestmark = pytest.mark.processes

VERSIONS = sorted(path.name.removesuffix(".sql.gz") for path in RELEASES.glob("*.sql.gz"))
EXCLUDED = ["contenttypes", "auth.permission", "sessions", "django_q", "axes"]
SUMMARIES = """
import json
from reviews.models import Summary

for now in Summary.objects.order_by("programme__reference"):
    answer = [now.verdict, now.impact_days, now.target_date, now.forecast_date]
    print(json.dumps(answer, default=str))
"""
FILLED_IN = """
from reviews.models import Reading

for each in Reading.objects.all():
    first, state = each.programme.baselines.first(), each.carried.state
    assert (each.first_target_date, each.manager_name) == (first.target_date, state["manager"])
    if each.cause:
        assert each.cause_name == each.baseline.tasks.get(key=each.cause).name
        print(each.lateness == f"{each.late_count} late task{'s' * (each.late_count > 1)}")
"""


def released(name):
    return gzip.decompress((RELEASES / f"{name}.gz").read_bytes()).decode()


def rows_of(text):
    return [json.loads(line) for line in text.splitlines()]


def upgraded(folder, version):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "openclose.sqlite3")) as database:
        database.executescript(released(f"{version}.sql"))
    site = Installation(folder, DATABASE_URL="")
    site.run("migrate")
    return site


def assert_whole(site, version):
    then, now = rows_of(released(f"{version}.jsonl")), rows_of(site.python(READINGS))
    assert len(then) > 100
    assert [{key: new[key] for key in old} for old, new in zip(then, now, strict=True)] == then
    assert f"All {len(then)} readings match" in site.run("verify").stdout
    dates = rows_of(released(f"{version}.dates"))
    assert rows_of(site.python(DATES)) == dates, "A live date has moved."
    assert rows_of(site.python(SUMMARIES)) == [each["answer"] for each in dates]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_released_database_migrates_with_every_reading_intact_and_goes_on(tmp_path, version):
    site = upgraded(tmp_path / "site", version)

    assert_whole(site, version)
    assert "CRITICAL_PATH_SLIP" in site.run("review", "--date", "2099-01-05", "--json").stdout


def test_the_first_releases_readings_gain_what_was_on_file_and_guess_nothing(tmp_path):
    assert set(upgraded(tmp_path / "site", "0.1.0").python(FILLED_IN).split()) == {"True"}


def test_a_sqlite_backup_restores(tmp_path):
    site, restored = upgraded(tmp_path / "site", VERSIONS[-1]), tmp_path / "restored"
    restored.mkdir()

    with closing(sqlite3.connect(site.data_dir / "openclose.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(restored / "openclose.sqlite3")])

    assert_whole(Installation(restored, DATABASE_URL=""), VERSIONS[-1])


@pytest.mark.postgres
def test_moving_to_postgresql_and_then_backing_up_and_restoring(tmp_path):
    if not shutil.which("pg_dump"):
        pytest.skip("needs pg_dump and pg_restore")
    old, data, backup = (
        upgraded(tmp_path / "old", VERSIONS[-1]),
        tmp_path / "x.json",
        tmp_path / "x",
    )
    exclusions = [f"--exclude={label}" for label in EXCLUDED]
    old.run("dumpdata", "--natural-foreign", "--natural-primary", *exclusions, "--output", data)

    with installation(tmp_path) as moved, installation(tmp_path) as restored:
        moved.run("migrate")
        moved.run("loaddata", data)
        source, target = (site.environment["DATABASE_URL"] for site in (moved, restored))
        subprocess.run(["pg_dump", "--format=custom", "--file", backup, source], check=True)
        subprocess.run(["pg_restore", "--no-owner", "--dbname", target, backup], check=True)

        assert_whole(restored, VERSIONS[-1])
        assert "CRITICAL_PATH_SLIP" in restored.run("review", "--date", "2099-01-05").stdout
