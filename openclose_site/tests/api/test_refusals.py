import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from openclose_site.api.keys import issue_key
from openclose_site.api.urls import api
from openclose_site.tests.api.calling import ROOT, Caller, refusal, slip
from programmes import roles
from reviews.models import Change

CHANGES = "programmes/P1/changes"


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer oc_wrong", "Basic YTpi"])
def test_a_stranger_gets_401_before_any_other_answer(db, authorization):
    stranger = Client(enforce_csrf_checks=True, headers={"Authorization": authorization})
    paths = api.get_openapi_schema()["paths"]
    requests = [(method, path) for path in paths for method in paths[path]]
    requests += [("delete", f"{ROOT}me"), ("get", f"{ROOT}nothing"), ("get", f"{ROOT}openapi.json")]

    for method, path in requests:
        response = stranger.generic(method.upper(), re.sub("{.*}", "x", path) + "?limit=x", "{")
        assert (refusal(response)[0], response["WWW-Authenticate"]) == (401, "Bearer"), path


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"text": ', "Expecting value: line 1 column 10 (char 9)"),
        (r'{"text": "a\u0000"}', "a string holds a NUL or half of a surrogate pair"),
        (r'{"a": [{"\ud800": 1}]}', "a string holds a NUL or half of a surrogate pair"),
        ('{"text": "a", "text": "b"}', "an object gives the same field twice"),
        ('{"text": NaN}', "NaN is not a number"),
        pytest.param("9" * 5000, "a number has more than 100 digits", id="digits"),
    ],
)
def test_a_body_that_cannot_be_read_is_a_400_with_its_cause(manager, programme, body, cause):
    response = manager.post("programmes/P1/notes", body)

    assert refusal(response) == (400, f"The body cannot be read as JSON: {cause}.")


@pytest.mark.parametrize("key", [None, "k"])
@pytest.mark.parametrize("body", [b"\xff\xfe\xfd", b"[" * 100_000], ids=["bytes", "deep"])
def test_a_body_that_is_nothing_like_json_is_a_400(manager, programme, body, key):
    assert refusal(manager.post(CHANGES, body, key))[0] == 400


@pytest.mark.parametrize("headers", [{}, {"Idempotency-Key": "k"}])
def test_a_form_in_the_wrong_place_or_a_broken_one_is_a_400(manager, programme, headers):
    client = manager.client()

    misplaced = client.post(ROOT + CHANGES, {"kind": "slip"}, headers=headers)
    broken = client.post(f"{ROOT}extracts", "x", "multipart/form-data", headers=headers)

    assert (refusal(misplaced)[0], refusal(broken)[0]) == (400, 400)


@pytest.mark.parametrize(
    ("wrong", "field", "message"),
    [
        ({"days": 10**30}, "changes.0.days", "Input should be less than or equal to 999."),
        ({"days": True}, "changes.0.days", "Input should be a valid integer."),
        ({"days": 2.5}, "changes.0.days", "Input should be a valid integer."),
        ({"dayz": 2}, "changes.0.dayz", "There is no such field."),
        ({"date": "2027-04-01"}, "changes.0", "A change of kind slip takes no date."),
        (
            {"reported_date": "0027-03-01"},
            "changes.0.reported_date",
            "That is not a likely date; check the year.",
        ),
        (
            {"reported_date": 1803859200},
            "changes.0.reported_date",
            "Write a date as 2027-03-25, and a time as 2027-03-25T09:00:00Z.",
        ),
    ],
)
def test_a_wrong_field_is_named(manager, programme, wrong, field, message):
    response = manager.post(CHANGES, slip(**wrong))

    assert refusal(response) == (422, f"{field}: {message}")
    assert response.json()["error"]["fields"] == [{"field": field, "message": message}]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("", 404),
        ("nothing", 404),
        ("programmes/", 404),
        ("programmes/P9", 404),
        ("notes?programme=P9", 404),
        (f"changes/{10**30}", 404),
        (f"playbooks/-{10**30}", 404),
        ("programmes/%00", 400),
        ("programmes?search=%00", 400),
        ("changes/x", 422),
        ("programmes?limit=501", 422),
        (f"programmes?offset={10**30}", 422),
        ("programmes?verdit=ON_TRACK", 422),
        ("programmes?region=a&region=b", 422),
        ("programmes/P1?limit=1", 422),
        ("programmes?changed_since=1", 422),
        ("reviews", 405),
    ],
)
def test_a_wrong_address_is_refused_in_the_one_shape(manager, programme, path, status):
    assert refusal(manager.get(path))[0] == status


