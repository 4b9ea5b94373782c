import pytest

from programmes import roles
from programmes.models import Person
from programmes.refusals import Refused
from programmes.scheduling.amendments import SetOwner
from programmes.tests.factories import PersonFactory, ProgrammeFactory, UserFactory
from reviews.actions.changes import confirm_proposal
from reviews.actions.handover import duties_of, hand_over
from reviews.actions.notes import post_facts
from reviews.models import Change, Source
from reviews.queries.snapshots import snapshot_of
from reviews.rules import Fact, Kind
from reviews.tests.recording import record

pytestmark = pytest.mark.usefixtures("db", "clock")


@pytest.fixture
def administrator():
    return PersonFactory(user=UserFactory(role=roles.ADMINISTRATOR))


@pytest.fixture
def leaver():
    """She owns UTIL in the factory's plan."""
    return PersonFactory(name="Ingrid Solberg", user=UserFactory(role=roles.PROGRAMME_MANAGER))


@pytest.fixture
def heir():
    return PersonFactory(name="Bo Lindqvist")


def owners(programme):
    return [task.owner for task in snapshot_of(programme).current_plan.tasks]


def propose(programme, kind, **details):
    facts = [Fact(kind, programme.today(), **details)]
    note = post_facts(programme=programme, facts=facts, text="x", author=None, source=Source.SLACK)
    return note.changes.get()


def test_open_tasks_move_as_amendments_and_finished_ones_keep_their_owner(
    administrator, leaver, heir
):
    running, finished = ProgrammeFactory.create_batch(2)
    cancelled = ProgrammeFactory(status="cancelled")
    record(finished, "done", "UTIL")
    record(finished, "plan_amended", amendment=SetOwner("SIGN", leaver.name))

    hand_over(leaver=leaver, successor=heir, author=administrator)

    assert owners(running)[1:] == ["Bo Lindqvist", "Luis Ferreira"]
    assert owners(finished)[1:] == ["Ingrid Solberg", "Bo Lindqvist"]
    assert owners(cancelled)[1] == "Ingrid Solberg"
    assert running.changes.get().author == administrator
    assert snapshot_of(running).plan.task("UTIL").owner == "Ingrid Solberg"
    assert not duties_of(leaver)


def test_programmes_move_with_their_waiting_proposals(administrator, leaver, heir):
    programme = ProgrammeFactory(manager=leaver)
    proposal = propose(programme, Kind.COMPLETE)

    moved = hand_over(leaver=leaver, successor=heir, author=administrator)

    assert (moved.programmes, moved.proposals) == ([programme], [proposal])
    assert confirm_proposal(change=proposal, person=heir).status == "accepted"


def test_a_proposal_to_make_the_leaver_a_manager_is_rejected(administrator, leaver, heir):
    proposal = propose(ProgrammeFactory(), Kind.MANAGER, name="ingrid solberg")
    hand_over(leaver=leaver, successor=heir, author=administrator)
    assert Change.objects.get(pk=proposal.pk).status == "rejected"


def test_deputy_duties_move_but_nobody_becomes_their_own_deputy(administrator, leaver, heir):
    colleague = PersonFactory()
    Person.objects.filter(pk__in=[colleague.pk, heir.pk]).update(deputy=leaver)

    hand_over(leaver=leaver, successor=heir, author=administrator)

    assert list(Person.objects.exclude(deputy=None).values_list("pk", "deputy")) == [
        (colleague.pk, heir.pk)
    ]


@pytest.mark.parametrize("as_member", [False, True])
def test_membership_passes_only_when_asked(administrator, leaver, heir, as_member):
    programme = ProgrammeFactory(confidential=True, members=[leaver])
    hand_over(leaver=leaver, successor=heir, author=administrator, as_member=as_member)
    assert list(programme.members.all()) == ([heir] if as_member else [])


def test_someone_with_no_duties_leaves_without_a_successor(administrator, leaver):
    hand_over(leaver=leaver, successor=None, author=administrator)

    gone = Person.objects.get(pk=leaver.pk)
    assert (gone.is_active, gone.user.is_active) == (False, False)


def test_a_hand_over_that_would_strand_something_is_refused(administrator, leaver, heir):
    ProgrammeFactory()
    for who, successor, author, cause in [
        (leaver, None, administrator, "Choose who takes over"),
        (leaver, leaver, administrator, "someone other than"),
        (leaver, PersonFactory(is_active=False), administrator, "has left too"),
        (administrator, heir, administrator, "your own login"),
        (heir, leaver, leaver, "Only an administrator"),
    ]:
        with pytest.raises(Refused, match=cause):
            hand_over(leaver=who, successor=successor, author=author)
    assert not Change.objects.exists()
