"""The way back and the last safe days, in the words that every surface uses. None holds money."""

from datetime import date

from programmes.scheduling.plan import Method
from programmes.scheduling.words import count_days, counted
from reviews.rules.last_days import LastDays
from reviews.rules.phrases import day
from reviews.rules.whatif import Advice

ASSUMES_WORK_RESUMES = "This assumes that the blocked work resumes today."


def finding(advice: Advice, on: date) -> str:
    """What can be won. Any changes follow it."""
    late, count = count_days(advice.overrun_days), len(advice.changes)
    if advice.method == Method.ALLOWANCE:
        return "Float allowances have no durations or links, so no way back can be worked out."
    if not advice.has_limits:
        return (
            "The plan does not say how short its tasks can be or which links are only "
            "preferences, so no way back is suggested."
        )
    none = (
        "There is no way to get the date back within the plan's limits."
        if advice.is_most
        else "No way to get the whole date back was found before the search was cut short."
    )
    if not (count and advice.forecast_date):
        return f"{none} Nothing that they allow wins a day." if advice.is_most else none
    changes, to = counted(count, "change"), day(advice.forecast_date, on)
    if advice.is_enough:
        wins = "wins" if count == 1 else "together win"
        return f"{changes} {wins} back the {late}, to {to}."
    most = "The most that can be won" if advice.is_most else "The most that it found"
    return f"{none} {most} is {advice.days_won} of the {late}, to {to}, with {changes}."


def cautions(advice: Advice) -> list[str]:
    said = [ASSUMES_WORK_RESUMES] if advice.is_blocked and advice.changes else []
    if advice.changes and not advice.is_fewest:
        said.append("The search was cut short, so these are not proved to be the fewest.")
    return said


def question(advice: Advice) -> str:
    """What to ask where no set is enough. Any tasks to ask about follow it."""
    if advice.is_enough:
        return ""
    if not advice.to_ask:
        return (
            "The work that drives the date is finished, overdue, fixed in length or at its "
            "shortest. Drop some of it, or move the date."
        )
    if advice.method == Method.ALLOWANCE:
        return "These tasks drive the date. Ask their owners: how much sooner can each finish?"
    return (
        "These tasks drive the date. Ask their owners: how short can each be, "
        "and must it wait for the task before it?"
    )


def last_safe_days(last: LastDays, on: date) -> str:
    """As in "Start by 3 Mar and finish by 9 Mar to keep the date."."""
    days = (("start", last.start_date), ("finish", last.finish_date))
    by = " and ".join(
        f"{verb} by {day(when, on)}{' (passed)' * (when < on)}" for verb, when in days if when
    )
    return f"{by[0].upper()}{by[1:]} {purpose(last)}."


def purpose(last: LastDays) -> str:
    if last.for_deadline:
        return "to meet a hard deadline"
    return "to make the forecast no later" if last.keeps_forecast else "to keep the date"
