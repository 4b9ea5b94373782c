from urllib.parse import parse_qs, urlsplit

from django.urls import reverse

from openclose_site.tests.desk.browsing import typed
from openclose_site.tests.signin.company import ANA, new_browser
from programmes import roles
from programmes.tests.factories import PersonFactory, ProgrammeFactory, UserFactory


def test_what_was_typed_comes_back_after_a_trip_to_the_provider(company):
    company.uses("okta")
    ana = PersonFactory(email=ANA, user=UserFactory(role=roles.PROGRAMME_MANAGER, email=ANA))
    programme, browser = ProgrammeFactory(manager=ana), new_browser()
    browser.force_login(ana.user)
    address = reverse("rebaseline", args=[programme.reference])
    form = typed(browser.get(address)) | {"reason": "Agreed with the landlord"}
    browser.logout()

    [onward] = parse_qs(urlsplit(browser.post(address, form).url).query)["next"]
    arrived = browser.get(company.approve(browser, next_url=onward))
    page = browser.get(arrived.url, follow=True)

    assert (typed(page)["reason"], programme.baselines.count()) == (["Agreed with the landlord"], 1)
