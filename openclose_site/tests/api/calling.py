"""Calling the API as another system does: with a key, and with no cookies."""

from django.test import Client

from openclose_site.api.keys import issue_key
from programmes.people import person_for_user
from programmes.tests.factories import UserFactory

ROOT = "/api/v1/"


class Caller:
    def __init__(self, role=None, **user_fields):
        self.user = UserFactory(role=role, **user_fields)
        self.person = person_for_user(self.user)
        self.secret = issue_key(user=self.user, name="Test", maker=self.user)
        self.headers = {"Authorization": f"Bearer {self.secret}"}

    def client(self):
        return Client(enforce_csrf_checks=True, headers=self.headers)

    def get(self, path, **query):
        return self.client().get(ROOT + path, query_params=query or None)

    def post(self, path, body="", key=None):
        headers = {} if key is None else {"Idempotency-Key": key}
        return self.client().post(ROOT + path, body, "application/json", headers=headers)

    def upload(self, file, key=None, **fields):
        headers = {} if key is None else {"Idempotency-Key": key}
        return self.client().post(ROOT + "extracts", {"file": file, **fields}, headers=headers)

    def items(self, path, field, **query):
        return [item[field] for item in self.get(path, **query).json()["items"]]


def slip(task="UTIL", days=3, **more):
    return {"changes": [{"kind": "slip", "task": task, "days": days, **more}]}


def refusal(response):
    """The status and message of a response that has the one error shape."""
    assert response["Content-Type"] == "application/json"
    assert list(response.json()) == ["error"]
    assert list(response.json()["error"]) == ["code", "message", "fields"]
    return response.status_code, response.json()["error"]["message"]


def picked(body, *fields):
    return tuple(body[field] for field in fields)
