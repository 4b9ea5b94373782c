"""Loaded in a rehearsal's processes, so that the tests can see what each worker is doing."""

import os
import sys
from contextlib import ExitStack

from django.conf import settings
from django.dispatch import receiver
from django_q.signals import post_execute_in_worker, post_spawn, pre_execute

from openclose_site.tests.faults.clock import Clock

job_in_hand = ExitStack()


@receiver(post_spawn)
def on_spawn(**signal):
    # Its threads do not survive a fork, so a worker that inherits it may hang.
    assert "onnxruntime" not in sys.modules
    show("idle")


@receiver(pre_execute)
def on_start(task, **signal):
    job_in_hand.enter_context(Clock(settings.DATA_DIR).held())
    show(task["func"])


@receiver(post_execute_in_worker)
def on_finish(**signal):
    show("idle")
    job_in_hand.close()


def show(job):
    (settings.DATA_DIR / f"worker-{os.getpid()}").write_text(job)
