"""`import_extracts` on a folder of extracts, past start-up, into a scratch database."""

import time
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from io import StringIO
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.db import connection

from evals.scratch import scratch_database


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="Such as one that `evals build` has written.")


def run(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    out = StringIO()
    with scratch_database():
        started = time.perf_counter()
        call_command("import_extracts", options["folder"], "--json", stdout=out, stderr=StringIO())
        seconds = round(time.perf_counter() - started, 2)
    extracts = len(out.getvalue().splitlines())
    yield {"extracts": extracts, "database": connection.vendor, "seconds": seconds}
