"""Taking a task out of a stoppage, because its work goes on elsewhere."""

from django.db import transaction

from programmes.access import Action, Actor, require
from programmes.actions.programmes import lock
from programmes.models import Person
from programmes.refusals import Refused
from programmes.scheduling.amendments import SetOffSite
from reviews.actions.changes import build_changes, follow_through, try_changes
from reviews.models import Change
from reviews.queries.snapshots import snapshot_of
from reviews.queries.stoppages import held_tasks, is_open_stoppage
from reviews.rules import Fact, Kind


@transaction.atomic
def mark_off_site(*, block: Change, task: str, person: Person, actor: Actor = None) -> None:
    """The one amendment that is not only the manager's: the writer of the block may make it too."""
    programme = lock(block.programme)
    block = Change.objects.get(pk=block.pk)
    require(actor, Action.MARK_OFF_SITE, programme, whose=block.author)
    snapshot = snapshot_of(programme)
    if not is_open_stoppage(block, snapshot):
        raise Refused(
            "That block is over. The programme manager can still mark a task as off site."
        )
    if task not in {each.key for each in held_tasks(snapshot)}:
        raise Refused("The block does not hold that task.")
    fact = Fact(Kind.PLAN_AMENDED, snapshot.on, amendment=SetOffSite(task, True))
    facts = try_changes(snapshot, [fact]).facts
    Change.objects.bulk_create(
        build_changes(snapshot, facts, author=person, source=block.source, note=block.note)
    )
    follow_through(programme)