def test_a_wrong_method_is_told_the_right_one(manager):
    assert manager.get("reviews")["Allow"] == "POST"


def test_too_much_is_refused(manager, programme, monkeypatch):
    monkeypatch.setattr("programmes.formats.limits.MAX_BYTES", 1024**2)

    answers = [manager.post(CHANGES, " " * (1024**2 + 1))]
    for extra in (1, 100_000):
        answers.append(manager.upload(SimpleUploadedFile("a.txt", b" " * (1024**2 + extra))))

    assert [refusal(answer) for answer in answers] == [
        (413, f"The {what} is larger than the limit of 1 MB.") for what in ("body", "file", "body")
    ]


def test_a_body_in_chunks_is_not_taken_for_an_empty_one(manager):
    headers = {"Transfer-Encoding": "chunked"}

    assert refusal(manager.client().generic("POST", f"{ROOT}reviews", headers=headers))[0] == 411


def test_a_fault_of_our_own_has_the_shape_and_no_details(manager, programme, monkeypatch):
    monkeypatch.setattr("openclose_site.api.operations.programmes.refresh_stale", None)
    client = Client(raise_request_exception=False, headers=manager.headers)

    response = client.get(f"{ROOT}programmes/P1")

    assert refusal(response) == (500, "Something went wrong on the server, and has been logged.")


def test_a_login_reads_freely_and_writes_with_its_csrf_token(manager, programme):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(manager.user)
    token = browser.get(f"{ROOT}docs").context["csrf_token"]

    def post(**headers):
        return browser.post(ROOT + CHANGES, slip(), "application/json", headers=headers)

    assert browser.get(f"{ROOT}me").json()["roles"] == ["Programme manager"]
    assert refusal(post())[0] == 403
    assert refusal(post(Authorization="Bearer oc_wrong"))[0] == 401
    assert post(**{"X-CSRFToken": str(token)}).status_code == 201
    assert Change.objects.count() == 1


def test_the_reference_is_for_staff_and_links_no_outside_asset(viewer, client):
    service = Caller(roles.VIEWER, is_staff=False)
    assert client.get(f"{ROOT}docs").url == f"/admin/login/?next={ROOT}docs"
    assert (service.get("me").status_code, service.get("openapi.json").status_code) == (200, 403)

    client.force_login(viewer.user)

    assert client.get(f"{ROOT}openapi.json").json()["info"]["title"] == "Openclose API"
    links = re.findall(r'(?:src|href)="(.*?)"', client.get(f"{ROOT}docs").text)
    assert {link.rpartition("/")[0] for link in links} == {"/static/ninja"}


def test_a_user_has_one_allowance_a_minute_for_all_their_keys(manager, viewer, settings, clock):
    settings.API_REQUESTS_PER_MINUTE = 2
    clock.move_to("2027-03-01T09:00:45Z", tick=False)
    second = issue_key(user=manager.user, name="Second", maker=manager.user)
    assert [manager.get("me").status_code, manager.get("nothing").status_code] == [200, 404]

    refused = Client().get(f"{ROOT}me", headers={"Authorization": f"Bearer {second}"})

    assert (refusal(refused)[0], refused["Retry-After"]) == (429, "15")
    assert viewer.get("me").status_code == 200
    clock.shift(timedelta(seconds=15))
    assert manager.get("me").status_code == 200


@pytest.mark.parametrize(("proxies", "statuses"), [(0, [401, 429, 429]), (1, [401, 429, 401])])
def test_failures_are_limited_by_an_address_that_the_caller_cannot_choose(
    manager, client, settings, proxies, statuses
):
    settings.API_FAILURES_PER_MINUTE, settings.PROXY_COUNT = 1, proxies
    forwarded = ["192.0.2.1, 192.0.2.8", "192.0.2.2, 192.0.2.8", "192.0.2.9"]

    answers = [client.get(f"{ROOT}me", headers={"X-Forwarded-For": each}) for each in forwarded]

    assert [refusal(answer)[0] for answer in answers] == statuses
    assert manager.get("me").status_code == 200
