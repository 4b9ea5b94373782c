"""The plans in fixtures/awkward-plans, whose README explains what is expected of each."""

import json
from pathlib import Path

import pytest
from django.core.management import CommandError

PLANS = Path(__file__).parents[3] / "fixtures" / "awkward-plans"
CASES = json.loads((PLANS / "expected.json").read_text())


def check(run, path, flags, expected):
    if "refusal" in expected:
        with pytest.raises(CommandError) as caught:
            run("schedule", path, *flags, "--json")
        assert [words for words in expected["refusal"] if words not in str(caught.value)] == []
        return
    result = run("schedule", path, *flags, "--json")
    [plan], notes = result.objects, result.err.lower()
    tasks = {task["id"]: task for task in plan["tasks"]}

    def dates(wanted):
        return {
            key: {end: day and tasks[key][end] for end, day in ends.items()}
            for key, ends in wanted.items()
        }

    def done(_):
        lines = run("schedule", path, *flags).out.splitlines()
        return [line.split()[0] for line in lines if line.endswith("  done")]

    found = {
        "tasks": dates,
        "done": done,
        "finish": lambda _: plan["finish"],
        "verdict": lambda _: plan["verdict"],
        "task_count": lambda _: len(tasks),
        "names": lambda names: {key: tasks[key]["name"] for key in names},
        "some_task_finishes": lambda day: day in [t["finish"] for t in tasks.values()] and day,
        "no_task_named": lambda names: [
            name for name in names if all(task["name"] != name for task in tasks.values())
        ],
        "stderr_has": lambda words: [each for each in words if each in notes],
        "stderr_lacks": lambda words: [each for each in words if each not in notes],
    }
    assert {key: found[key](wanted) for key, wanted in expected.items()} == expected


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_an_awkward_plan(run, case):
    check(run, PLANS / case["file"], case["flags"], case["expected"])


def test_the_command_takes_a_mapping(run, file):
    sheet = file("Thing,Stint", "Tile,3")
    flags = ("--start=2027-03-01", "--json", "--column=Thing=name")

    [plan] = run("schedule", sheet, *flags, "--column", "stint = Duration").objects

    assert plan["finish"] == "2027-03-03"
    with pytest.raises(CommandError, match="There is no column “Span”"):
        run("schedule", sheet, *flags, "--column=Span=duration")
    with pytest.raises(CommandError, match="“size” is not a field"):
        run("schedule", sheet, *flags, "--column=Stint=size")
