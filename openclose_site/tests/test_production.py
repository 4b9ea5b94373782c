"""The commands that the Dockerfile runs, with production's settings."""

import json
import re
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from openclose_site.tests.installation import MANAGE, installation, wait_until

pytestmark = pytest.mark.processes

HOST = "openclose.example.com"
PRODUCTION = {
    "OPENCLOSE_ENV": "production",
    "SECRET_KEY": "a-key-for-this-test-only-0123456789-abcdefghijklmnopqrstuvwxyz",
    "ALLOWED_HOSTS": HOST,
    "OPENCLOSE_PROXY_COUNT": "1",
}


@pytest.fixture
def site(tmp_path):
    with installation(tmp_path) as site:
        site.environment |= PRODUCTION
        yield site


def test_the_deployment_check_is_clean(site):
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_the_image_s_command_serves_pages_and_static_files_behind_a_proxy(site):
    site.run("migrate")
    dockerfile = MANAGE.with_name("Dockerfile").read_text()
    program, *arguments = json.loads(re.search(r"^CMD (.*)", dockerfile, re.MULTILINE)[1])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        arguments[arguments.index("--bind") + 1] = f"fd://{listener.fileno()}"
        server = subprocess.Popen(
            [Path(sys.executable).with_name(program), *arguments],
            env=site.environment,
            cwd=MANAGE.parent,
            pass_fds=[listener.fileno()],
        )
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx.Client(base_url=address, headers={"Host": HOST}, timeout=90) as proxy:
                plain, alive = proxy.get("/admin/login/"), proxy.get("/healthz")
                proxy.headers["X-Forwarded-Proto"] = "https"
                login = proxy.get("/admin/login/")
                stylesheet = proxy.get(re.search(r'href="(/static/[^"]+\.css)"', login.text)[1])
                without_worker = proxy.get("/readyz")
                with site.running("qcluster"):
                    wait_until(lambda: proxy.get("/readyz").status_code == 200)
        finally:
            server.terminate()
            server.wait(60)

    assert plain.headers["Location"] == f"https://{HOST}/admin/login/"
    assert [each.status_code for each in (alive, login, stylesheet)] == [200, 200, 200]
    assert "Secure" in login.headers["Set-Cookie"]
    assert without_worker.status_code == 503
    lines = (site.data_dir / "qcluster.log").read_text().splitlines()
    assert {json.loads(line)["logger"] for line in lines} >= {"django-q"}
