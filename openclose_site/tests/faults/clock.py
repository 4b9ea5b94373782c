"""One clock for all of a rehearsal's processes, which runs normally until it is put forward.

It is put forward only between jobs. Otherwise a living worker would lose its leases in an instant.
"""

import fcntl
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta


class Clock:
    def __init__(self, folder):
        self._offset, self._jobs = folder / "clock-offset", folder / "clock-lock"

    def now(self):
        return datetime.now(UTC) + timedelta(seconds=float(self._offset.read_text()))

    def move_to(self, moment):
        with self.between_jobs():
            self._set(moment)

    def shift(self, **how_far):
        with self.between_jobs():
            self._set(self.now() + timedelta(**how_far))

    def held(self):
        return self._lock(fcntl.LOCK_SH)

    def between_jobs(self):
        return self._lock(fcntl.LOCK_EX)

    def _set(self, moment):
        draft = self._offset.with_suffix(".draft")
        draft.write_text(str((moment - datetime.now(UTC)).total_seconds()))
        draft.replace(self._offset)

    @contextmanager
    def _lock(self, kind):
        with self._jobs.open("a") as file:
            fcntl.flock(file, kind)
            yield
