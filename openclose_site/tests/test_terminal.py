"""No command lets data give orders to a terminal."""

import json
import logging
import sys
import unicodedata
from io import StringIO

import pytest
from django.core.management import CommandError, call_command, get_commands, load_command_class

from openclose_site import cli
from openclose_site.logs import Formatter
from openclose_site.tests.promises.flags import OUR_APPS
from programmes.terminal import TerminalCommand, one_line, visible
from programmes.tests.factories import ProgrammeFactory

NAME, SHOWN = "A\x1b[2J\x07\x9b\r\u202eZ", r"A\x1b[2J\x07\x9b\r\u202eZ"


class Screen(StringIO):
    def isatty(self):
        return True


def test_every_control_character_is_spelt_out_and_no_letter_is():
    controls = "".join(c for c in map(chr, range(256)) if unicodedata.category(c) == "Cc")
    names = "Zoë’s Café 東京 مرحبا 👩\u200d🔧\nC:\\plans"
    assert one_line(controls).isprintable()
    assert (visible(NAME), visible(names)) == (SHOWN, names)


def test_every_command_has_the_one_base():
    ours = [load_command_class(app, n) for n, app in get_commands().items() if app in OUR_APPS]
    assert len(ours) > 20
    assert [each for each in ours if not isinstance(each, TerminalCommand)] == []


@pytest.mark.parametrize("screen", [Screen, StringIO])
def test_a_table_shows_a_name_without_obeying_it(db, clock, monkeypatch, screen):
    monkeypatch.setenv("COLUMNS", "200")
    ProgrammeFactory(store=f"{NAME}\nforged")
    out = screen()
    call_command("review", stdout=out)

    assert rf"{SHOWN}\nforged" in out.getvalue()
    assert r"\x1b[1m" not in out.getvalue(), "the table's own styling is not spelt out"


def test_json_keeps_the_name_as_it_is(tmp_path):
    plan, out = tmp_path / f"{NAME}.csv", StringIO()
    plan.write_text("ID,Name,Duration,Start\nA,Fit out,3,2027-03-01\n")
    call_command("schedule", plan, "--json", stdout=out, stderr=StringIO())
    assert json.loads(out.getvalue())["file"] == str(plan)


@pytest.mark.parametrize("arguments", [["schedule", f"{NAME}.csv"], ["openapi", NAME]])
def test_an_error_does_not_obey_a_file_s_name(capsys, arguments):
    command = load_command_class(get_commands()[arguments[0]], arguments[0])
    with pytest.raises(SystemExit):
        command.run_from_argv(["openclose", *arguments])
    assert SHOWN in capsys.readouterr().err


def test_a_text_log_and_a_traceback_do_not_obey_a_name(capsys):
    try:
        raise CommandError(NAME)
    except CommandError:
        error = sys.exc_info()
    record = logging.LogRecord("reviews", logging.ERROR, "", 0, "%s\nforged", (NAME,), error)
    cli._print_traceback(*error)

    first, *_, last = Formatter(as_json=False, secrets=[]).format(record).split("\n")
    assert first.endswith(rf"{SHOWN}\nforged")
    assert last.endswith(SHOWN)
    assert capsys.readouterr().err.endswith(f"{SHOWN}\n")
