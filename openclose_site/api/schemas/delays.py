from datetime import date
from typing import Any

from ninja import Field, Schema

from openclose_site.api.schemas.readings import Given
from programmes.access import AnyUser
from programmes.models import Programme
from programmes.money import cost_of
from reviews.queries import delays
from reviews.rules.delays import Effect

AMOUNT = "Null unless the programme has a cost for a day late, and you may see it."


class DelayRow(Schema):
    """One move of the forecast."""

    on: date = Field(description="For a block, the last day of the window on which it cost days.")
    window_since_date: date
    window_until_date: date
    effect: Effect
    days: int = Field(description="Calendar days. Positive is later.")
    forecast_date: date = Field(description="The first target, plus the days of the rows so far.")
    what: str
    task: str | None = Field(description="A task's key, or * for a stoppage of the site.")
    task_name: str | None
    reason: Given
    owner: str | None = Field(description="The task's owner at the time.")
    firm: str | None
    words: str | None = Field(description="The writer's own.")
    writer: str | None
    change_id: int | None
    overlap_days: int = Field(description="More that it would have cost alone, counted elsewhere.")
    overlaps_with: list[str] = Field(description="The names of the tasks that it overlaps.")
    late_days: int = Field(description="Those of its days that are past the first target.")
    amount: int | None = Field(description=AMOUNT)


class DelayTotals(Schema):
    """The rows' signed days, by their effect."""

    first_plan: int
    lost: int
    won: int
    edit: int
    unexplained: int


class DelayLog(Schema):
    programme: str
    as_of_date: date
    first_target_date: date | None
    target_date: date | None
    forecast_date: date | None = Field(description="Once it is complete, the day on which it was.")
    complete: bool
    missing: list[str] = Field(description="What must be on file before there is a forecast.")
    drift_days: int | None = Field(description="From the first target to the forecast.")
    amount: int | None = Field(description=AMOUNT)
    totals: DelayTotals
    rows: list[DelayRow]


def log_of(found: delays.DelayLog, programme: Programme, user: AnyUser) -> dict[str, Any]:
    log = found.log
    same = ("on", "effect", "days", "forecast_date", "what", "reason", "change_id", "late_days")
    rows = [
        {name: getattr(row, name) for name in (*same, "overlap_days", "overlaps_with")}
        | {
            name: str(getattr(row, name) or "") or None
            for name in ("task", "task_name", "owner", "firm", "words", "writer")
        }
        | {
            "window_since_date": window.since_date,
            "window_until_date": window.until_date,
            "amount": cost_of(row.late_days, programme, user),
        }
        for window, of_window in found.windows
        for row in of_window
    ]
    return {
        "programme": programme.reference,
        "as_of_date": found.on,
        "first_target_date": log.first_target_date,
        "target_date": log.target_date,
        "forecast_date": log.forecast_date,
        "complete": log.is_complete,
        "missing": log.missing,
        "drift_days": found.drift_days,
        "amount": cost_of(found.late_days, programme, user),
        "totals": found.totals,
        "rows": rows,
    }
