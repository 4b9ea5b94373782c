from datetime import date
from textwrap import dedent

import pytest

from programmes.formats.assemble import Choices
from programmes.formats.read import read_plans
from programmes.formats.spelling import format_links
from programmes.formats.text import FormatError
from programmes.scheduling.network import schedule


def march(day):
    """The first is a Monday."""
    return date(2027, 3, day)


def read(content, name="plan.csv", day_first=True, **choices):
    data = dedent(content).lstrip("\n").encode() if isinstance(content, str) else content
    [imported] = read_plans(data, name, day_first=day_first, choices=Choices(**choices))
    return imported


def problems(content, name="plan.csv"):
    with pytest.raises(FormatError) as caught:
        read(content, name)
    return list(caught.value.problems)


def links(imported):
    return {task.key: format_links(task.links) for task in imported.plan.tasks}


def durations(imported):
    return {task.key: task.duration_days for task in imported.plan.tasks}


def days(imported):
    """Each task's first and last day of March, and its float."""
    timings = schedule(imported.plan).tasks
    return {
        k: (t.start_date.day, t.finish_date.day, t.total_float_days) for k, t in timings.items()
    }


def notes(imported):
    return [str(note) for note in imported.notes]
