import pytest
from django.core.exceptions import ImproperlyConfigured

from openclose_site.signin.providers import DEFAULT_ROLES
from openclose_site.tests.signin.company import TENANT, configure
from programmes import roles


@pytest.mark.parametrize(
    ("provider", "more", "issuer"),
    [
        ("entra", {}, f"https://login.microsoftonline.com/{TENANT}/v2.0"),
        ("google", {}, "https://accounts.google.com"),
        ("okta", {"ISSUER": "https://retailer.okta.com/"}, "https://retailer.okta.com"),
        ("slack", {}, "https://slack.com"),
    ],
)
def test_each_provider_has_its_issuer_and_hides_its_secret(monkeypatch, provider, more, issuer):
    configured = configure(monkeypatch, provider, needs_https=True, **more)

    assert (configured.issuer, "hush-hush" in repr(configured)) == (issuer, False)


@pytest.mark.parametrize(
    ("provider", "more", "named"),
    [
        ("", {}, "PROVIDER"),
        ("azure", {}, "PROVIDER"),
        ("entra", {"TENANT": ""}, "TENANT"),
        ("entra", {"TENANT": "common"}, "TENANT"),
        ("entra", {"CLIENT_SECRET": ""}, "CLIENT_SECRET"),
        ("entra", {"DEFAULT_ROLE": "Administrator"}, "DEFAULT_ROLE"),
        ("google", {"DOMAINS": ""}, "DOMAINS"),
        ("google", {"DOMAINS": "*"}, "DOMAINS"),
        ("okta", {}, "ISSUER"),
        ("okta", {"ISSUER": "http://retailer.okta.com"}, "ISSUER"),
        ("slack", {"WORKSPACE": ""}, "WORKSPACE"),
        ("slack", {"DEFAULT_ROLE": "viewer"}, "DOMAINS"),
    ],
)
def test_a_setting_that_is_unsafe_or_missing_stops_start_up(monkeypatch, provider, more, named):
    with pytest.raises(ImproperlyConfigured, match=f"^OPENCLOSE_SSO_{named} "):
        configure(monkeypatch, provider, needs_https=True, **more)


def test_any_role_but_administrator_can_be_the_default():
    assert {role.lower() for role in roles.PERMISSIONS} ^ set(DEFAULT_ROLES) == {"administrator"}
