import json

import pytest

from openclose_site.tests.promises.names import RELEASES, broken, routes

RECORDS = {path.name: json.loads(path.read_text()) for path in RELEASES.glob("*.names.json")}
FACT, VOID = "reviews.rules.facts:Fact", "reviews.actions.changes:void_change"


def test_every_released_database_has_its_names_on_record():
    versions = [path.name.removesuffix(".sql.gz") for path in RELEASES.glob("*.sql.gz")]
    assert sorted(RECORDS) == sorted(f"{version}.names.json" for version in versions)
    assert "0.1.0" in versions  # With none, every test of a release would have no cases.


@pytest.mark.parametrize("release", sorted(RECORDS))
def test_every_released_name_keeps_its_path_and_its_parameters(release):
    assert list(broken(RECORDS[release]["names"])) == []


@pytest.mark.parametrize("release", sorted(RECORDS))
def test_every_released_route_keeps_its_name_and_its_address(release):
    assert set(RECORDS[release]["routes"]) - set(routes()) == set()


@pytest.mark.parametrize(
    ("name", "was", "fault"),
    [
        ("reviews.diary:write", {}, "is gone"),
        (f"{FACT}.shred", {}, "is gone"),
        (VOID, {"parameters": ["*change", "*person", "*reason", "*why="]}, "no longer takes why"),
        (VOID, {"parameters": ["*change", "*person"]}, "now requires reason"),
        (VOID, {"parameters": ["*change", "*person", "*reason="]}, "now requires reason"),
        (VOID, {"parameters": ["change", "*person", "*reason"]}, "takes change in another place"),
        (FACT, {"parameters": ["kind", "on", "days="]}, "takes days in another place"),
        (FACT, {"fields": ["kind", "mood"]}, "has lost its field mood"),
        ("reviews.rules:Kind.SLIP", {"value": "slide"}, "has another value"),
        ("reviews.models:Change", {"table": "changes"}, "has another table"),
    ],
)
def test_a_broken_promise_is_caught(name, was, fault):
    assert list(broken({name: was})) == [f"{name} {fault}"]
