from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from openclose_site.tests.api.calling import ROOT, Caller, picked, refusal, slip
from programmes import roles
from programmes.models import Person, Programme
from programmes.tests.factories import (
    CalendarFactory,
    PlaybookFactory,
    ProgrammeFactory,
    network_plan,
)
from reviews.models import Change, Escalation, Reading
from reviews.tests.extract_text import extract_text
from reviews.tests.recording import record, write

ANSWER = ("verdict", "binding_task", "owner", "date_impact_days", "escalate_now")


def extract(*entries, **details):
    return SimpleUploadedFile("week.txt", extract_text(*entries, **details).encode())


def new_programme(**more):
    playbook = PlaybookFactory(same_day_notice=False)
    return {"playbook_id": playbook.pk, "store": "Hull", "start_date": "2027-03-01"} | more


def test_a_programme_is_started_slips_and_is_reviewed(manager):
    started = manager.post("programmes", new_programme(owners={"Design": "Tom Vasquez"}))
    assert (started.status_code, *picked(started.json(), "reference", "manager", "status")) == (
        (201, "PRG-0001", "Mia Laurent", "live")
    )
    assert started.json()["baseline"]["target_date"] == "2027-04-26"

    recorded = manager.post("programmes/PRG-0001/changes", slip("PERMIT", 5)).json()
    (reading,) = manager.post("reviews").json()["readings"]

    expected = ("CRITICAL_PATH_SLIP", "PERMIT", "Tom Vasquez", 7, "YES")
    assert picked(recorded["now"], *ANSWER) == picked(reading, *ANSWER) == expected
    assert manager.get("programmes/prg-0001").json()["latest_reading"] == reading
    assert manager.get(f"readings/{reading['id']}").json() == reading
    (escalation,) = manager.get("escalations", answered=False).json()["items"]
    assert picked(escalation, "kind", "task", "person") == ("slip", "PERMIT", "Tom Vasquez")
    assert manager.get(f"escalations/{escalation['id']}").json() == escalation
    assert manager.items("changes", "reading_id") == [reading["id"]]


def test_a_start_honours_every_choice(administrator):
    calendar = CalendarFactory(name="England", country="GB")
    choices = {"region": "East", "time_zone": "Europe/Paris", "review_weekday": 3}
    choices |= {"confidential": True, "status": "draft", "manager": "Ana", "members": ["Ben"]}

    body = new_programme(calendar="england", left_out=["SIGN"], reference="H-1", **choices)
    started = administrator.post("programmes", body).json()

    assert {name: started[name] for name in choices} == choices
    assert Programme.objects.get().calendar == calendar
    assert administrator.items("programmes/H-1/tasks", "key") == ["PERMIT", "FITOUT", "OPEN"]


@pytest.mark.parametrize(
    ("wrong", "status", "cause"),
    [
        ({"playbook_id": 999}, 422, "There is no playbook 999."),
        ({"owners": {"Chef": "Ana"}}, 422, "The playbook has no role Chef."),
        ({"calendar": "Mars"}, 422, "There is no calendar called Mars. On file: none."),
        ({"time_zone": "Mars"}, 422, "Time zone: Mars is not a time zone such as Europe/London."),
        ({"start_date": None}, 422, "Give a target date."),
        ({"reference": "a/b"}, 422, "Reference: Use letters, digits, dots and dashes."),
        ({"manager": "Ana"}, 403, "Only an administrator can start a programme for someone else."),
    ],
)
def test_a_refused_start_names_its_cause_and_adds_nobody(manager, wrong, status, cause):
    response = manager.post("programmes", new_programme(members=["Ben"]) | wrong)

    assert refusal(response) == (status, cause)
    assert (Programme.objects.count(), Person.objects.count()) == (0, 1)


def test_a_taken_reference_gets_the_same_words_whether_or_not_it_is_hidden(manager, programme):
    ProgrammeFactory(reference="P2", confidential=True)

    seen, hidden = (manager.post("programmes", new_programme(reference=r)) for r in ("p1", "p2"))

    assert (seen.status_code, seen.json()) == (409, hidden.json())


def test_tasks_stand_as_amended(manager, programme):
    owner = {"op": "set_owner", "task": "UTIL", "owner": "Ana Reyes"}
    body = {"changes": [*slip()["changes"], {"kind": "plan_amended", "amendment": owner}]}
    manager.post("programmes/P1/changes", body)

    (task,) = manager.get("programmes/P1/tasks", late=True, owner="ana reyes").json()["items"]

    fields = ("key", "baseline_float_days", "spent_days", "float_days", "finish_date")
    assert picked(task, *fields) == ("UTIL", 2, 3, -1, "2027-06-18")


