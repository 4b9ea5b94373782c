"""Schemathesis, against the application in this process. conftest.py seeds it."""

import json

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from openclose_site.api.urls import api
from programmes.tests.factories import PlaybookFactory, ProgrammeFactory, network_plan
from reviews.actions.weekly import run_review
from reviews.tests.recording import write

pytestmark = pytest.mark.slow


EXAMPLES = 15
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
DOCUMENT = json.loads(json.dumps(api.get_openapi_schema()))
OPERATIONS = [(path, method) for path, methods in DOCUMENT["paths"].items() for method in methods]


@pytest.fixture
def real_ids(administrator):
    """Real rows, by the word before their id: random ids would test nothing but the 404."""
    programme = ProgrammeFactory(reference="P1", plan=network_plan())
    write(programme, "TAG: SLIP PERMIT 3d")
    note = write(programme, "TAG: SLIP PERMIT 3d")
    proposal = write(programme, "TAG: COMPLETE P1").changes.get()
    (reading,) = run_review().readings
    return {
        "programmes": "P1",
        "playbooks": PlaybookFactory().pk,
        "notes": note.pk,
        "questions": note.questions.get().pk,
        "changes": proposal.pk,
        "readings": reading.pk,
        "escalations": programme.escalations.get().pk,
    }


@pytest.fixture
def application():
    """As Django's test client does, keep the test's connection open between requests."""
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def aimed(value, real_ids):
    """A generated body, with its tasks and playbook made real so that it reaches the rules."""
    if isinstance(value, list):
        return [aimed(each, real_ids) for each in value]
    if not isinstance(value, dict):
        return value
    real = {"task": "FITOUT", "predecessor": "PERMIT", "playbook_id": real_ids["playbooks"]}
    return {name: real.get(name) or aimed(each, real_ids) for name, each in value.items()}


@pytest.mark.parametrize(("path", "method"), OPERATIONS)
def test_no_request_breaks_the_server_or_the_schema(
    administrator, real_ids, application, path, method
):
    schema = schemathesis.openapi.from_dict(DOCUMENT)
    schema.app = application
    operation = schema[path][method]
    modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
    statuses = set()

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck)
    @given(case=st.one_of(modes), stray=st.sampled_from([False, False, False, True]))
    def call(case, stray):
        if not stray:
            real = real_ids.get(path.split("/")[3])
            case.path_parameters = dict.fromkeys(case.path_parameters or (), real)
            case.body = aimed(case.body, real_ids)
        with transaction.atomic():
            response = case.call_and_validate(headers=administrator.headers, checks=CHECKS)
            transaction.set_rollback(True)
        statuses.add(response.status_code)

    call()

    if "requestBody" in DOCUMENT["paths"][path][method]:
        # So few generated bodies make sense that the rules may refuse them all.
        assert statuses & {200, 201, 422}, "No body was looked at."
    else:
        assert 200 in statuses
