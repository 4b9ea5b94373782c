"""Small plans for tests, written by hand or drawn at random."""

from dataclasses import replace
from datetime import date, timedelta

from hypothesis import strategies as st

from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import Link, LinkKind, Plan, Task


def march(day):
    """The first is a Monday."""
    return date(2027, 3, 1) + timedelta(day - 1)


def link(predecessor, kind="FS", lag=0, elapsed=False):
    return Link(predecessor, LinkKind(kind), lag, elapsed)


def task(key, days, *after, **fields):
    links = tuple(link(each) if isinstance(each, str) else each for each in after)
    return Task(key, duration_days=days, links=links, **{"owner": f"{key}'s owner", **fields})


def plan(*tasks, **fields):
    return Plan(tasks, **{"start_date": march(1), **fields})


CALENDARS = [
    WorkCalendar(),
    WorkCalendar(frozenset(range(6)), closed_dates=frozenset({march(3), march(8), march(19)})),
    WorkCalendar(frozenset({6, 0, 1, 2, 3}), extra_dates=frozenset({march(6)})),
]


def random_plan(
    rng,
    kinds=("FS", "FS", "FS", "SS", "FF", "SF"),
):
    """Has milestones or elapsed time. With both, float can be a day out at a milestone."""
    elapsed, shortest = rng.choice([(0, 0), (0.25, 1)])
    tasks = []
    for number in range(rng.randint(1, 7)):
        links = [
            link(
                other.key,
                rng.choice(kinds),
                rng.choice([0, 0, 0, -2, 1, 3]),
                rng.random() < elapsed,
            )
            for other in rng.sample(tasks, min(number, rng.choice([0, 1, 1, 2, 2, 3])))
        ]
        tasks.append(
            task(
                f"T{number}",
                rng.choice([shortest, 1, 2, 3, 5, 6]),
                *links,
                elapsed=rng.random() < elapsed,
                not_before_date=march(rng.randint(1, 14)) if rng.random() < 0.15 else None,
            )
        )
    end_key = rng.choice(["", tasks[-1].key])
    rng.shuffle(tasks)
    drawn = plan(*tasks, end_key=end_key, calendar=rng.choice(CALENDARS))
    return replace(
        drawn, start_date=march(rng.randint(1, 7)), target_date=march(rng.randint(8, 28))
    )


randoms = st.randoms(use_true_random=True)
