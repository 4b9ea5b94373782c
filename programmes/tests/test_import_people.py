import json

import pytest
from django.core.management import CommandError, call_command

from programmes.formats.tables import write_xlsx
from programmes.models import Firm, Person
from programmes.tests.factories import ProgrammeFactory

pytestmark = pytest.mark.django_db


@pytest.fixture
def load(tmp_path):
    def loaded(content, *options):
        path = tmp_path / "people"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        call_command("import_people", str(path), *options)

    return loaded


def on_file():
    return list(Person.objects.values_list("name", "email", "deputy__name"))


@pytest.mark.parametrize(
    "content",
    [
        "Name,Email,Deputy\nZoë Park,zoe@example.com,Al Roy\nAl Roy,al@example.com,\n---,,-\n",
        "Staff\n\nFULL NAME;E-mail;Deputy\r\n Zoë  Park ;mailto:zoe@example.com;AL@example.com\r\n"
        "Al Roy;Al Roy <al@example.com>;n/a\r\nAl Roy;al@example.com;\r\n".encode("cp1252"),
        write_xlsx(
            {
                "North": [
                    ["Surname", "First name", "Email", "Deputy"],
                    ["Park", "Zoe\u0308", "zoe@example.com\u200b", "al roy"],
                ],
                "South": [["Name", "Email"], ["Al Roy", "al@example.com"]],
            }
        ),
    ],
    ids=["clean", "as saved", "workbook"],
)
def test_list_is_read_however_it_was_saved_and_only_once(load, capsys, content):
    load(content)
    load(content)
    assert on_file() == [
        ("Al Roy", "al@example.com", None),
        ("Zoë Park", "zoe@example.com", "Al Roy"),
    ]
    assert capsys.readouterr().out.splitlines() == [
        "2 added, 0 updated, 0 unchanged.",
        "0 added, 0 updated, 2 unchanged.",
    ]


def test_people_are_matched_by_email_or_else_by_name(load, capsys):
    Person.objects.create(name="Al Roy", email="al@example.com")
    Person.objects.create(name="Bo Li", email="old@example.com", slack_id="U1")
    Person.objects.create(name="Zoë Park")
    load(
        'Name,Email\nAlan Roy,AL@example.com\nbo li,bo@example.com\n"Park, Zoe",zoe@example.com\n'
        "Al Roy,other.al@example.com"
    )
    assert [row[:2] for row in on_file()] == [
        ("Al Roy", "al@example.com"),
        ("Al Roy", "other.al@example.com"),
        ("Bo Li", "bo@example.com"),
        ("Zoë Park", "zoe@example.com"),
    ]
    assert Person.objects.get(name="Bo Li").slack_id == ""
    assert "Row 2: AL@example.com is on file as Al Roy, which is kept." in capsys.readouterr().err


def test_owner_takes_the_email_of_the_record_that_their_first_note_made(load):
    ProgrammeFactory()
    Person.objects.create(name="Ingrid Solberg (Slack U1)", email="in@example.com", slack_id="U1")
    load("Name,Email\nIngrid Solberg,in@example.com")
    assert Person.objects.get(email="in@example.com").tasks.get().key == "UTIL"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Bo,bo@example", "Row 3: “bo@example” is not one email address."),
        ("Bo,a@example.com b@example.com", "is not one email address."),
        (",bo@example.com", "Row 3: bo@example.com has no name."),
        ("Bo,AL@example.com", "Row 3: AL@example.com is also in row 2, differently."),
        ("Bo,bo@example.com,Bo", "Row 3: nobody can be their own deputy."),
        ("Twin,twin@example.com", "Row 3: 2 people on file are called Twin."),
        ("Bo,bo@example.com,Twin", "Row 3: 2 people are called Twin."),
        ("One,a@example.com\nOne,b@example.com", "Row 4: this or row 3 could be the One on file."),
    ],
)
def test_one_bad_row_imports_nobody(load, rows, cause):
    Person.objects.bulk_create(Person(name=name) for name in ("Twin", "Twin", "One"))
    with pytest.raises(CommandError) as refusal:
        load(f"Name,Email,Deputy\nAl,al@example.com\n{rows}\n")
    assert cause in str(refusal.value)
    assert Person.objects.count() == 3


@pytest.mark.parametrize(
    ("content", "cause"), [("Who,Phone\nAl,1", "“Name” and “Email”"), ("Name,Email\n", "nobody")]
)
def test_file_that_lists_no_people_is_refused(load, content, cause):
    with pytest.raises(CommandError, match=cause):
        load(content)


def test_dry_run_reports_and_saves_nothing(load, capsys):
    load("Name,Email,Deputy\nAl,al@example.com,Bo", "--dry-run", "--json")
    out, err = capsys.readouterr()
    assert [json.loads(line)["name"] for line in out.splitlines()] == ["Al", "Bo"]
    assert "Bo has no email, so cannot be reached." in err
    assert on_file() == []


def test_firm_and_preference_are_set_and_an_empty_cell_changes_nothing(load, capsys):
    Firm.objects.create(name="Bright & Co.")
    header = "Name,Email,Company,Prefers e-mail?\n"
    load(f"{header}Al,al@example.com,BRIGHT & CO,Yes\nBo,bo@example.com,Volt,✓\nCy,cy@x.org,n/a,-")
    load(f"{header}Al,al@example.com,,\nBo,bo@example.com,volt,FALSE")

    assert list(Person.objects.values_list("name", "firm__name", "prefers_email")) == [
        ("Al", "Bright & Co.", True),
        ("Bo", "Volt", False),
        ("Cy", None, False),
    ]
    assert capsys.readouterr().out.splitlines()[-1] == "0 added, 1 updated, 1 unchanged."


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Al,al@example.com,,maybe", "Row 2, column Prefers email: “maybe” is neither yes nor no."),
        (f"Al,al@example.com,{'x' * 201},", "Row 2: The firm's name is too long."),
        ("Al,al@example.com,A,\nAl,al@example.com,B,", "is also in row 2, differently."),
    ],
)
def test_unclear_firm_or_preference_imports_nobody(load, rows, cause):
    with pytest.raises(CommandError, match=cause):
        load(f"Name,Email,Firm,Prefers email\n{rows}")
    assert (on_file(), Firm.objects.count()) == ([], 0)