@pytest.mark.parametrize(
    ("amendment", "description"),
    [
        ({"op": "set_duration", "task": "SIGN", "days": 4}, "Make SIGN take 4 days"),
        (
            {"op": "set_link", "task": "SIGN", "link": {"predecessor": "FITOUT", "kind": "SS"}},
            "Make SIGN start once FITOUT starts",
        ),
        (
            {"op": "cut_link", "task": "SIGN", "predecessor": "PERMIT"},
            "Stop SIGN waiting for PERMIT",
        ),
        (
            {"op": "set_date", "task": "SIGN", "field": "deadline_date", "value": "2027-05-01"},
            "Set SIGN's hard deadline to 2027-05-01",
        ),
        ({"op": "rename", "task": "SIGN", "name": "Fascia"}, "Rename SIGN to “Fascia”"),
        (
            {"op": "add_task", "added": {"key": "ART", "name": "Art", "duration_days": 2}},
            "Add ART (Art), taking 2 days",
        ),
        ({"op": "drop_task", "task": "SIGN"}, "Drop SIGN"),
    ],
)
def test_a_network_is_amended(manager, amendment, description):
    ProgrammeFactory(reference="N1", manager=manager.person, plan=network_plan())
    body = {"changes": [{"kind": "plan_amended", "amendment": amendment}]}

    (change,) = manager.post("programmes/N1/changes", body).json()["changes"]

    assert change["description"] == description


def test_nothing_is_given_to_a_leaver(manager, programme):
    Person.objects.create(name="Ana", is_active=False)
    owner = {"op": "set_owner", "task": "UTIL", "owner": "Ana"}
    changes = [{"kind": "manager", "name": "ana"}, {"kind": "plan_amended", "amendment": owner}]

    answers = [manager.post("programmes/P1/changes", {"changes": [each]}) for each in changes]
    answers.append(manager.post("programmes", new_programme(owners={"Design": "Ana"})))

    assert [refusal(answer) for answer in answers] == [
        (422, "Ana has left. Choose someone who is still here.")
    ] * 3


def test_changes_are_recorded_all_or_none(manager, programme):
    body = {"changes": slip()["changes"] + slip("NOPE")["changes"]}

    response = manager.post("programmes/P1/changes", body)

    assert refusal(response) == (422, "NOPE is not a task in the plan.")
    assert not Change.objects.exists()


def test_a_moved_date_counts_at_once_and_a_new_baseline_ends_it(manager, programme):
    body = {"changes": [{"kind": "date_moved", "days": 14}]}
    moved = manager.post("programmes/P1/changes", body).json()
    rebased = manager.post("programmes/P1/baselines", {"reason": "Agreed"}).json()

    assert picked(moved["now"], "verdict", "date_impact_days") == ("DATE_MOVED", 14)
    assert picked(rebased["baseline"], "number", "target_date") == (2, "2027-08-16")
    assert rebased["now"]["verdict"] == "ON_TRACK"


@pytest.mark.parametrize(("decision", "verdict"), [("confirm", "COMPLETE"), ("reject", "ON_TRACK")])
def test_a_completion_in_a_note_waits_for_a_decision(manager, programme, decision, verdict):
    note = manager.post("programmes/P1/notes", {"text": "TAG: COMPLETE P1"}).json()
    (proposal,) = note["changes"]
    assert picked(proposal, "status", "source", "author") == ("proposed", "api", "Mia Laurent")
    assert len(manager.get("programmes/P1").json()["now"]["caveats"]) == 1

    manager.post(f"changes/{proposal['id']}/{decision}")

    assert picked(manager.get("programmes/P1").json()["now"], "verdict", "caveats") == (verdict, [])


@pytest.mark.parametrize(
    ("answer", "days"),
    [({"option": 0}, []), ({"option": 1}, [3]), (slip(days=1), [1]), ({"changes": []}, [])],
)
def test_a_repeated_note_counts_as_its_writer_answers(manager, programme, answer, days):
    record(programme, "slip", "UTIL", 3)
    note = manager.post("programmes/P1/notes", {"text": "TAG: SLIP UTIL 3d"}).json()
    (question,) = note["questions"]
    assert (note["status"], question["options"]) == ("asking", ["The same one", "Another one"])

    note = manager.post(f"questions/{question['id']}/answer", answer).json()

    assert (note["status"], [change["days"] for change in note["changes"]]) == ("read", days)
    assert manager.get(f"notes/{note['id']}").json() == note


def test_a_note_waits_for_a_worker_when_a_language_model_reads(manager, programme, settings):
    settings.LLM_PROVIDER = "openai"

    note = manager.post("programmes/P1/notes", {"text": "Power is late"}).json()

    assert picked(note, "status", "changes") == ("unread", [])


