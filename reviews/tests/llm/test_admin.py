from datetime import date

import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse

from programmes import roles
from programmes.tests.factories import UserFactory
from reviews.models import ModelCall
from reviews.reader.interface import NoteToRead
from reviews.readers import configured_reader
from reviews.tests.fake_model import KEY, claims, status

LIST = "admin:reviews_modelcall_changelist"
DETAIL = "admin:reviews_modelcall_change"


@pytest.fixture
def call(db, model):
    """The first of two calls: its answer fails a check, and the next echoes the key."""
    model.script(claims(("made up", "complete", "", "")), status(401, message=f"Bad key {KEY}"))
    configured_reader().read(NoteToRead("<b>Closing</b> soon", date(2027, 3, 1), ()))
    return ModelCall.objects.last()


def test_an_administrator_sees_each_call_but_never_the_key(client, call):
    client.force_login(UserFactory(role=roles.ADMINISTRATOR))
    urls = [reverse(LIST), *(reverse(DETAIL, args=[pk]) for pk in (call.pk, call.pk + 1))]

    listed, failed, refused = (client.get(url).text for url in urls)

    assert "Failed a check" in listed
    assert "The model did not accept the key" in listed
    for shown in ("notes-3", "&lt;b&gt;Closing", "made up", "its quote is not in the note"):
        assert shown in failed
    assert "Bad key [key]" in refused
    assert KEY not in listed + failed + refused
    assert client.post(urls[1], {}).status_code == 403


def test_nobody_else_sees_a_trace_even_with_its_permission(client, call):
    user = UserFactory(role=roles.PROGRAMME_MANAGER)
    user.user_permissions.add(Permission.objects.get(codename="view_modelcall"))
    client.force_login(user)

    urls = [reverse(LIST), reverse(DETAIL, args=[call.pk])]

    assert [client.get(url).status_code for url in urls] == [403, 403]
