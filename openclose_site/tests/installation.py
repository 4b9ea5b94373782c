"""The product as a user runs it: real processes on a database of their own."""

import os
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

MANAGE = Path(__file__).resolve().parents[2] / "manage.py"


class Installation:
    def __init__(self, data_dir, **settings):
        self.data_dir = data_dir
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "openclose_site.settings",
            "OPENCLOSE_DATA_DIR": str(data_dir),
            **settings,
        }

    def run(self, *arguments, check=True, **settings):
        result = subprocess.run(
            [sys.executable, MANAGE, *arguments],
            env=self.environment | settings,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    def python(self, code):
        return self.run("shell", "--no-imports", "--command", code).stdout.strip()

    @contextmanager
    def running(self, *arguments):
        with (self.data_dir / f"{arguments[0]}.log").open("a") as log:
            process = subprocess.Popen(
                [sys.executable, MANAGE, *arguments],
                env=self.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                yield process
            finally:
                process.terminate()
                try:
                    process.wait(20)
                except subprocess.TimeoutExpired:
                    os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def installation(data_dir):
    """On SQLite, or on a new database of the PostgreSQL server that DATABASE_URL names."""
    url = os.environ.get("DATABASE_URL", "")
    if not url.startswith("postgres"):
        yield Installation(data_dir, DATABASE_URL="")
        return
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(url, dbname="postgres", autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield Installation(data_dir, DATABASE_URL=urlsplit(url)._replace(path=name).geturl())
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.5)
    return result
