import pytest
from oidc_provider_mock import run_server_in_thread

from openclose_site.tests.email.conftest import smtp  # noqa: F401
from openclose_site.tests.signin.company import Company
from programmes import roles
from programmes.tests.factories import PersonFactory, UserFactory


@pytest.fixture(scope="package")
def issuer():
    """An OpenID provider on loopback, built on Authlib, which shares no code with ours."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        with run_server_in_thread(require_client_registration=True) as server:
            yield f"http://localhost:{server.server_port}"


@pytest.fixture
def company(db, settings, monkeypatch, issuer):
    return Company(settings, monkeypatch, issuer)


@pytest.fixture
def administrator(db, client):
    person = PersonFactory(name="Ada Hughes", user=UserFactory(role=roles.ADMINISTRATOR))
    client.force_login(person.user)
    return person
