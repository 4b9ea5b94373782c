"""Nothing is given to someone who has left."""

from datetime import UTC, date, datetime

import pytest
from django.urls import reverse

from programmes import roles
from programmes.actions.people import import_people
from programmes.actions.programmes import set_status
from programmes.formats.imported import ImportedPlan, Progress
from programmes.formats.people import ListedPerson
from programmes.formats.text import FormatError
from programmes.models import Person, Programme
from programmes.refusals import Refused
from programmes.scheduling.amendments import AddTask, DropTask, ReplaceTask, SetOwner
from programmes.scheduling.plan import Task
from programmes.tests.factories import (
    PersonFactory,
    ProgrammeFactory,
    UserFactory,
    allowance_plan,
)
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import confirm_proposal, void_change
from reviews.actions.extracts import load_extract
from reviews.actions.handover import duties_of, hand_over
from reviews.actions.notes import post_facts
from reviews.actions.questions import correct_change
from reviews.actions.weekly import review_programme
from reviews.extracts import ExtractError, parse_extract
from reviews.importing.programmes import import_programme, update_programme
from reviews.models import Change, Source
from reviews.queries.snapshots import snapshot_of
from reviews.replay import differences
from reviews.rules import Fact, Kind
from reviews.tests.extract_text import ROWS, extract_text
from reviews.tests.recording import record

pytestmark = pytest.mark.usefixtures("db", "clock")

HAS_LEFT = "{} has left. Choose someone who is still here."
TODAY = date(2027, 3, 1)


@pytest.fixture
def ada():
    return PersonFactory(name="Ada Hughes", user=UserFactory(role=roles.ADMINISTRATOR))


@pytest.fixture
def ingrid():
    """She owns UTIL in the factory's plan."""
    return PersonFactory(name="Ingrid Solberg")


@pytest.fixture
def gone():
    return PersonFactory(name="Lee Gone", email="lee@example.com", is_active=False)


@pytest.fixture
def programme(ingrid):
    return ProgrammeFactory(reference="P1", manager=PersonFactory(name="Mina Patel"))


@pytest.fixture
def leave(ada):
    def to_bo(leaver):
        hand_over(leaver=leaver, successor=PersonFactory(name="Bo Lindqvist"), author=ada)

    return to_bo


def holders(programme, task="UTIL"):
    """The manager, and the task's owner."""
    programme.refresh_from_db()
    return programme.manager.name, snapshot_of(programme).current_plan.task(task).owner


def refusal(action, *arguments, **more):
    with pytest.raises((Refused, FormatError, ExtractError)) as caught:
        action(*arguments, **more)
    return str(caught.value)


def post(programme, fact):
    return post_facts(programme=programme, facts=[fact], text="x", author=None, source=Source.SLACK)


def edits_for(gone):
    return [
        SetOwner("UTIL", "lee gone"),
        SetOwner("UTIL", "lee@example.com"),
        SetOwner("UTIL", "Lee", gone.pk),
        AddTask(Task("ROOF", "Roof", owner="Lee Gone")),
        ReplaceTask(Task("UTIL", "Utility connection", owner="Lee Gone", owner_id=gone.pk)),
    ]


