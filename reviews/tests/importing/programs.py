"""One plan as MS Project and as P6 would save it. Days are of March 2027: the 1st is a Monday."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from programmes.tests.formats.test_mspdi import closed, element


def at(day, hour):
    return datetime.combine(date(2027, 2, 28), time()) + timedelta(days=day, hours=hour)


@dataclass(frozen=True)
class Week:
    days: int = 5
    begins: float = 8
    ends: float = 16
    holidays: tuple[int, ...] = ()

    def clocks(self):
        return [f"{at(0, hour):%H:%M}" for hour in (self.begins, self.ends)]

    def works(self, day_type):
        """Day 1 is Sunday."""
        return (day_type - 2) % 7 < self.days


USUAL = Week()


@dataclass(frozen=True)
class Row:
    """`start` and `finish` are a day, for the ends of its working hours, or a moment."""

    hours: float
    start: int | datetime
    finish: int | datetime
    after: int = 0
    kind: str = "FS"
    lag: float = 0
    week: Week = USUAL
    begun: bool = False
    left: float | None = None
    mspdi: dict | None = None
    xer: dict | None = None

    def moments(self):
        pairs = ((self.start, self.week.begins), (self.finish, self.week.ends))
        return [day if isinstance(day, datetime) else at(day, hour) for day, hour in pairs]

    def days(self):
        return tuple(x.date() if isinstance(x, datetime) else at(x, 0).date() for x in self.ends)

    @property
    def ends(self):
        return self.start, self.finish


def weeks_of(rows):
    return {week: n for n, week in enumerate(dict.fromkeys(row.week for row in rows), start=1)}


def as_mspdi(rows, start=1, status=None):
    def calendar(week, uid):
        first, last = week.clocks()
        times = element("WorkingTimes", element("WorkingTime", FromTime=first, ToTime=last))
        days = (
            element("WeekDay", times * week.works(n), DayType=n, DayWorking=int(week.works(n)))
            for n in range(1, 8)
        )
        off = (closed(at(day, 0).date(), at(day, 0).date(), Type=1) for day in week.holidays)
        return element("Calendar", element("WeekDays", *days), element("Exceptions", *off), UID=uid)

    def task(uid, row):
        first, last = (moment.isoformat() for moment in row.moments())
        fields = {
            "Start": first,
            "Finish": last,
            "Duration": f"PT{row.hours}H",
            **(row.mspdi or {}),
        }
        if row.begun:
            fields |= {"ActualStart": first}
            fields |= (
                {"RemainingDuration": f"PT{row.left}H"} if row.left else {"ActualFinish": last}
            )
        kind = ["FF", "FS", "SF", "SS"].index(row.kind)
        link = element(
            "PredecessorLink", PredecessorUID=row.after, Type=kind, LinkLag=row.lag * 600
        )
        return element(
            "Task", link * bool(row.after), UID=uid, CalendarUID=weeks[row.week], **fields
        )

    weeks = weeks_of(rows)
    return element(
        "Project",
        element("Calendars", *(calendar(*each) for each in weeks.items())),
        element("Tasks", *(task(*each) for each in enumerate(rows, start=1))),
        StartDate=at(start, 0).isoformat(),
        StatusDate=at(status, 0).isoformat() if status else "",
        MinutesPerDay=480,
    ).encode()


def as_xer(rows, start=1, status=None):
    def calendar(week, uid):
        shift = "(0||0(s|{}|f|{})())".format(*week.clocks())
        days = "".join(f"(0||{n}()({shift * week.works(n)}))" for n in range(1, 8))
        serials = ((at(day, 0).date() - date(1899, 12, 30)).days for day in week.holidays)
        off = "".join(f"(0||0(d|{serial})())" for serial in serials)
        data = f"(0||CalendarData()((0||DaysOfWeek()({days}))(0||Exceptions()({off}))))"
        return {"clndr_id": uid, "day_hr_cnt": 8, "clndr_data": data}

    def task(uid, row):
        first, last = row.moments()
        fields = {"task_id": uid, "task_code": uid, "proj_id": 1, "clndr_id": weeks[row.week]}
        fields |= {"target_drtn_hr_cnt": row.hours, "remain_drtn_hr_cnt": row.left or ""}
        fields["act_start_date" if row.begun else "early_start_date"] = first
        fields["act_end_date" if row.begun and not row.left else "early_end_date"] = last
        return fields | (row.xer or {})

    weeks = weeks_of(rows)
    dates = {"plan_start_date": at(start, 0), "last_recalc_date": at(status or start, 0)}
    tables = {
        "PROJECT": [{"proj_id": 1, **dates}],
        "CALENDAR": [calendar(*each) for each in weeks.items()],
        "TASK": [task(*each) for each in enumerate(rows, start=1)],
        "TASKPRED": [
            {
                "task_id": n,
                "pred_task_id": r.after,
                "pred_type": f"PR_{r.kind}",
                "lag_hr_cnt": r.lag,
            }
            for n, r in enumerate(rows, start=1)
            if r.after
        ],
    }
    lines = ["ERMHDR\t19.12"]
    for name, table in tables.items():
        columns = list(dict.fromkeys(column for row in table for column in row))
        lines += [f"%T\t{name}", "\t".join(["%F", *columns])]
        lines += ["\t".join(["%R", *(str(row.get(c, "")) for c in columns)]) for row in table]
    return "\r\n".join([*lines, "%E"]).encode()