def test_a_voided_change_leaves_the_sum(manager, programme):
    change = record(programme, "slip", "UTIL", 3)

    manager.post(f"changes/{change.pk}/void", {"reason": "Wrong store"})

    voided = manager.get(f"changes/{change.pk}").json()
    assert picked(voided, "status", "void_reason") == ("voided", "Wrong store")
    assert manager.get("programmes/P1").json()["now"]["verdict"] == "ON_TRACK"


def test_a_way_back_from_what_if_can_be_recorded_as_it_stands(manager, viewer):
    ProgrammeFactory(reference="N1", manager=manager.person, plan=network_plan())
    limits = [
        {"op": "set_shortest", "task": "PERMIT", "days": 12},
        {"op": "set_soft_link", "task": "FITOUT", "predecessor": "PERMIT", "soft": True},
    ]
    given = [{"kind": "plan_amended", "amendment": each} for each in limits]
    manager.post("programmes/N1/changes", {"changes": given})

    tried = viewer.post("programmes/N1/what-if", slip("FITOUT", 5)).json()

    assert (tried["now"]["verdict"], tried["then"]["forecast_date"]) == ("ON_TRACK", "2027-05-03")
    assert {task["key"] for task in tried["moved_tasks"]} >= {"FITOUT", "OPEN"}
    assert Change.objects.count() == len(limits)
    assert tried["advice"]["changes"] in [[way["change"]] for way in tried["ways_back"]]
    assert picked(tried["advice"], "wins_date_back", "proved", "cost_saved") == (True, True, None)
    permit = viewer.get("programmes/N1/tasks").json()["items"][0]
    assert picked(permit, "shortest_days", "last_finish_date") == (12, "2027-03-26")
    ways = [way for way in tried["ways_back"] if way["days_won"] == 7]
    assert {way["change"]["amendment"]["op"] for way in ways} == {"set_duration", "overlap"}
    both = {"changes": [*slip("FITOUT", 5)["changes"], ways[-1]["change"]]}
    then = viewer.post("programmes/N1/what-if", both).json()["then"]
    assert manager.post("programmes/N1/changes", both).json()["now"] == then
    assert then["date_impact_days"] == 0


def test_slips_of_tasks_in_series_add_up_whether_tried_or_recorded(manager):
    ProgrammeFactory(reference="N1", manager=manager.person, plan=network_plan())
    both = {"changes": [*slip("PERMIT", 5)["changes"], *slip("FITOUT", 5)["changes"]]}

    tried = manager.post("programmes/N1/what-if", both).json()["then"]

    assert tried["forecast_date"] == "2027-05-10"
    assert manager.post("programmes/N1/changes", both).json()["now"] == tried


def test_a_review_covers_only_what_the_caller_may_change(manager, programme):
    ProgrammeFactory(reference="P2")

    first, again = manager.post("reviews").json(), manager.post("reviews", {}).json()

    assert first == again
    assert [reading.programme for reading in Reading.objects.all()] == [programme]
    assert manager.post("reviews", {"programmes": ["P2"]}).status_code == 403


def test_a_named_programme_that_is_on_hold_is_not_passed_over_in_silence(manager, programme):
    assert manager.post("programmes/P1/status", {"status": "on_hold"}).json()["status"] == "on_hold"

    review = manager.post("reviews", {"programmes": ["P1"]}).json()

    assert (review["complete"], [each["programme"] for each in review["missing"]]) == (
        False,
        ["P1"],
    )


@pytest.mark.parametrize("notify", [False, True])
def test_an_extract_is_read_once(manager, notify):
    first = manager.upload(extract("TAG: SLIP UTIL 3d"), notify=notify)
    again = manager.upload(extract("TAG: SLIP UTIL 3d"))

    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    assert picked(first.json(), *ANSWER) == ("CRITICAL_PATH_SLIP", "UTIL", "Ben Okoro", 1, "YES")
    assert Escalation.objects.get().released is notify


def test_an_extract_after_a_gap_is_refused_unless_allowed(administrator):
    status, message = refusal(administrator.upload(extract(week=2)))

    assert (status, message.endswith("allow the gap (allow_gap=true)")) == (422, True)
    assert administrator.upload(extract(week=2), allow_gap=True).status_code == 201


def test_an_extract_tells_an_outsider_nothing_of_a_confidential_programme(administrator, manager):
    absent = manager.upload(extract(kind="CLOSURE", manager="Ana"))
    administrator.upload(extract(kind="CLOSURE", manager="Ana"))

    answers = [
        manager.upload(extract(kind="CLOSURE", manager=name, week=week))
        for name, week in [("Ana", 1), ("Ana", 3), ("Mia Laurent", 2)]
    ]

    assert {refusal(answer) for answer in answers} == {refusal(absent)}
    assert (absent.status_code, Reading.objects.count()) == (404, 1)


