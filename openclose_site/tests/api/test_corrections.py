from openclose_site.tests.api.calling import picked, slip
from programmes.tests.factories import PlaybookFactory, ProgrammeFactory
from reviews.queries.snapshots import snapshot_of


def test_a_void_with_what_was_meant_raises_no_all_clear(manager):
    playbook = PlaybookFactory(same_day_notice=True)
    programme = ProgrammeFactory(reference="P1", manager=manager.person, playbook=playbook)
    (change,) = manager.post("programmes/P1/changes", slip(days=5)).json()["changes"]

    body = {"reason": "A typo", "instead": {"kind": "slip", "task": "UTIL", "days": 6}}
    voided = manager.post(f"changes/{change['id']}/void", body).json()

    assert picked(voided, "status", "void_reason") == ("voided", "A typo")
    assert manager.items("escalations", "kind") == ["slip"]
    assert snapshot_of(programme).outcome.impact_days == 4
