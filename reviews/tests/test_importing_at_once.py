from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from django.db import connection

from programmes.models import Person
from reviews.actions.extracts import load_extract
from reviews.extracts import parse_extract
from reviews.tests.extract_text import ROWS, extract_text

pytestmark = [pytest.mark.postgres, pytest.mark.django_db(transaction=True)]


def load_at_once(*references):
    together = Barrier(len(references))

    def load(reference):
        extract = parse_extract(extract_text(reference=reference, site_notes="").encode(), "w1.txt")
        with closing(connection):
            connection.ensure_connection()
            together.wait(timeout=30)
            return load_extract(extract=extract, file_name="w1.txt")

    with ThreadPoolExecutor(len(references)) as pool:
        return list(pool.map(load, references))


def test_two_imports_that_name_the_same_new_people_add_each_once():
    load_at_once("PRG-0001", "PRG-0002")
    assert Person.objects.count() == len(ROWS) + 1


def test_the_same_first_extract_twice_at_once_is_stored_once():
    assert sorted(each.is_new for each in load_at_once("PRG-0001", "PRG-0001")) == [False, True]
