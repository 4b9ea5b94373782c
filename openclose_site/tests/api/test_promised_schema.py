"""docs/openapi.json is a promise. Refresh it with `make promises` after adding to the API."""

import json
from copy import deepcopy
from functools import reduce
from io import StringIO
from operator import getitem
from pathlib import Path

import pytest
from django.core.management import call_command

from openclose_site.tests.api.narrowing import narrowings

PROMISED = json.loads((Path(__file__).parents[3] / "docs/openapi.json").read_text())
GONE = object()


@pytest.fixture(scope="module")
def served():
    printed = StringIO()
    call_command("openapi", stdout=printed, skip_checks=True)
    return json.loads(printed.getvalue())


def edited(place, value):
    schema = deepcopy(PROMISED)
    steps = place.split()
    steps = ["paths", *steps] if "/" in place else ["components", "schemas", *steps]
    *path, last = [int(step) if step.isdecimal() and len(step) < 3 else step for step in steps]
    holder = reduce(getitem, path, schema)
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    return schema


def test_nothing_promised_is_removed_or_narrowed(served):
    assert narrowings(PROMISED, served) == []


def test_everything_served_is_promised(served):
    assert narrowings(served, PROMISED) == [], "Run `make promises`."


@pytest.mark.parametrize(
    ("place", "value", "finding"),
    [
        ("/api/v1/me", GONE, "GET /api/v1/me is gone"),
        ("/api/v1/me get operationId", "me", "GET /api/v1/me has a new id"),
        ("/api/v1/me get security 1", GONE, "has lost a way to sign in"),
        ("/api/v1/notes get parameters 0", GONE, "parameters.query:changed_since is gone"),
        ("/api/v1/notes get parameters 0 required", True, "changed_since is now required"),
        ("/api/v1/extracts post responses 201", GONE, "POST /api/v1/extracts 201 is gone"),
        ("/api/v1/reviews post requestBody required", True, "now needs a body"),
        ("NewNote properties written_date", GONE, "body.written_date is gone"),
        ("NewNote properties written_date anyOf 1", GONE, "written_date no longer takes null"),
        ("NewNote properties text maxLength", 100, "body.text has a new maxLength"),
        ("NewNote properties text minLength", 2, "body.text has a new minLength"),
        ("NewNote properties text pattern", "a", "body.text has a new pattern"),
        ("NewNote properties text enum", ["a"], "body.text has lost free text"),
        ("NewNote required", ["text", "author"], "body.author is now required"),
        ("NewProgramme properties status default", "draft", "body.status has a new default"),
        ("SetLink properties op const", "link", "no longer takes object set_link"),
        ("Unit enum", ["days", "working_days"], "body.changes[].unit has lost calendar_days"),
        ("Reading properties rationale", GONE, "200.items[].rationale is gone"),
        ("Caller properties username type", "integer", "200.username may now be integer"),
        ("Caller required", ["username", "roles"], "200.administrator may now be absent"),
    ],
)
def test_a_narrowing_is_found(place, value, finding):
    assert any(each.endswith(finding) for each in narrowings(PROMISED, edited(place, value)))


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("/api/v1/new", {"get": {}}),
        ("NewNote properties author", {"type": "string"}),
        ("NewNote properties text maxLength", GONE),
        ("NewNote required", []),
        ("Caller properties email", {"type": "string"}),
    ],
)
def test_an_addition_is_no_narrowing(place, value):
    assert narrowings(PROMISED, edited(place, value)) == []
