"""A PostgreSQL server of the tests' own, so that they may stop and start it."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path


def programs_folder():
    """Where `initdb` and `pg_ctl` are, or None."""
    packaged = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    initdb = shutil.which("initdb") or next(iter(packaged), None)
    return initdb and Path(initdb).resolve().parent


class Postgres:
    def __init__(self, programs):
        self._programs = programs
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.

    def __enter__(self):
        # Not under pytest's own folder, which no other user may enter.
        self._folder = Path(tempfile.mkdtemp(prefix="openclose-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.start()
        return self

    def __exit__(self, *error):
        try:
            self.stop("immediate")
        finally:
            shutil.rmtree(self._folder)

    def url(self, name):
        return f"postgres://postgres@127.0.0.1:{self.port}/{name}"

    def start(self):
        if not self._is_running():
            options = f"-p {self.port} -k {self._folder} -c listen_addresses=127.0.0.1 -c fsync=off"
            self._run("pg_ctl", "start", "--timeout=300", "--log=log", f"--options={options}")

    def stop(self, mode):
        """The mode "fast" is an orderly restart's, and "immediate" is a crash."""
        if self._is_running():
            self._run("pg_ctl", "stop", "--timeout=300", f"--mode={mode}")

    def _is_running(self):
        return (self._folder / "data/postmaster.pid").exists()

    def _run(self, program, *arguments):
        result = subprocess.run(
            [self._programs / program, f"--pgdata={self._folder / 'data'}", *arguments],
            user=self._user,
            cwd=self._folder,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr
