"""Waits until the web process says that the worker, and all else, is working."""

import os
import time
from contextlib import suppress

import httpx
from django.conf import settings

address = f"http://127.0.0.1:{os.environ['WEB_PORT']}/readyz"
deadline, answer = time.monotonic() + 180, None
while not (answer and answer.is_success):
    assert time.monotonic() < deadline, answer and answer.text
    time.sleep(1)
    with suppress(httpx.TransportError):
        answer = httpx.get(address, headers={"Host": settings.ALLOWED_HOSTS[0]}, trust_env=False)
