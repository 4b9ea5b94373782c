"""What SQLite would store and PostgreSQL would not, and options that a newer copy cannot take."""

import os

import pytest
from django.core.management import CommandError

from programmes.models import Person, Playbook

pytestmark = pytest.mark.django_db

HEADER = "ID,Task,Duration"
PROGRAMME = ("--programme=L1", "--manager=Mia", "--start=2027-03-01")
NOT_UTF8 = os.fsdecode(b"caf\xe9")


@pytest.mark.parametrize("row", [f"A,{'x' * 501},1d", f"A,Permit,1d\nB,{'x' * 501},1d"])
def test_a_newer_copy_cannot_bring_a_name_too_long_for_a_reading(run, file, row):
    run("import_plan", file(HEADER, "A,Permit,1d"), *PROGRAMME)

    with pytest.raises(CommandError, match=r"Row \d: The name of . is longer than 500"):
        run("import_plan", file(HEADER, row), *PROGRAMME)


def test_an_email_too_long_to_be_one_is_left_out(run, file):
    email = f"{'a' * 60}@{'.'.join(['b' * 50] * 4)}.com"
    run("import_plan", file(f"{HEADER},Owner,Owner email", f"A,Permit,1d,Ann,{email}"), *PROGRAMME)
    assert Person.objects.get(name="Ann").email == ""


def test_names_that_are_not_utf8_can_be_stored(run, file, tmp_path):
    run("import_plan", file(HEADER, "A,Permit,1d", name=f"{NOT_UTF8}.csv"))
    run("export_plan", tmp_path / "out.csv", "--playbook", NOT_UTF8)
    assert Playbook.objects.get().name == "caf?"


@pytest.mark.parametrize(
    "option", ["--confidential", "--store=York", "--kind=closure", "--calendar=Scotland"]
)
def test_a_newer_copy_refuses_an_option_that_it_would_not_honour(run, file, option):
    plan = file(HEADER, "A,Permit,1d")
    same = (*PROGRAMME, "--store=Leeds", "--kind=opening", "--no-confidential")
    run("import_plan", plan, *same)
    assert "unchanged" in run("import_plan", plan, *same).out

    with pytest.raises(CommandError, match=f"cannot alter that.*{option.partition('=')[0]}"):
        run("import_plan", plan, *PROGRAMME, option)
