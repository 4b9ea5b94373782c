"""A season's figures, as tables whose cells are counts, means or rates."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from evals.rates import Rate
from evals.season.burden import PersonWeek, healthy_entries, person_weeks
from evals.season.notice import Waits, waits_of
from evals.season.play import Season
from evals.season.world import Habit, Role

Row = dict[str, object]
MOST_QUIET_MESSAGES = 2


def notice(season: Season) -> Iterator[Row]:
    waits = list(waits_of(season.world, season.log))
    groups = {
        "told": [each.told for each in waits],
        **{
            f"told, owner {habit}": [each.told for each in waits if each.habit == habit]
            for habit in Habit
        },
        "told, store was on time": [each.told for each in waits if not each.was_late_already],
        "told, store was late": [each.told for each in waits if each.was_late_already],
        "manager or head told": [each.manager_told for each in waits],
        "told or warned": [each.told_or_warned for each in waits],
    }
    for name, days in groups.items():
        group = Waits(days)
        yield {
            "group": name,
            "slips": len(days),
            "median_days": group.percentile(0.5),
            "p90_days": group.percentile(0.9),
            "within_a_day": group.within_a_day,
            "never": group.never,
        }


def burden(season: Season) -> Iterator[Row]:
    for name, weeks in _groups(season).items():
        yield {
            "group": name,
            "person_weeks": len(weeks),
            "messages_a_week": _mean(sum(each.messages.total() for each in weeks), len(weeks)),
            "most": max((each.messages.total() for each in weeks), default=None),
            "above_two": Rate.among(each.messages.total() > MOST_QUIET_MESSAGES for each in weeks),
            "taps_a_week": _mean(sum(each.taps for each in weeks), len(weeks)),
        }


def messages(season: Season) -> Iterator[Row]:
    counts = {
        name: sum((each.messages for each in weeks), Counter[str]())
        for name, weeks in _groups(season).items()
    }
    for kind, _ in Counter(each.kind for each in season.log.unprompted).most_common():
        yield {"kind": kind, **{name: counted[kind] for name, counted in counts.items()}}


def check_ins(season: Season) -> Iterator[Row]:
    sent = season.log.check_ins.values()
    answered = [each for each in sent if each.answered_at]
    groups = {"answered": answered, "all as planned": [e for e in answered if not e.exceptions]}
    for name, uses in groups.items():
        rows, taps = sum(each.rows for each in uses), sum(each.taps for each in uses)
        one_by_one = sum(each.taps_one_by_one for each in uses)
        yield {
            "group": name,
            "check_ins": Rate(len(uses), len(sent)),
            "rows": rows,
            "exceptions": sum(each.exceptions for each in uses),
            "taps": taps,
            "taps_a_row": _mean(taps, rows),
            "one_by_one": one_by_one,
            "one_by_one_a_row": _mean(one_by_one, rows),
        }


def digests(season: Season) -> Iterator[Row]:
    healthy = list(healthy_entries(season.world, season.log))
    groups = {
        "healthy": healthy,
        "owners had answered": [each for each in healthy if each.had_answers],
        "an owner had not": [each for each in healthy if not each.had_answers],
    }
    for name, entries in groups.items():
        yield {
            "group": name,
            "called_unconfirmed": Rate.among(each.said.is_called_unconfirmed for each in entries),
            "called_quiet": Rate.among(each.said.is_called_quiet for each in entries),
        }


TABLES: dict[Callable[[Season], Iterator[Row]], str] = {
    notice: "Working days from a real slip until someone who can act is sent word of it",
    burden: "Unprompted messages and taps, a person a week",
    messages: "Unprompted messages in all, by kind",
    check_ins: "Check-ins",
    digests: "Healthy programmes in managers' digests",
}


def _groups(season: Season) -> dict[str, Sequence[PersonWeek]]:
    weeks = person_weeks(season.world, season.log)
    untroubled = [each for each in weeks if each.role == Role.OWNER and not each.has_trouble]
    return {
        **{role.value: [each for each in weeks if each.role == role] for role in Role},
        "untroubled_owner": untroubled,
        "untroubled_owner_at_work": [each for each in untroubled if each.is_at_work],
    }


def _mean(total: int, count: int) -> float | None:
    return round(total / count, 2) if count else None
