from dataclasses import replace

import pytest
from django.urls import reverse

from openclose_site.desk.playbook_forms import MAX_ROWS
from openclose_site.tests.desk.browsing import errors, typed
from programmes import roles
from programmes.actions.playbooks import save_playbook
from programmes.models import Playbook
from programmes.plans import playbook_plan
from programmes.scheduling.plan import Link, LinkKind, Method, Plan, Task
from programmes.tests.factories import PersonFactory, PlaybookFactory, ProgrammeFactory
from reviews.models import AliasSuggestion


@pytest.fixture
def playbook(sign_in):
    """Its rows are r0 PERMIT, r1 FITOUT, r2 SIGN and r3 OPEN."""
    sign_in(roles.PLAYBOOK_EDITOR, name="Edie Moss")
    return PlaybookFactory(name="Opening")


def edit(client, playbook, changes):
    url = reverse("edit-playbook", args=[playbook.pk])
    return client.post(url, typed(client.get(url)) | changes)


def stored(playbook):
    return playbook_plan(Playbook.objects.get(pk=playbook.pk))


def row_errors(response):
    return {number: row.errors for number, row in response.context["form"].faulty_rows()}


def test_the_page_shows_float_and_the_critical_path(client, playbook):
    form = client.get(reverse("edit-playbook", args=[playbook.pk])).context["form"]

    assert (form.length_days, form.critical_path) == (41, ("PERMIT", "FITOUT", "OPEN"))
    assert [(row.finish_day, row.float_days) for row in form.rows] == [
        (20, 0),
        (40, 0),
        (25, 15),
        (41, 0),
    ]


@pytest.mark.parametrize(
    "plan",
    [
        Plan(
            (
                Task("7", 'Say "hi" <b>', aliases=("sparks, the", 'a "b"'), duration_days=0),
                Task("1", "Notice", duration_days=28, elapsed=True, fixed_length=True),
                Task("A, B", "No length", links=(Link("1", LinkKind.SF, -2, True), Link("7"))),
                Task("Z", "Last", duration_days=1, links=(Link("A, B"),)),
            )
        ),
        Plan((Task("A", "a", lead_days=0, float_days=0), Task("B", "b")), Method.ALLOWANCE),
        Plan((Task("A", "a"),), Method.ALLOWANCE, chain=None),
        Plan((Task("A", "a"),), Method.ALLOWANCE, chain=("A", "Fit-out")),
    ],
)
def test_saving_an_untouched_playbook_changes_nothing(client, playbook, plan):
    other = PlaybookFactory(plan=plan)

    assert edit(client, other, {}).status_code == 302
    assert (stored(other), other.revisions.first().edits) == (plan, [])


def test_rows_are_added_removed_and_reordered_and_the_history_says_so(client, playbook):
    changes = {
        "row": ["r1", "r0", "new", "blank", "r3"],
        "new-key": "TILLS",
        "new-name": "Tills",
        "new-duration": "2 wks",
        "new-links": "2SS+3d",
        "r3-links": "fitout; Tills",
        "r1-aliases": "shopfit,  the build,",
        "follow_up_days": 3,
    }

    edit(client, playbook, changes)

    plan, revision = stored(playbook), playbook.revisions.first()
    assert plan.task("TILLS").links == (Link("PERMIT", LinkKind.SS, 3),)
    assert plan.task("TILLS").duration_days == 10
    assert revision.author.name == "Edie Moss"
    assert revision.edits == [
        "Follow up days: from “5” to “3”",
        "TILLS: added",
        "FITOUT: aliases from nothing to “shopfit, the build”",
        "OPEN: predecessors from “FITOUT, SIGN” to “FITOUT, TILLS”",
        "SIGN: removed",
        "Tasks reordered",
    ]


def test_links_and_the_end_follow_a_changed_id(client, playbook):
    edit(client, playbook, {"r0-key": "CONSENT", "r3-key": "DAYONE"})

    plan = stored(playbook)
    assert (plan.task("SIGN").links, plan.end_key) == ((Link("CONSENT"),), "DAYONE")


def test_a_changed_id_survives_a_check_before_the_save(client, playbook):
    checked = edit(client, playbook, {"r3-key": "DAYONE", "preview": ""})
    assert stored(playbook).end_key == "OPEN"

    client.post(reverse("edit-playbook", args=[playbook.pk]), typed(checked))

    assert stored(playbook).end_key == "DAYONE"


@pytest.mark.parametrize(
    ("changes", "faults"),
    [
        ({"r1-duration": "soon", "r2-links": "ROOF"}, {2: "duration", 3: "links"}),
        ({"r2-key": "fitout"}, {2: "key", 3: "key"}),
        ({"r2-key": ""}, {3: "key", 4: "links"}),
        ({"r0-links": "OPEN"}, {1: "links"}),
        ({"r1-links": "PERMIT+50%"}, {2: "links"}),
        ({"r1-name": "x" * 501}, {2: "name"}),
        ({"r1-aliases": "a\0b"}, {2: "aliases"}),
        ({"row": ["r0", "r1", "r3"]}, {3: "links"}),
    ],
)
def test_an_error_is_on_its_row_and_nothing_typed_is_lost(client, playbook, changes, faults):
    before = stored(playbook)

    response = edit(client, playbook, changes | {"description": "Kept"})

    assert {number: " ".join(found) for number, found in row_errors(response).items()} == faults
    kept = typed(response)
    for name, value in (changes | {"description": "Kept"}).items():
        assert kept[name] == (value if name == "row" else [value])
    assert stored(playbook) == before


def test_a_playbook_cannot_be_emptied(client, playbook):
    assert "The plan has no tasks." in edit(client, playbook, {"row": [], "end_key": ""}).text


