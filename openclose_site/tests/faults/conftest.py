import uuid
from contextlib import contextmanager

import psycopg
import pytest
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connections
from django.db.utils import ConnectionHandler
from django.utils import timezone
from environ import Env

from openclose_site.tests.faults.postgres import Postgres, programs_folder
from openclose_site.tests.faults.rehearsal import SEEDS, Rehearsal
from reviews.tests.fake_model import FakeModel
from slackbot.tests.fake_slack import FakeSlack


@contextmanager
def connected_to(url, blocker):
    """Point this process's models at another database. Nothing is rolled back."""
    config = Env.db_url_config(url) | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
    usual = connections["default"]
    connections["default"] = ConnectionHandler({"default": config})["default"]
    try:
        with blocker.unblock():
            yield
    finally:
        connections["default"].close()
        connections["default"] = usual
        ContentType.objects.clear_cache()


@pytest.fixture(scope="package")
def postgres(django_db_blocker):
    if not (programs := programs_folder()):
        pytest.skip("needs PostgreSQL's initdb")
    with Postgres(programs) as server:
        # Every later database is a copy of this one.
        with connected_to(server.url("template1"), django_db_blocker):
            call_command("migrate", verbosity=0)
        yield server


@pytest.fixture
def rehearsal(postgres, tmp_path, monkeypatch, django_db_blocker):
    postgres.start()
    name = f"rehearsal_{uuid.uuid4().hex}"
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    url = postgres.url(name)
    with FakeSlack() as slack, FakeModel() as model, connected_to(url, django_db_blocker):
        rehearsal = Rehearsal(tmp_path, url, slack, model)
        monkeypatch.setattr(timezone, "now", rehearsal.clock.now)
        yield rehearsal


@pytest.fixture(params=SEEDS, ids="seed {}".format)
def seeded(rehearsal, request):
    rehearsal.random.seed(request.param)
    return rehearsal
