"""A real PgBouncer in transaction mode, in front of the tests' own PostgreSQL."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from openclose_site.tests.installation import wait_until

# Taking the connections in turn makes each transaction meet another session than the last.
CONFIGURATION = """
[databases]
* = host=127.0.0.1 port={server_port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = trust
auth_file = {folder}/users
pool_mode = transaction
server_round_robin = 1
"""


@contextmanager
def pgbouncer(postgres):
    """Gives its port."""
    if not (program := shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")):
        pytest.skip("needs pgbouncer")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "users").write_text('"postgres" ""\n')
        settings = CONFIGURATION.format(server_port=postgres.port, port=port, folder=folder)
        (folder / "pgbouncer.ini").write_text(settings)
        user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        with subprocess.Popen([program, "--quiet", folder / "pgbouncer.ini"], user=user) as process:
            try:
                wait_until(lambda: _is_listening(port), 30)
                yield port
            finally:
                process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
