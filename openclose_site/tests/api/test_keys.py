import re

import pytest
from django.contrib.auth.models import Permission, User
from django.core import serializers
from django.urls import reverse

from openclose_site.api.keys import issue_key, logins_open_to, user_of_key
from openclose_site.models import ApiKey
from programmes import roles
from programmes.refusals import Refused
from programmes.tests.factories import UserFactory

KEYS = "/admin/openclose_site/apikey/"


def make(client, user, name="Sync"):
    return client.post(reverse("admin:make-api-key"), {"user": user.pk, "name": name})


def test_a_key_is_shown_once_and_never_stored(manager, client):
    client.force_login(manager.user)

    shown = make(client, manager.user)

    (secret,) = re.findall(r"oc_[\w-]{43}", shown.text)
    key = ApiKey.objects.get(name="Sync")
    assert (user_of_key(secret), "no-store" in shown["Cache-Control"]) == (manager.user, True)
    afterwards = [
        serializers.serialize("json", [key]),
        client.get(KEYS).text,
        client.get(f"{KEYS}{key.pk}/change/").text,
    ]
    assert [(key.prefix in text, secret[9:] in text) for text in afterwards] == [(True, False)] * 3


def test_reloading_the_page_makes_no_second_key(manager, client):
    client.force_login(manager.user)
    make(client, manager.user)

    assert "already has a key called “Sync”" in make(client, manager.user).text
    assert ApiKey.objects.filter(name="Sync").count() == 1


def test_a_manager_makes_keys_only_for_themselves(manager, viewer, client):
    client.force_login(manager.user)

    assert list(make(client, viewer.user).context["form"].errors) == ["user"]
    with pytest.raises(Refused, match="You cannot make a key for"):
        issue_key(user=viewer.user, name="Sync", maker=manager.user)


def test_an_administrator_makes_no_key_with_a_right_that_they_lack(db):
    full, viewer = UserFactory(role=roles.ADMINISTRATOR), UserFactory(role=roles.VIEWER)
    partial, special = UserFactory(role=roles.VIEWER), UserFactory(role=roles.VIEWER)
    partial.user_permissions.add(Permission.objects.get(codename="administer_programme"))
    special.user_permissions.add(Permission.objects.get(codename="change_user"))
    superuser = UserFactory(is_superuser=True)
    UserFactory(is_active=False)

    assert set(logins_open_to(partial)) == {partial, viewer}
    assert set(logins_open_to(full)) == {partial, viewer, special, full}
    assert set(logins_open_to(superuser)) == {partial, viewer, special, full, superuser}


def test_a_key_is_revoked_by_its_user_or_an_administrator_alone(
    manager, viewer, administrator, client
):
    def revoke(caller, *, by):
        client.force_login(by.user)
        address = reverse("admin:revoke-api-key", args=[caller.user.api_keys.get().pk])
        return client.get(address).status_code, client.post(address).status_code

    assert (revoke(manager, by=viewer), manager.get("me").status_code) == ((404, 404), 200)
    assert (revoke(viewer, by=viewer), viewer.get("me").status_code) == ((200, 302), 401)
    assert (revoke(manager, by=administrator), manager.get("me").status_code) == ((200, 302), 401)


def test_a_key_has_its_users_rights_as_they_are_now(viewer):
    assert viewer.get("programmes").status_code == 200
    viewer.user.groups.clear()
    assert viewer.get("programmes").status_code == 403
    User.objects.update(is_active=False)
    assert viewer.get("programmes").status_code == 401


def test_a_leavers_keys_stay_dead_if_their_login_comes_back(viewer, administrator, client):
    client.force_login(administrator.user)

    client.post(reverse("hand-over", args=[viewer.person.pk]))
    User.objects.update(is_active=True)

    assert (viewer.get("me").status_code, administrator.get("me").status_code) == (401, 200)


def test_a_key_is_good_for_the_api_alone(administrator):
    assert administrator.client().get("/admin/").status_code == 302
