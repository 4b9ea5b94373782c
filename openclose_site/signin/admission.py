"""The login of someone whom the provider has vouched for."""

from allauth.socialaccount.models import SocialAccount, SocialLogin
from allauth.utils import generate_unique_username
from django.contrib.auth.models import Group, User
from django.db import transaction

from openclose_site.backends import is_live
from openclose_site.signin.providers import Claims, Provider
from programmes import logins
from programmes.models import Person
from programmes.people import person_for_user
from programmes.refusals import Refused
from programmes.register import lock_register

ASK = "Ask an Openclose administrator."


@transaction.atomic
def admit(attempt: SocialLogin, provider: Provider) -> User:
    """The provider's id for an account finds its login. The first time, its email does."""
    email = provider.email_of(_claims(attempt))
    lock_register()
    if Person.objects.filter(email__iexact=email, is_active=False).exists():
        raise Refused(f"Openclose has {email} down as having left. {ASK}")
    accounts = SocialAccount.objects.filter(provider=provider.key)
    known = accounts.filter(uid=attempt.account.uid).first()
    login = known.user if known else _login_with(email) or _add(attempt.user, email, provider)
    if not (is_live(login) and login.is_staff):
        raise Refused(f"The login for {email} has been ended. {ASK}")
    if not known:
        # A company may give a leaver's address to someone new, who must not inherit the login.
        if accounts.filter(user=login).exists():
            raise Refused(
                f"The login for {email} belongs to another {provider.name} account. {ASK}"
            )
        if _is_in_doubt(login, email):
            raise Refused(f"Openclose's records disagree about whose email {email} is. {ASK}")
        attempt.account.user = login
        attempt.account.save()
    person_for_user(login)
    return login


def _claims(attempt: SocialLogin) -> Claims:
    """The ID token's, filled out from the provider's page on the same account."""
    token, details = (attempt.account.extra_data.get(part) for part in ("id_token", "userinfo"))
    if not token or (details and details.get("sub") != token.get("sub")):
        raise Refused("The provider did not say who you are. Ask your IT team.")
    return {**(details or {}), **token}


def _login_with(email: str) -> User | None:
    found = list(logins.holding(email))
    found = [login for login in found if login.is_active] or found
    if len(found) > 1:
        raise Refused(f"{len(found)} logins have the email {email}. {ASK}")
    return next(iter(found), None)


def _is_in_doubt(login: User, email: str) -> bool:
    """A list of people goes by name, so it can give a login's person a namesake's email."""
    if login.email and login.email.lower() != email.lower():
        return True
    others = Person.objects.filter(email__iexact=email).exclude(user=login)
    return others.exists() and Person.objects.filter(user=login).exists()


def _add(suggested: User, email: str, provider: Provider) -> User:
    login = User.objects.create_user(
        generate_unique_username([email, "user"]),
        email,
        first_name=suggested.first_name,
        last_name=suggested.last_name,
        is_staff=True,
    )
    if provider.default_role:
        login.groups.set(Group.objects.filter(name__iexact=provider.default_role))
    return login
