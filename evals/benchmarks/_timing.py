import time
from collections.abc import Callable


def timed(work: Callable[[], object]) -> dict[str, float]:
    """By the clock, and in this process's own CPU time, which a busy machine disturbs less."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return {
        "seconds": round(time.perf_counter() - wall, 3),
        "cpu_seconds": round(time.process_time() - cpu, 3),
    }
