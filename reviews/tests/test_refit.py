from django.conf import settings
from django.core.management import call_command

from programmes.models import Playbook
from programmes.tests.factories import MONDAY, ProgrammeFactory, network_plan
from reviews import wording
from reviews.actions.changes import record_changes
from reviews.queries.summaries import summary_of
from reviews.rules import Fact, Kind


def test_the_shipped_refit_imports_as_a_refit(db):
    call_command("import_plan", str(settings.FIXTURES_DIR / "playbooks/refit.csv"), end="REOPEN")

    assert Playbook.objects.get().kind == "refit"


def test_a_refit_is_said_to_reopen(db, clock):
    refit = ProgrammeFactory(kind="refit", plan=network_plan())

    record_changes(programme=refit, facts=[Fact(Kind.COMPLETE, MONDAY)], author=None, source="web")

    assert wording.completion(summary_of(refit)) == "Reopened on 1 Mar, 56 days early"
