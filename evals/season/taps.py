"""The taps that Slack's layouts need. Typing and scrolling are not counted."""

from datetime import date

from reviews.messaging.briefs import CheckInRow
from reviews.rules import Fact, Kind

BUTTON = TEXT_BOX = SEND = 1
# One to open it, and one to choose.
MENU = DATE = 2
# A longer check-in has one menu in place of each row's buttons.
MOST_ROWS_WITH_BUTTONS = 5

PROMISE = BUTTON + TEXT_BOX + DATE + SEND
WORDS = BUTTON + TEXT_BOX + SEND


def with_buttons(fact: Fact, due_date: date | None) -> int:
    """By the buttons and the menu beside a task, for one that the plan has finishing that day."""
    is_of_today = fact.date == fact.on
    match fact.kind:
        case Kind.DONE if due_date is None or due_date >= fact.on:
            return BUTTON
        case Kind.DONE:  # They are asked when: on time, today, or another day.
            is_offered = is_of_today or fact.date == due_date
            return BUTTON + BUTTON + (0 if is_offered else DATE + SEND)
        case Kind.FORECAST:
            return BUTTON + DATE + SEND
        case Kind.WILL_START:
            return MENU + DATE + SEND
        case Kind.UNBLOCKED if is_of_today:
            return BUTTON
        case Kind.BLOCKED if is_of_today:
            return MENU
    return with_the_form(fact)


def with_the_form(fact: Fact) -> int:
    """From a long check-in's menu, which opens the form at a new finish date."""
    is_dated = fact.kind in (Kind.FORECAST, Kind.WILL_START) or fact.date != fact.on
    return MENU + (0 if fact.kind == Kind.FORECAST else MENU) + (DATE if is_dated else 0) + SEND


def as_planned_alone(row: CheckInRow, today: date) -> int:
    """*On track*, *Started* or *Done*, and then *On time* if its day has passed."""
    due_date = row.task.position.finish_date
    return BUTTON + (BUTTON if due_date and due_date < today else 0)
