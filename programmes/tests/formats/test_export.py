from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from programmes.formats.export import FORMATS, write_plan
from programmes.formats.imported import Progress
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import Link, LinkKind, Method, Plan, Task
from programmes.tests.formats.reading import read

KEYS = [
    "1",
    "2",
    "1.1",
    "1.10",
    "007",
    "A",
    "A-1",
    "A SS",
    "FF",
    "=X",
    "x, y",
    "none",
    "Total",
    "Ü",
]
WORDS = st.sampled_from(["", "Fit-out", "=1+1", 'Say "go", now', "PHASE 2:", "Chu, Al", "Total"])
DATES = st.none() | st.dates(date(2027, 1, 1), date(2027, 12, 31))
COUNTS = st.none() | st.integers(0, 30)
CALENDARS = st.builds(
    WorkCalendar,
    st.frozensets(st.integers(0, 6), min_size=1),
    st.just("GB"),
    st.sampled_from(["", "SCT"]),
    st.frozensets(st.dates(date(2027, 1, 1), date(2027, 2, 1)), max_size=2),
)


@st.composite
def plans(draw):
    keys = draw(st.lists(st.sampled_from(KEYS), min_size=1, max_size=5, unique=True))
    method, tasks = draw(st.sampled_from(Method)), []
    for at, key in enumerate(keys):
        if method == Method.NETWORK:
            duration = draw(COUNTS)
            kinds = st.sampled_from(LinkKind)
            own = {
                "duration_days": duration,
                "elapsed": duration is not None and draw(st.booleans()),
                "not_before_date": draw(DATES),
                "links": tuple(
                    Link(other, draw(kinds), draw(st.integers(-2, 2)), draw(st.booleans()))
                    for other in keys[:at]
                    if draw(st.booleans())
                ),
            }
        else:
            own = {"baseline_finish_date": draw(DATES), "float_days": draw(COUNTS)}
            own["lead_days"] = draw(st.none() | st.integers(-5, 5))
        words = [draw(WORDS) for _ in range(3)]
        shared = {"deadline_date": draw(DATES), "fixed_length": draw(st.booleans())}
        shared["off_site"] = draw(st.booleans())
        tasks.append(
            Task(key, *words, aliases=draw(st.sampled_from([(), ("a", "b")])), **own, **shared)
        )
    chain = draw(st.sampled_from([(), None, tuple(keys)]))
    calendar = draw(st.just(WorkCalendar()) | CALENDARS)
    end = draw(st.sampled_from(["", *keys]))
    return Plan(tuple(tasks), method, draw(DATES), draw(DATES), calendar, end, chain)


@pytest.mark.slow
@settings(max_examples=120)
@given(plans(), st.sampled_from(sorted(FORMATS)))
def test_any_plan_imports_back_unchanged(plan, file_format):
    imported = read(write_plan(plan, "Leeds", file_format))
    assert (imported.name, imported.plan) == ("Leeds", plan)


def test_progress_imports_back():
    plan = Plan(tuple(Task(key, duration_days=1) for key in "ABC"))
    day = date(2027, 3, 1)
    progress = (Progress("A", True, day), Progress("B", True), Progress("C", False, day))
    assert read(write_plan(plan, "Leeds", "csv", progress=progress)).progress == progress
