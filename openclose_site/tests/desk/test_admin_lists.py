from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import strip_tags

from openclose_site.tests.pages.reading import served
from programmes.scheduling.amendments import DropTask
from programmes.tests.factories import ProgrammeFactory
from reviews.actions.changes import void_change
from reviews.actions.weekly import run_review
from reviews.tests.recording import record


def listed(client, model, **query):
    page = served(client.get(reverse(f"admin:{model}_changelist", query=query))).text
    return " ".join(strip_tags(page.partition('id="result_list"')[2]).split())


def test_the_programmes_show_how_they_stand_now(client, allowance, manager, clock):
    run_review()
    slip = record(allowance, "slip", "UTIL", 5)
    assert "+3 days New since the review" in listed(client, "programmes_programme")

    void_change(change=slip, person=manager, reason="Wrong store")
    row = listed(client, "programmes_programme")
    assert ("On track" in row, "+3 days" in row) == (True, False)

    clock.move_to(date(2027, 6, 3))
    client.force_login(manager.user)
    assert "1 unconfirmed task" in listed(client, "programmes_programme")


def test_the_programmes_show_the_target_in_force(client, allowance):
    record(allowance, "date_moved", date=date(2027, 8, 16))
    assert "16 Aug 2027" in listed(client, "programmes_programme")


def test_a_store_that_has_opened_is_no_longer_among_the_live(client, allowance):
    record(allowance, "complete")
    assert allowance.reference not in listed(client, "programmes_programme", status__exact="live")
    assert allowance.reference in listed(client, "programmes_programme", status__exact="complete")


@pytest.mark.slow
@pytest.mark.parametrize("model", ["programmes_programme", "reviews_change", "reviews_reading"])
def test_more_rows_take_no_more_queries(client, manager, model):
    def queries_after_adding(count):
        for programme in ProgrammeFactory.create_batch(count, manager=manager):
            record(programme, "slip", "UTIL", 5)
        run_review()
        listed(client, model)
        with CaptureQueriesContext(connection) as queries:
            listed(client, model)
        return len(queries)

    assert queries_after_adding(1) == queries_after_adding(4)


@pytest.mark.parametrize("model", ["change", "reading", "escalation"])
def test_a_task_is_listed_by_its_name_even_once_dropped(client, allowance, model):
    record(allowance, "slip", "UTIL", 5)
    run_review()
    record(allowance, "plan_amended", amendment=DropTask("UTIL"))

    assert "Utility connection" in listed(client, f"reviews_{model}")
