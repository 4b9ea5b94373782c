"""The refusals of the commands that install and restore. `.ci/check-wheel` runs them in turn."""

import sqlite3
from contextlib import closing
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from openclose_site import backups
from openclose_site.tests.installation import Installation
from programmes.refusals import Refused


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCLOSE_ENV_FILE", str(tmp_path / ".env"))
    return tmp_path / ".env"


def init(env_file, *arguments):
    call_command("init", *arguments, stdout=StringIO())
    lines = env_file.read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if line[:1].isalpha())


def test_init_writes_what_it_is_told_and_new_secrets_for_its_owner_alone(env_file):
    first = init(env_file, "--url=https://Stores.test:8443/", "--postgres=db:6432")
    mode = env_file.stat().st_mode & 0o777
    env_file.unlink()
    second = init(env_file, "--url=http://localhost:8000", "--time-zone=Asia/Tokyo")

    password = first["POSTGRES_PASSWORD"]
    assert first["DATABASE_URL"] == f"postgres://openclose:{password}@db:6432/openclose"
    assert (first["ALLOWED_HOSTS"], first["OPENCLOSE_HTTPS"], mode) == (
        "stores.test",
        "true",
        0o600,
    )
    assert (second["DATABASE_URL"], second["OPENCLOSE_HTTPS"]) == ("", "false")
    assert second["OPENCLOSE_TIME_ZONE"] == "Asia/Tokyo"
    assert first["SECRET_KEY"] != second["SECRET_KEY"]


@pytest.mark.parametrize(
    "argument",
    [
        "--url=stores.test",
        "--url=https://stores.test/app",
        "--url=https://a\nDEBUG=1",
        "--postgres=me:secret@db",
        "--postgres=db:99999",
        "--time-zone=London",
    ],
)
def test_init_writes_nothing_from_a_wrong_value(env_file, argument):
    with pytest.raises(CommandError):
        init(env_file, argument)
    assert not env_file.exists()


def test_init_never_replaces_a_file(env_file):
    env_file.write_text("SECRET_KEY=mine")
    with pytest.raises(CommandError, match="already there"):
        init(env_file)
    assert env_file.read_text() == "SECRET_KEY=mine"


def test_a_backup_replaces_only_a_backup_and_nothing_else_is_restored(db, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Mine")
    with pytest.raises(Refused, match="not an earlier backup"):
        backups.back_up(notes)
    with pytest.raises(Refused, match="is not a backup of"):
        backups.restore(notes)
    assert notes.read_text() == "Mine"


@pytest.mark.processes
def test_a_new_sqlite_site_is_set_up_backed_up_and_restored(tmp_path, env_file):
    site = Installation(tmp_path, DATABASE_URL="", OPENCLOSE_ENV="production")
    live, backup, cut = tmp_path / "openclose.sqlite3", tmp_path / "copy?", tmp_path / "cut"

    def refusal(*arguments):
        result = site.run(*arguments, check=False)
        assert result.returncode == 1
        return result.stderr

    site.run("init")  # Production has no SECRET_KEY until this has run.
    assert "Run this where .env is" in refusal("backup", backup)
    with closing(sqlite3.connect(live)) as database, database:
        database.execute("CREATE TABLE programmes_programme AS SELECT zeroblob(99999) AS store")
    site.run("backup", backup)
    assert "has tables" in refusal("restore", backup)
    for file in tmp_path.glob("openclose.sqlite3*"):
        file.unlink()
    cut.write_bytes(backup.read_bytes()[:20_000])
    assert "malformed" in refusal("restore", cut)
    site.run("restore", backup)

    with closing(sqlite3.connect(live)) as database:
        stored = database.execute("SELECT length(store) FROM programmes_programme").fetchall()
    assert (stored, backup.stat().st_mode & 0o777) == ([(99999,)], 0o600)
