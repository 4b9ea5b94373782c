import math
import random
from fractions import Fraction

from programmes.scheduling.network import schedule
from programmes.tests.formats.reading import days, durations, links, march, read


def test_part_days_share_a_day_and_whole_days_keep_their_duration():
    sheet = "ID,Duration,Predecessors\nA,6h,\nB,6h,A\nC,2d,B\nD,0.5,C\nE,1d,D"
    imported = read(sheet, start_date=march(1))

    assert durations(imported) == {"A": 1, "B": 2, "C": 2, "D": 1, "E": 1}
    assert links(imported) == {"A": "", "B": "A FS-1d", "C": "B", "D": "C FS-1d", "E": "D"}
    assert [each[:2] for each in days(imported).values()] == [
        (1, 1),
        (1, 2),
        (3, 4),
        (4, 4),
        (5, 5),
    ]


def test_every_task_finishes_on_the_day_that_counting_in_hours_gives():
    chance = random.Random(1)
    for _ in range(40):
        ends, lines = [], ["ID,Duration,Predecessors"]
        for at in range(12):
            hours = chance.choice([1, 2, 4, 6, 8, 12, 16])
            lags = {n: chance.choice([0, 0, 0, 4, 8]) for n in chance.sample(range(at), min(at, 2))}
            ends.append(max((ends[n] + lag for n, lag in lags.items()), default=0) + hours)
            lines.append(f"T{at},{hours}h,{';'.join(f'T{n}+{lag}h' for n, lag in lags.items())}")
        plan = read("\n".join(lines), start_date=march(1)).plan

        assert [each.finish_date for each in schedule(plan).tasks.values()] == [
            plan.calendar.add_working_days(march(1), math.ceil(Fraction(end, 8)) - 1)
            for end in ends
        ]
