"""Each action asks for the right itself, whoever calls it."""

from datetime import date

import pytest

from programmes import roles
from programmes.access import Action, can
from programmes.actions.playbooks import save_playbook
from programmes.actions.programmes import put_on_schedule, set_status, start_programme, use_calendar
from programmes.models import Playbook, Programme
from programmes.refusals import NotPermitted
from programmes.tests.factories import (
    CalendarFactory,
    PersonFactory,
    ProgrammeFactory,
    UserFactory,
    network_plan,
)
from reviews.actions.baselines import follow_calendar, rebaseline
from reviews.actions.changes import record_changes
from reviews.actions.notes import post_note
from reviews.actions.weekly import review_programme, run_review
from reviews.models import Source
from reviews.rules import Fact, Kind

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]

SLIP = Fact(Kind.SLIP, date(2027, 3, 1), "UTIL", 1)
ON_A_PROGRAMME = {"CHANGE", "REPORT", "DECIDE", "REBASELINE", "CORRECT", "ANSWER", "MARK_OFF_SITE"}
MANAGING = {"START", "MANAGE"}


def staff(role):
    return PersonFactory(user=UserFactory(role=role))


def rights(actor, programme):
    return {action.name for action in Action if can(actor, action, programme)}


@pytest.mark.parametrize(
    ("role", "manages", "expected"),
    [
        (roles.VIEWER, False, set()),
        (roles.VIEWER, True, set()),
        (roles.PLAYBOOK_EDITOR, False, {"ADD_PLAYBOOK", "EDIT_PLAYBOOK", "DECIDE_ALIAS"}),
        (roles.PROGRAMME_MANAGER, False, MANAGING),
        (roles.PROGRAMME_MANAGER, True, MANAGING | ON_A_PROGRAMME),
        (roles.ADMINISTRATOR, False, set(Action.__members__)),
    ],
)
def test_what_a_login_may_do(role, manages, expected):
    person = staff(role)
    programme = ProgrammeFactory(manager=person if manages else PersonFactory())
    assert rights(person.user, programme) == expected


def test_what_a_person_with_no_login_may_do():
    member, outsider = PersonFactory.create_batch(2)
    closure = ProgrammeFactory(confidential=True, members=[member])

    assert rights(closure.manager, closure) == ON_A_PROGRAMME
    assert rights(member, closure) == rights(outsider, ProgrammeFactory()) == {"REPORT"}
    assert rights(outsider, closure) == set()
    closure.manager.is_active = False
    assert rights(closure.manager, closure) == set()


def test_an_author_may_correct_only_their_own():
    author, other, programme = staff(roles.VIEWER), PersonFactory(), ProgrammeFactory()
    for actor in (author, author.user):
        assert can(actor, Action.CORRECT, programme, whose=author)
        assert not can(actor, Action.CORRECT, programme, whose=other)


@pytest.mark.parametrize(
    ("action", "arguments"),
    [
        (set_status, {"status": "on_hold", "author": None}),
        (put_on_schedule, {}),
        (use_calendar, {"calendar": None}),
        (rebaseline, {"author": None, "reason": "Agreed"}),
        (review_programme, {}),
        (record_changes, {"facts": [SLIP], "author": None, "source": Source.WEB}),
        (post_note, {"text": "Late", "author": None, "source": Source.WEB}),
    ],
)
def test_an_action_refuses_the_manager_of_another_programme(action, arguments):
    programme = ProgrammeFactory(manager=staff(roles.PROGRAMME_MANAGER))

    with pytest.raises(NotPermitted):
        action(programme=programme, actor=staff(roles.PROGRAMME_MANAGER).user, **arguments)
    action(programme=programme, actor=programme.manager.user, **arguments)


def test_a_manager_is_refused_what_needs_another_role():
    actor, plan = staff(roles.PROGRAMME_MANAGER).user, network_plan()
    theirs = Programme(reference="X", kind="opening", store="York", manager=PersonFactory())

    with pytest.raises(NotPermitted, match="for someone else"):
        start_programme(programme=theirs, plan=plan, author=None, actor=actor)
    with pytest.raises(NotPermitted, match="playbook editor"):
        save_playbook(playbook=Playbook(name="New"), plan=plan, author=None, actor=actor)
    with pytest.raises(NotPermitted, match="administrator"):
        follow_calendar(calendar=CalendarFactory(), author=None, actor=actor)


def test_a_managers_review_reads_only_their_own():
    own, _ = ProgrammeFactory(manager=staff(roles.PROGRAMME_MANAGER)), ProgrammeFactory()
    assert [each.programme for each in run_review(actor=own.manager.user).readings] == [own]
