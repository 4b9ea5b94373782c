import time
from statistics import median
from typing import Any

from django.contrib.auth.models import Group, User
from django.core.management.base import CommandError
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext


def signed_in_as(role: str) -> Client:
    user = User.objects.create_user(role, is_staff=True)
    user.groups.add(Group.objects.get(name=role))
    client = Client()
    client.force_login(user)
    return client


def measure(client: Client, address: str, repeats: int, *, showing: bytes) -> dict[str, Any]:
    """From request to rendered HTML, of a page that must be `showing` something."""

    def fetch() -> tuple[float, float]:
        wall, cpu = time.perf_counter(), time.process_time()
        response = client.get(address, secure=True)
        if response.status_code != 200 or showing not in response.content:
            raise CommandError(f"{address} showed no programme ({response.status_code}).")
        return time.perf_counter() - wall, time.process_time() - cpu

    with CaptureQueriesContext(connection) as queries:
        fetch()
    count = len(queries)
    walls, cpus = zip(*(fetch() for _ in range(repeats)), strict=True)
    return {
        "median_ms": round(1000 * median(walls)),
        "slowest_ms": round(1000 * max(walls)),
        "cpu_ms": round(1000 * median(cpus)),
        "queries": count,
    }
