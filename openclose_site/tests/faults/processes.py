"""Looking at, and signalling, only those processes that descend from one that a test started."""

import os
import signal
import subprocess
from contextlib import suppress


def living():
    """The parent of each process that has not ended."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = (line.split() for line in listing.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(process):
    """Parents come before their children."""
    parents, family = living(), [process.pid]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    return family[1:]


def send(pid, number=signal.SIGKILL):
    with suppress(ProcessLookupError):
        os.kill(pid, number)