class TestNamingThem:
    def test_as_an_owner(self, programme, gone):
        said = {
            refusal(record, programme, "plan_amended", amendment=edit) for edit in edits_for(gone)
        }
        assert (said, Change.objects.count()) == ({HAS_LEFT.format(gone)}, 0)

    def test_in_a_form(self, programme, gone):
        fact = Fact(Kind.PLAN_AMENDED, TODAY, amendment=SetOwner("UTIL", gone.name))
        assert refusal(post, programme, fact) == HAS_LEFT.format(gone)

    def test_as_the_manager(self, programme, gone):
        assert refusal(record, programme, "manager", name=gone.name) == HAS_LEFT.format(gone)

    def test_in_a_proposal_which_can_be_confirmed_for_someone_else(self, programme, ada, ingrid):
        change = post(programme, Fact(Kind.MANAGER, TODAY, name=ingrid.name)).changes.get()
        Person.objects.filter(pk=ingrid.pk).update(is_active=False)

        assert refusal(confirm_proposal, change=change, person=ada) == HAS_LEFT.format(ingrid)
        confirm_proposal(change=change, person=ada, manager=ada)
        assert holders(programme)[0] == "Ada Hughes"

    def test_in_a_correction(self, programme, ada, gone):
        change = post(programme, Fact(Kind.SLIP, TODAY, "UTIL", 1)).changes.get()
        fact = Fact(Kind.MANAGER, TODAY, name=gone.name)
        said = refusal(correct_change, change=change, person=ada, fact=fact)
        assert (said, Change.objects.get().status) == (HAS_LEFT.format(gone), "accepted")

    def test_in_a_new_baseline(self, programme, ada, gone):
        said = {
            refusal(rebaseline, programme=programme, author=ada, reason="Why", edits=[edit])
            for edit in edits_for(gone)
        }
        assert said == {HAS_LEFT.format(gone)}

    def test_in_a_new_programme(self, gone, ingrid):
        assert refusal(ProgrammeFactory, manager=gone) == HAS_LEFT.format(gone)
        assert refusal(ProgrammeFactory, members=[gone]) == HAS_LEFT.format(gone)
        Person.objects.filter(pk=ingrid.pk).update(is_active=False)
        assert refusal(ProgrammeFactory) == HAS_LEFT.format(ingrid)

    def test_a_namesake_who_is_still_here_is_meant(self, programme, gone):
        namesake = PersonFactory(name=gone.name)
        assert record(programme, "manager", name=gone.name).person == namesake

    def test_a_finished_task_may_be_put_down_to_them(self, programme, gone, ada):
        record(programme, "done", "UTIL")
        record(programme, "plan_amended", amendment=SetOwner("UTIL", gone.name))
        rebaseline(programme=programme, author=ada, reason="Why")
        assert holders(programme) == ("Mina Patel", "Lee Gone")

    def test_as_a_deputy_in_a_list_of_people(self, gone, ingrid):
        result = import_people(listed=[ListedPerson("Row 2", ingrid.name, "", gone.name)])
        assert result.warnings == ["Row 2: Lee Gone has left, so is not made a deputy."]
        assert Person.objects.get(pk=ingrid.pk).deputy is None

    @pytest.mark.parametrize("field", ["deputy", "members"])
    def test_in_the_admin(self, client, ada, gone, ingrid, programme, field):
        client.force_login(ada.user)
        row = ingrid if field == "deputy" else programme
        url = reverse(f"admin:programmes_{row._meta.model_name}_change", args=[row.pk])
        form = client.post(url, {field: gone.pk}).context["adminform"].form
        assert form.errors[field] == [HAS_LEFT.format(gone)]


class TestVoiding:
    def test_a_hand_over_is_not_undone(self, ingrid, leave, ada):
        programme = ProgrammeFactory(reference="P1", manager=ingrid)
        leave(ingrid)

        said = [
            refusal(void_change, change=change, person=ada, reason="Wrong")
            for change in programme.changes.all()
        ]

        assert said == [
            "That would give Utility connection back to Ingrid Solberg, who has left. "
            "Record a new owner instead.",
            "That would give P1 back to Ingrid Solberg, who has left. "
            "Record a new manager instead.",
        ]
        assert holders(programme) == ("Bo Lindqvist", "Bo Lindqvist")

    def test_it_can_be_once_someone_else_has_the_task(self, programme, ingrid, leave, ada):
        leave(ingrid)
        handed = programme.changes.get()
        record(programme, "plan_amended", amendment=SetOwner("UTIL", ada.name))
        assert void_change(change=handed, person=ada, reason="Wrong").status == "voided"

    @pytest.mark.parametrize(
        "ending",
        [{"kind": "done", "task": "UTIL"}, {"kind": "plan_amended", "amendment": DropTask("UTIL")}],
    )
    def test_a_task_that_comes_back_is_the_managers(self, programme, ingrid, leave, ada, ending):
        change = record(programme, **ending)
        leave(ingrid)

        void_change(change=change, person=ada, reason="Wrong")

        passed = programme.changes.get(status="accepted")
        assert holders(programme) == ("Mina Patel", "Mina Patel")
        assert (passed.author, passed.caveat) == (ada, "Ingrid Solberg has left.")

    @pytest.mark.parametrize(
        ("meant", "owner"),
        [
            (Fact(Kind.SLIP, TODAY, "UTIL", 5), "Mina Patel"),
            (Fact(Kind.DONE, TODAY, "UTIL"), "Ingrid Solberg"),
        ],
    )
    def test_a_corrected_finish(self, programme, ingrid, leave, ada, meant, owner):
        change = post(programme, Fact(Kind.DONE, TODAY, "UTIL")).changes.get()
        leave(ingrid)
        correct_change(change=change, person=ada, fact=meant)
        assert holders(programme) == ("Mina Patel", owner)

    def test_a_completion(self, ingrid, leave, ada):
        programme = ProgrammeFactory(manager=ingrid)
        change = record(programme, "complete")
        review_programme(programme=programme)
        leave(ingrid)

        void_change(change=change, person=ada, reason="Wrong")

        assert (holders(programme), programme.status) == (("Ada Hughes", "Ada Hughes"), "live")
        assert list(differences(programme)) == []


