"""Everything that keeps state in a session would break here, where no session is kept."""

import json
from contextlib import ExitStack

import psycopg
import pytest

from openclose_site.tests.faults.pgbouncer import pgbouncer
from openclose_site.tests.installation import Installation

pytestmark = [pytest.mark.postgres, pytest.mark.processes]

WORK = """
from django.db import connection, transaction
from django.forms import ModelChoiceField
from django.utils import timezone
from openclose_site.models import Pulse
from programmes.models import Person
from programmes.people import find_or_add_person

with transaction.atomic():
    find_or_add_person("Ingrid Solberg")
for _ in range(12):  # psycopg would prepare a statement at its sixth use.
    assert [name for _, name in ModelChoiceField(Person.objects.all()).choices][1:]
    now = timezone.now()
    Pulse.objects.update_or_create(pk=1, defaults={"beat_at": now})
    assert Pulse.objects.get().beat_at == now
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT current_setting('TimeZone'), (SELECT count(*) FROM pg_prepared_statements),"
            " (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'), pg_backend_pid()"
        )
        print(*cursor.fetchone())
"""


@pytest.fixture
def pooled(postgres):
    """Gives the pooler's address for a database, with three sessions open to take turns."""
    postgres.start()
    with pgbouncer(postgres) as port:

        def address(direct):
            url = direct.replace(f":{postgres.port}/", f":{port}/")
            with ExitStack() as stack:
                for _ in range(3):
                    stack.enter_context(psycopg.connect(url)).execute("SELECT 1")
            return url

        yield address


def test_migrating_querying_and_backing_up_keep_nothing_in_a_session(postgres, pooled, tmp_path):
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as server:
        server.execute("CREATE DATABASE pooled TEMPLATE template0")
        server.execute("ALTER DATABASE pooled SET timezone = 'Asia/Tokyo'")
    site = Installation(tmp_path, DATABASE_URL=pooled(postgres.url("pooled")))
    dump = tmp_path / "openclose.dump"

    site.run("migrate")
    refused = site.run("backup", dump, check=False)
    assert ("Set DATABASE_DIRECT_URL" in refused.stderr, dump.exists()) == (True, False)
    site.run("backup", dump, DATABASE_DIRECT_URL=postgres.url("pooled"))
    sessions = [line.split() for line in site.python(WORK).splitlines()]

    assert {tuple(state) for *state, _ in sessions} == {("UTC", "0", "0")}
    assert len({process for *_, process in sessions}) > 1
    [person] = json.loads(site.run("dumpdata", "programmes.person").stdout)
    assert person["fields"]["name"] == "Ingrid Solberg"


def test_the_worker_reviews_reads_and_delivers_through_it(rehearsal, pooled):
    environment = rehearsal.site.environment
    environment["DATABASE_URL"] = pooled(environment["DATABASE_URL"])
    rehearsal.add_programmes(3)
    rehearsal.post_at_random(3)
    with rehearsal.cluster():
        rehearsal.pass_minutes(30)
        rehearsal.check()
    assert "ERROR" not in rehearsal.log()