def test_an_allowance_playbook_is_written_from_nothing(client, playbook):
    url = reverse("new-playbook")
    row = {"r0-key": "LEASE", "r0-name": "Lease", "r0-lead_days": 60, "r0-float_days": 0}
    head = {"name": "Kiosk", "method": "allowance", "chain_text": "lease -> BUILD"}

    client.post(url, typed(client.get(url)) | head | row)

    assert stored(Playbook.objects.get(name="Kiosk")) == Plan(
        (Task("LEASE", "Lease", lead_days=60, float_days=0),),
        Method.ALLOWANCE,
        chain=("LEASE", "BUILD"),
    )


def test_a_duplicate_needs_a_name_of_its_own(client, playbook):
    url = reverse("duplicate-playbook", args=[playbook.pk])
    data = typed(client.get(url))

    assert "already a playbook" in str(errors(client.post(url, data | {"name": "OPENING"})))
    client.post(url, data)

    assert stored(Playbook.objects.get(name="Opening (copy)")) == stored(playbook)


def test_editing_at_once_warns_keeps_the_typing_and_overwrites_only_when_told(client, playbook):
    url = reverse("edit-playbook", args=[playbook.pk])
    mine = typed(client.get(url)) | {"r2-duration": "9d"}
    theirs = replace(stored(playbook), end_key="")
    save_playbook(playbook=playbook, plan=theirs, author=PersonFactory(name="Rui Costa"))

    warned = client.post(url, mine)

    assert [each.author.name for each in warned.context["meanwhile"]] == ["Rui Costa"]
    assert (typed(warned)["r2-duration"], stored(playbook)) == (["9d"], theirs)
    assert client.post(url, typed(warned)).context["meanwhile"]

    save_playbook(playbook=playbook, plan=theirs, author=None)
    assert len(client.post(url, typed(warned) | {"overwrite": 2}).context["meanwhile"]) == 2
    client.post(url, typed(warned) | {"overwrite": 3})
    assert stored(playbook).task("SIGN").duration_days == 9


@pytest.mark.slow
def test_the_most_rows_that_the_editor_takes_can_be_saved(client, playbook):
    columns = ("was", "name", "role", "duration", "links", "lead_days", "float_days", "aliases")
    data = {"row": [f"r{n}" for n in range(MAX_ROWS)], "end_key": ""}
    for row in data["row"]:
        data |= {f"{row}-{column}": "" for column in columns}
        data |= {f"{row}-key": row, f"{row}-name": "Task", f"{row}-fixed_length": "on"}

    edit(client, playbook, data)

    assert playbook.tasks.count() == MAX_ROWS


def test_a_viewer_reads_a_playbook_but_cannot_save_it(client, playbook, sign_in):
    sign_in(roles.VIEWER)
    assert edit(client, playbook, {}).status_code == 403


@pytest.mark.parametrize(("button", "aliases"), [("accept", ("fascia",)), ("dismiss", ())])
def test_a_suggested_alias_is_settled_with_one_click(client, playbook, button, aliases):
    suggestion = AliasSuggestion.objects.create(playbook=playbook, task="SIGN", words="fascia")
    url = reverse("admin:reviews_aliassuggestion_decide", args=[suggestion.pk])
    assert url in client.get(reverse("admin:reviews_aliassuggestion_changelist")).text

    client.post(url, {button: ""})

    assert stored(playbook).task("SIGN").aliases == aliases
    assert AliasSuggestion.objects.get().status == f"{button}ed"


def test_only_an_unused_playbook_can_be_deleted(client, playbook):
    used = PlaybookFactory()
    ProgrammeFactory(playbook=used, store="Doomed Road", confidential=True)

    client.post(reverse("admin:programmes_playbook_delete", args=[playbook.pk]), {"post": "yes"})
    refused = client.post(
        reverse("admin:programmes_playbook_delete", args=[used.pk]), {"post": "yes"}
    )

    assert list(Playbook.objects.all()) == [used]
    assert ("Cannot delete" in refused.text, "Doomed" in refused.text) == (True, False)


def test_a_task_is_marked_off_site_and_stays_so(client, playbook):
    edit(client, playbook, {"r0-off_site": "on"})
    assert playbook.revisions.first().edits == ["PERMIT: off site from no to yes"]

    edit(client, playbook, {})
    assert [task.key for task in stored(playbook).tasks if task.off_site] == ["PERMIT"]


def test_limits_are_saved_recorded_and_follow_a_changed_id(client, playbook):
    edit(client, playbook, {"r1-shortest": "3 wks", "r3-soft_links": "signage install"})

    assert playbook.revisions.first().edits == [
        "FITOUT: shortest from nothing to “15d”",
        "OPEN: soft links from nothing to “SIGN”",
    ]
    edit(client, playbook, {"r2-key": "FASCIA"})
    assert stored(playbook).task("OPEN").soft_links == ("FASCIA",)


@pytest.mark.parametrize(
    ("cells", "error"),
    [
        ({"shortest": "21d"}, "Its shortest cannot be more than its duration, 20d."),
        ({"shortest": "5ed"}, "Give its shortest in the same days as its duration, 20d."),
        ({"shortest": "5", "duration": ""}, "Give it a duration, or clear its shortest."),
        (
            {"shortest": "5", "fixed_length": "on"},
            "A fixed-length task cannot be shortened, so clear its shortest.",
        ),
        ({"soft_links": "SIGN"}, "Soft links: SIGN is not one of its predecessors."),
    ],
)
def test_a_limit_that_cannot_hold_is_refused_on_its_row(client, playbook, cells, error):
    response = edit(client, playbook, {f"r1-{column}": text for column, text in cells.items()})

    assert list(row_errors(response)[2].values()) == [error]
    assert response.context["shows_details"]
