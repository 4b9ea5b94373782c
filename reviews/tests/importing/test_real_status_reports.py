"""Status reports from real projects, against an oracle that shares no code with the product."""

import csv
import json
from datetime import date, timedelta
from graphlib import TopologicalSorter

import pytest

pytestmark = pytest.mark.slow


DAY_ZERO = date(2027, 1, 4)
HEADER = (
    *("ID", "Name", "Duration", "Predecessors", "Not before"),
    *("Actual start", "Actual finish", "Remaining duration"),
)


def spans(tasks, reported=None, status_day=0, baseline=None):
    """Each task's first day, and the day after its last."""
    tasks, found = {task["id"]: task for task in tasks}, {}
    waits = {key: [link[0] for link in task["links"]] for key, task in tasks.items()}
    for key in TopologicalSorter(waits).static_order():
        task, news = tasks[key], (reported or {}).get(key)
        bounds = {"S": [task["not_before"], status_day], "F": [0]}
        for other, kind, lag in task["links"]:
            bounds[kind[1]].append(found[other][kind[0] == "F"] + lag)
        if not news:
            planned = baseline[key][0] if baseline else 0
            start = max(*bounds["S"], max(bounds["F"]) - task["days"], planned)
            found[key] = start, start + task["days"]
        elif "finish" in news:
            found[key] = news["start"], news["finish"] + 1
        else:
            found[key] = news["start"], max(status_day + news["remaining"], *bounds["F"])
    return found


def day(number):
    return "" if number is None else str(DAY_ZERO + timedelta(number))


def write_sheet(path, tasks, reported):
    with path.open("w", newline="") as sheet:
        rows = csv.writer(sheet)
        rows.writerow(HEADER)
        for task in tasks:
            key, news = task["id"], reported.get(task["id"], {})
            links = ", ".join(f"{other} {kind}{lag:+}d" for other, kind, lag in task["links"])
            dates = map(day, (task["not_before"] or None, news.get("start"), news.get("finish")))
            rows.writerow([key, f"Task {key}", task["days"], links, *dates, news.get("remaining")])


def test_each_report_gives_the_finish_that_its_progress_implies(run, shared, tmp_path):
    given, implied, path = {}, {}, tmp_path / "status.csv"
    for project in json.loads((shared / "outcomes/projects.json").read_text()):
        tasks, baseline = project["tasks"], spans(project["tasks"])
        assert max(end for _, end in baseline.values()) == project["planned_days"]
        for status in project["statuses"]:
            write_sheet(path, tasks, status["tasks"])
            dates = {
                "start": 0,
                "target": project["planned_days"] - 1,
                "status-date": status["day"],
            }
            options = [f"--{option}={day(number)}" for option, number in dates.items()]
            [plan] = run("schedule", path, *options, "--workdays=all", "--json").objects
            ends = [
                end for _, end in spans(tasks, status["tasks"], status["day"], baseline).values()
            ]
            given[project["id"], status["day"]] = plan["finish"]
            implied[project["id"], status["day"]] = day(max(ends) - 1)
    assert len(given) == 135
    assert given == implied
