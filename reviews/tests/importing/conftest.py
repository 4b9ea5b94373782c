import io
import json

import pytest
from django.core.management import call_command


class Run:
    def __init__(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        call_command(*map(str, arguments), stdout=out, stderr=err)
        self.out, self.err = out.getvalue(), err.getvalue()

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run():
    return Run


@pytest.fixture
def file(tmp_path):
    def write(*lines, name="leeds.csv"):
        path = tmp_path / name
        path.write_text("\n".join(lines))
        return path

    return write


@pytest.fixture
def opening(settings):
    return settings.FIXTURES_DIR / "playbooks" / "opening.csv"
