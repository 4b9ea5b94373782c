import json
from copy import deepcopy

import pytest

from openclose_site.tests.promises.flags import RECORD, broken, current

PROMISED = json.loads(RECORD.read_text())


def test_no_promised_command_or_flag_is_removed_or_narrowed():
    assert list(broken(PROMISED, current())) == []


def test_every_command_and_flag_is_on_record():
    assert current() == PROMISED, "run `make promises`"


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        (lambda c: c.pop("review"), "review is gone"),
        (lambda c: c["review"].pop("--date"), "review --date is gone"),
        (lambda c: c["review"]["--date"].update(required=True), "review now requires --date"),
        (
            lambda c: c["schedule"]["--workdays"].update(choices=["all"]),
            "schedule --workdays accepts less",
        ),
        (lambda c: c["schedule"]["--slip"].update(repeats=False), "schedule --slip accepts less"),
        (lambda c: c["schedule"]["argument 1"].update(most=1), "schedule argument 1 accepts less"),
    ],
)
def test_a_broken_promise_is_caught(edit, fault):
    commands = deepcopy(PROMISED)
    edit(commands)
    assert list(broken(PROMISED, commands)) == [fault]