@pytest.mark.parametrize("role", [roles.VIEWER, roles.PLAYBOOK_EDITOR, roles.PROGRAMME_MANAGER])
def test_only_its_manager_writes_to_a_programme(programme, role):
    other, change = Caller(role), record(programme, "slip", "UTIL", 3)
    question = write(programme, "TAG: SLIP UTIL 3d", other.person).questions.get()
    proposal = write(programme, "TAG: COMPLETE P1", other.person).changes.get()
    writes = {
        "programmes/P1/changes": slip(),
        "programmes/P1/notes": {"text": "Late"},
        "programmes/P1/status": {"status": "cancelled"},
        "programmes/P1/baselines": {"reason": "Why not"},
        "reviews": {"programmes": ["P1"]},
        f"changes/{change.pk}/void": {"reason": "Why not"},
        f"changes/{proposal.pk}/confirm": "",
        f"changes/{proposal.pk}/reject": "",
        f"questions/{question.pk}/answer": {"option": 1},
    }

    assert {other.post(path, body).status_code for path, body in writes.items()} == {403}
    assert other.upload(extract(reference="P1")).status_code == 403


def test_a_login_with_no_role_is_told_so_rather_than_shown_nothing(programme):
    assert refusal(Caller().get("programmes")) == (403, "This needs the viewer role.")


def test_a_playbook_counts_only_the_programmes_that_the_caller_may_see(viewer, administrator):
    playbook = PlaybookFactory()
    for confidential in (False, True):
        ProgrammeFactory(playbook=playbook, confidential=confidential)

    body = viewer.get(f"playbooks/{playbook.pk}").json()

    assert picked(body, "programme_count", "end_task") == (1, "OPEN")
    assert body["roles"] == ["Construction", "Design", "Operations", "Store set-up"]
    assert [link["predecessor"] for link in body["tasks"][-1]["links"]] == ["FITOUT", "SIGN"]
    assert administrator.items("playbooks", "programme_count") == [2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "references"),
    [
        ({"verdict": ["CRITICAL_PATH_SLIP", "COMPLETE"]}, ["P1"]),
        ({"status": ["draft"]}, ["P2"]),
        ({"region": "north"}, ["P1"]),
        ({"manager": "mia laurent"}, ["P1"]),
        ({"search": "yor"}, ["P2"]),
        ({"kind": "closure"}, []),
    ],
)
def test_programmes_are_filtered(manager, programme, query, references):
    ProgrammeFactory(reference="P2", store="York", status="draft")
    record(programme, "slip", "UTIL", 3)
    manager.post("reviews")

    assert manager.items("programmes", "reference", **query) == references


@pytest.mark.slow
@pytest.mark.parametrize("path", ["programmes", "notes", "changes", "readings", "escalations"])
def test_changed_since_gives_only_the_news(administrator, clock, path):
    field = "reference" if path == "programmes" else "programme"
    for reference in ("OLD", "NEW"):
        write(ProgrammeFactory(reference=reference), "TAG: SLIP UTIL 3d")
        administrator.post("reviews")
        clock.shift(timedelta(hours=1))

    # Typed as people do, with the + unescaped.
    news = administrator.items(f"{path}?changed_since=2027-03-01T10:30:00+01:00", field)

    assert news == ["NEW"]
    assert administrator.items(path, field, changed_since="2027-03-01") == ["OLD", "NEW"]
    assert administrator.items(path, field, changed_since="2027-03-01T10:30") == []


def test_an_old_change_is_news_when_it_is_counted_and_when_it_is_voided(manager, programme, clock):
    change = record(programme, "slip", "UTIL", 3)
    clock.shift(timedelta(hours=1))
    manager.post("reviews")
    assert manager.items("changes", "status", changed_since="2027-03-01T09:30Z") == ["accepted"]

    clock.shift(timedelta(hours=1))
    manager.post(f"changes/{change.pk}/void", {"reason": "Wrong"})
    assert manager.items("changes", "status", changed_since="2027-03-01T10:30Z") == ["voided"]


def test_following_next_gives_every_item_once(manager, programme):
    ids = [record(programme, "slip", "SIGN", 1).pk for _ in range(5)]
    record(programme, "slip", "UTIL", 1)

    found, address = [], f"{ROOT}changes?task=SIGN&limit=2"
    while address:
        page = manager.client().get(address).json()
        found, address = found + [item["id"] for item in page["items"]], page["next"]

    assert (found, page["count"]) == (ids, 5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "queries"),
    [("programmes", 8), ("notes", 9), ("changes", 7), ("readings", 7), ("escalations", 7)],
)
def test_a_list_costs_no_query_per_item(administrator, django_assert_num_queries, path, queries):
    for _ in range(3):
        write(ProgrammeFactory(), "TAG: SLIP UTIL 3d", administrator.person)
    administrator.post("reviews")

    with django_assert_num_queries(queries):
        assert administrator.get(path).json()["count"] == 3
