"""The OpenID Connect providers, and whom each vouches for. The settings use this."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar
from uuid import UUID

from openclose_site import environment as env
from openclose_site.email import addresses
from programmes.refusals import Refused

Claims = Mapping[str, Any]

TENANT = "OPENCLOSE_SSO_TENANT"
DOMAINS = "OPENCLOSE_SSO_DOMAINS"
WORKSPACE = "OPENCLOSE_SSO_WORKSPACE"
ISSUER = "OPENCLOSE_SSO_ISSUER"
DEFAULT_ROLE = "OPENCLOSE_SSO_DEFAULT_ROLE"
# Not Administrator, which would show every confidential closure to the whole company.
DEFAULT_ROLES = ("viewer", "head of programme", "programme manager", "playbook editor")


@dataclass(frozen=True)
class Provider:
    """The company's account at one provider. `organisation` is its tenant or its workspace."""

    key: ClassVar[str]
    name: ClassVar[str]
    verified_claim: ClassVar[str] = "email_verified"

    client_id: str
    secret: str = field(repr=False)
    issuer: str
    organisation: str = ""
    domains: tuple[str, ...] = ()
    default_role: str = ""

    def options(self) -> dict[str, Any]:
        """For django-allauth's OpenID Connect provider."""
        return {"server_url": self.issuer, "fetch_userinfo": False, "oauth_pkce_enabled": True}

    def is_member(self, claims: Claims) -> bool:
        """Whether the account is the company's, whatever its email says."""
        raise NotImplementedError

    def email_of(self, claims: Claims) -> str:
        """The verified email of one of the company's accounts. Any other is refused."""
        email = str(claims.get("email") or "").strip()
        if not self.is_member(claims):
            raise Refused(f"That {self.name} account is not one of this company's.")
        # Outside ASCII, two addresses can be the same once their case is folded.
        if not (email.isascii() and addresses.is_usable(email)):
            raise Refused(f"{self.name} gave no email for that account. Ask your IT team.")
        if str(claims.get(self.verified_claim)).lower() not in ("true", "1"):
            raise Refused(
                f"{self.name} did not say that {email} is verified. Ask your IT team to check "
                f"the “{self.verified_claim}” claim."
            )
        if self.domains and email.rpartition("@")[2].lower() not in self.domains:
            raise Refused(f"{email} is not one of this company's addresses.")
        return email


class Entra(Provider):
    key, name = "entra", "Microsoft"
    verified_claim = "xms_edov"  # It never sends email_verified.

    def options(self) -> dict[str, Any]:
        return super().options() | {"uid_field": "oid"}  # `sub` changes with the registration.

    def is_member(self, claims: Claims) -> bool:
        # A guest's token has the host's tenant, and names the provider that they came from.
        is_guest = str(claims.get("acct")) == "1" or self.organisation not in str(
            claims.get("idp", self.organisation)
        )
        return claims.get("tid") == self.organisation and not is_guest


class Google(Provider):
    key, name = "google", "Google"

    def options(self) -> dict[str, Any]:
        return super().options() | {"auth_params": {"prompt": "select_account"}}

    def is_member(self, claims: Claims) -> bool:
        # A private account can have a work email, and keep it after leaving. It has no `hd`.
        return claims.get("hd") in self.domains


class Okta(Provider):
    key, name = "okta", "Okta"

    def options(self) -> dict[str, Any]:
        # Its ID token leaves email_verified out.
        basic = {"fetch_userinfo": True, "token_auth_method": "client_secret_basic"}
        return super().options() | basic

    def is_member(self, claims: Claims) -> bool:
        return str(claims.get("iss")).rstrip("/") == self.issuer


class Slack(Provider):
    key, name = "slack", "Slack"

    def options(self) -> dict[str, Any]:
        ours = {"auth_params": {"team": self.organisation}, "oauth_pkce_enabled": False}
        return super().options() | ours

    def is_member(self, claims: Claims) -> bool:
        return claims.get("https://slack.com/team_id") == self.organisation


PROVIDERS = {kind.key: kind for kind in (Entra, Google, Okta, Slack)}


def configured(*, slack_team_id: str, needs_https: bool) -> Provider | None:
    """The provider that the environment names. One that would let in anyone stops start-up."""
    key = env.choice("OPENCLOSE_SSO_PROVIDER", "", *PROVIDERS)
    if not key:
        if env.text("OPENCLOSE_SSO_CLIENT_ID"):
            env.refuse("OPENCLOSE_SSO_PROVIDER", f"must be one of {', '.join(PROVIDERS)}")
        return None
    kind = PROVIDERS[key]
    domains = tuple(each.lower().removeprefix("@") for each in env.words(DOMAINS))
    role = env.choice(DEFAULT_ROLE, "", *DEFAULT_ROLES)
    if not all(addresses.is_usable(f"a@{each}") for each in domains):
        env.refuse(DOMAINS, "must be email domains, such as example.com, with no wildcard")
    organisation, issuer = "", ""
    if kind is Entra:
        organisation = _tenant()
        issuer = f"https://login.microsoftonline.com/{organisation}/v2.0"
    elif kind is Slack:
        organisation, issuer = _needed(WORKSPACE, slack_team_id), "https://slack.com"
        if role and not domains:
            env.refuse(DOMAINS, f"must be set with {DEFAULT_ROLE}, or guests would get the role")
    elif not domains:
        env.refuse(DOMAINS, f"must name the company's email domains for {kind.name}")
    elif kind is Google:
        issuer = "https://accounts.google.com"
    issuer = env.address(ISSUER, _needed(ISSUER, issuer)).rstrip("/")
    if needs_https and not issuer.startswith("https://"):
        # TLS is all that proves a token to be the provider's.
        env.refuse(ISSUER, "must start with https:// in production")
    client = _needed("OPENCLOSE_SSO_CLIENT_ID"), _needed("OPENCLOSE_SSO_CLIENT_SECRET")
    return kind(*client, issuer, organisation, domains, role)


def _needed(name: str, default: str = "") -> str:
    return env.text(name, default) or env.refuse(name, "must be set for single sign-on")


def _tenant() -> str:
    try:
        return str(UUID(env.text(TENANT)))
    except ValueError:
        env.refuse(TENANT, "must be the directory (tenant) ID, which is a GUID")
