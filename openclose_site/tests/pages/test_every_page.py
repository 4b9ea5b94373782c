"""What must hold on every page: secrets kept, markup inert, and queries that do not multiply."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from openclose_site.tests.pages.reading import ask, page, report, served, without_tokens
from programmes import roles
from programmes.models import Programme
from programmes.tests.factories import (
    PersonFactory,
    PlaybookFactory,
    ProgrammeFactory,
    network_plan,
)
from reviews.actions.notes import post_note
from reviews.actions.weekly import run_review
from reviews.messaging.collect import collect_news
from reviews.models import Source
from reviews.queries.stored_delays import refresh_logs
from reviews.queries.summaries import refresh_stale
from reviews.tests.recording import record

OF_A_PROGRAMME = ("programme", "programme-delays", "programme-history", "what-if")
OF_THE_PORTFOLIO = ("portfolio", "board-pack", "insights", "estate", "estate-rows")


def eventful_week(programme, text="Late"):
    record(programme, "slip", "PERMIT", 5, author=programme.manager)
    report(programme, text, "date_moved", days=7, author=programme.manager)
    ask(programme, "SIGN", author=programme.manager)
    run_review()
    collect_news()
    post_note(programme=programme, text=text, author=programme.manager, source=Source.SLACK)


@pytest.mark.slow
def test_a_confidential_programme_changes_nothing_that_others_see(client, clock, sign_in):
    def everything():
        urls = [reverse(name) for name in OF_THE_PORTFOLIO]
        urls += [f"{reverse('board-pack')}?format=csv", "/?q=secret", "/?region=Secret"]
        return [without_tokens(served(client.get(url))) for url in urls]

    eventful_week(ProgrammeFactory(plan=network_plan()))
    run_review()
    sign_in(roles.PROGRAMME_MANAGER)
    before = everything()

    secret = {"confidential": True, "region": "Secret", "playbook": PlaybookFactory()}
    read = ProgrammeFactory(store="Secret", plan=network_plan(), **secret)
    run_review(on=read.today() - timedelta(days=14))
    eventful_week(read)
    ProgrammeFactory(store="Secret and due", **secret)

    assert everything() == before


def test_a_confidential_programme_exists_only_for_its_members(client, sign_in):
    programme = ProgrammeFactory(confidential=True)
    outsider = sign_in(roles.PROGRAMME_MANAGER)

    assert {client.get(page(name, programme)).status_code for name in OF_A_PROGRAMME} == {404}
    for name in ("post-note", "apply-what-if"):
        assert client.post(page(name, programme)).status_code == 404

    programme.members.add(outsider)
    assert {client.get(page(name, programme)).status_code for name in OF_A_PROGRAMME} == {200}


def test_markup_in_a_name_or_a_note_shows_as_text(client, administrator):
    evil = '"><script>alert(1)</script>'
    tasks = tuple(replace(task, name=evil, owner=evil) for task in network_plan().tasks)
    programme = ProgrammeFactory(
        store=evil,
        region=evil,
        manager=PersonFactory(name=f"M {evil}"),
        playbook=PlaybookFactory(name=evil),
        plan=replace(network_plan(), tasks=tasks),
    )
    eventful_week(programme, evil)

    for url in [*map(reverse, OF_THE_PORTFOLIO), *(page(n, programme) for n in OF_A_PROGRAMME)]:
        text = client.get(url, {"q": evil, "step": f"kind=slip&days=1&task={evil}"}).text
        assert "<script>alert" not in text, url
        assert "&lt;script&gt;alert" in text, url


QUERIES = {
    "portfolio": 28,
    "board-pack": 16,
    "insights": 16,
    "programme": 45,
    "programme-history": 34,
    "what-if": 17,
    "programme-delays": 24,
    "estate": 16,
    "estate-rows": 13,
}


@pytest.mark.slow
@pytest.mark.parametrize("size", [2, 3])
def test_queries_do_not_grow_with_programmes_or_weeks(client, clock, manager, size):
    programmes = ProgrammeFactory.create_batch(size, manager=manager, plan=network_plan())
    for _ in range(size):
        clock.shift(timedelta(days=7))
        for programme in programmes:
            eventful_week(programme)
    refresh_stale(Programme.objects.all())  # The first reader after a note does this, once.
    refresh_logs(Programme.objects.all())
    client.force_login(manager.user)

    def queries(name):
        url = page(name, programmes[0]) if name in OF_A_PROGRAMME else reverse(name)
        with CaptureQueriesContext(connection) as made:
            assert client.get(url).status_code == 200
        return len(made)

    assert {name: queries(name) for name in QUERIES} == QUERIES