class TestReviving:
    def test_open_tasks_go_to_the_manager(self, client, programme, ingrid, leave, ada):
        set_status(programme=programme, status="cancelled", author=ada)
        leave(ingrid)
        client.force_login(ada.user)

        page = client.post(reverse("set-status", args=["P1", "live"]), follow=True)

        assert holders(programme) == ("Mina Patel", "Mina Patel")
        assert [str(each) for each in page.context["messages"]] == [
            f"{programme} is live. Ingrid Solberg has left. "
            "Recorded “Give Utility connection to Mina Patel”."
        ]

    def test_the_programme_goes_to_whoever_revives_it(self, ingrid, leave, ada):
        programme = ProgrammeFactory(manager=ingrid, status="cancelled")
        leave(ingrid)

        revived = set_status(programme=programme, status="live", author=ada)

        assert (revived.manager, holders(programme)) == (ada, ("Ada Hughes", "Ada Hughes"))
        assert not duties_of(ingrid)

    def test_with_nobody_to_take_it_it_stays_cancelled(self, ingrid, leave):
        programme = ProgrammeFactory(reference="P1", manager=ingrid, status="cancelled")
        leave(ingrid)

        assert refusal(set_status, programme=programme, status="live", author=None) == (
            "Ingrid Solberg managed P1 and has left. Ask an administrator to do this."
        )
        assert Programme.objects.get().status == "cancelled"


class TestFiles:
    def start(self, ada, *progress):
        imported = ImportedPlan(allowance_plan(), "Hull", progress, places={"UTIL": "Row 3"})
        programme = Programme(reference="P2", kind="opening", store="Hull", manager=ada)
        return import_programme(imported=imported, programme=programme, author=ada).saved

    def test_a_new_plan_may_name_them_only_for_finished_work(self, ingrid, leave, ada):
        leave(ingrid)
        assert refusal(self.start, ada).endswith(f"Row 3: {HAS_LEFT.format(ingrid)}")
        programme = self.start(ada, Progress("UTIL", done=True))
        assert holders(programme) == ("Ada Hughes", "Ingrid Solberg")

    def test_a_newer_copy_does_not_undo_a_hand_over(self, programme, ingrid, leave, ada):
        leave(ingrid)
        imported = ImportedPlan(allowance_plan(), "Hull")

        result = update_programme(imported=imported, programme=programme, author=ada)

        assert holders(programme) == ("Mina Patel", "Bo Lindqvist")
        assert [note.text for note in result.notes] == [
            "Ingrid Solberg has left, so the owner on file is kept: Utility connection (UTIL)."
        ]


class TestExtracts:
    def load(self, *entries, **more):
        extract = parse_extract(extract_text(*entries, **more).encode(), "w.txt")
        return load_extract(extract=extract, file_name="w.txt").reading

    def test_history_is_kept_as_written_and_asks_who_takes_over(self, clock, ada):
        clock.move_to(datetime(2027, 4, 1, 9, tzinfo=UTC))
        ben = PersonFactory(name="Ben Okoro", is_active=False)
        PersonFactory(name="Mia Laurent", is_active=False)

        reading = self.load("TAG: SLIP UTIL 3d")

        assert holders(reading.programme) == ("Mia Laurent", "Ben Okoro")
        assert [each["text"] for each in reading.caveats] == [
            f"Open question: {name} has left, but has work here. Who takes over? "
            "An administrator can hand it over."
            for name in ("Ben Okoro", "Mia Laurent")
        ]
        hand_over(leaver=ben, successor=ada, author=ada)
        assert holders(reading.programme)[1] == "Ada Hughes"

    def test_this_weeks_gives_their_tasks_to_the_manager_until_one_names_another(self):
        PersonFactory(name="Ben Okoro", is_active=False)
        rows = [[cell.replace("Ben Okoro", "Cy Dee") for cell in row] for row in ROWS]

        readings = [self.load("TAG: SLIP UTIL 3d"), self.load(week=2), self.load(week=3, rows=rows)]

        assert [each.owner.name for each in readings] == ["Mia Laurent", "Mia Laurent", "Cy Dee"]
        assert list(differences(readings[0].programme)) == []

    def test_this_weeks_cannot_make_them_the_manager(self, gone):
        refused = f"w.txt, line 1: {HAS_LEFT.format(gone)}"
        assert refusal(self.load, manager=gone.name) == refused
        self.load()
        assert refusal(self.load, week=2, manager=gone.name) == refused
