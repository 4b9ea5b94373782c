"""A company's account at a provider, and its staff signing in through a browser."""

import httpx
from django.contrib.auth import get_user
from django.contrib.messages import get_messages
from django.test import Client
from django.urls import reverse

from openclose_site.signin import providers

TENANT = "72f988bf-0000-41af-91ab-2d7cd011db47"
ANA = "ana.silva@retailer.example"
SETTINGS = {
    "entra": {"TENANT": TENANT.upper()},
    "google": {"DOMAINS": "Retailer.example, @outlets.example"},
    "okta": {"DOMAINS": "retailer.example"},
    "slack": {"WORKSPACE": "T0RETAIL"},
}
# What each provider's documentation says that it sends for one of the company's own.
CLAIMS = {
    "entra": {"tid": TENANT, "xms_edov": True},
    "google": {"hd": "retailer.example", "email_verified": True},
    "okta": {"email_verified": True},
    "slack": {"https://slack.com/team_id": "T0RETAIL", "email_verified": True},
}


def configure(monkeypatch, provider, *, needs_https=False, **more):
    named = {"PROVIDER": provider, "CLIENT_ID": "id", "CLIENT_SECRET": "hush-hush"}
    with monkeypatch.context() as patch:
        for name, value in (named | SETTINGS.get(provider, {}) | more).items():
            patch.setenv(f"OPENCLOSE_SSO_{name}", value)
        return providers.configured(slack_team_id="", needs_https=needs_https)


def said(response):
    return [str(message) for message in get_messages(response.wsgi_request)]


def signed_in_as(client):
    return get_user(client).get_username()


class Company:
    def __init__(self, settings, monkeypatch, issuer):
        self.settings, self.monkeypatch, self.issuer = settings, monkeypatch, issuer
        self.web = httpx.Client(base_url=issuer, trust_env=False)

    def uses(self, provider, **more):
        """Registers the site, so that the server checks its secret and its callback."""
        method = "client_secret_basic" if provider == "okta" else "client_secret_post"
        callback = f"http://localhost/sign-in/{provider}/callback/"
        app = {"redirect_uris": [callback], "token_endpoint_auth_method": method}
        app = self.web.post("/oauth2/clients", json=app).json()
        ours = {"CLIENT_ID": app["client_id"], "CLIENT_SECRET": app["client_secret"]}
        ours["ISSUER"] = self.issuer
        self.settings.SSO = configure(self.monkeypatch, provider, **ours | more)

    def approve(self, browser, account="ana", next_url="", **changes):
        """The address to which the provider sends the browser back. None leaves a claim out."""
        claims = {"email": ANA, "name": "Ana Silva", "oid": account}
        claims |= CLAIMS[self.settings.SSO.key] | changes
        claims = {name: value for name, value in claims.items() if value is not None}
        self.web.put(f"/users/{account}", json=claims).raise_for_status()
        leaving = browser.post(reverse("sign-on"), {"next": next_url})
        answer = self.web.post(leaving.url, data={"sub": account})
        assert answer.is_redirect, answer.text
        return answer.headers["Location"]

    def sign_in(self, *args, **kwargs):
        browser = new_browser()
        return browser.get(self.approve(browser, *args, **kwargs))


def new_browser():
    return Client(headers={"Host": "localhost"})
