"""How programmes stand: the weekly digest, and the status of one or of several."""

from collections.abc import Sequence
from datetime import date

from django.conf import settings

from programmes.models import Programme
from programmes.scheduling.words import count_days
from reviews.actions.changes import ENDED
from reviews.messaging.digests import QUIET, grouped, tally
from reviews.models import Summary
from reviews.models.standings import Standing
from reviews.queries.summaries import summary_of
from reviews.rules import SITE, Kind, OpenBlock, Verdict
from reviews.rules.phrases import day, listed
from slackbot.layouts.blocks import (
    SECTION_LENGTH,
    Block,
    Message,
    button,
    clip,
    context,
    facts,
    fitting,
    link,
    safe,
    section,
    title,
)

SITE_STOPPED, SITE_WORKING = "The site has stopped", "The site is working again"
# The characters that a message has for its groups.
ROOM = 8800


def weekly(week: date, standings: Sequence[Standing]) -> Message:
    return overview(f"Week of {week.day} {week:%b %Y}", standings)


def overview(heading: str, standings: Sequence[Standing]) -> Message:
    """Every programme is in exactly one group. `standings` come worst first."""
    groups = grouped(standings)
    total = tally(groups)
    blocks = [section(f"*{link(heading, settings.PORTFOLIO_PAGE)}*\n{total}")]
    shown, room = [group for group in groups if group != QUIET], ROOM
    for at, group in enumerate(shown):
        # Each has a double share of the room that is left, so the worst has the most.
        blocks.append(listing(group, groups[group], 2 * room // (len(shown) - at + 1)))
        room -= len(blocks[-1]["text"]["text"])
    if quiet := len(groups.get(QUIET, ())):
        blocks.append(context(f"Quiet, on track or within float: {quiet:,}"))
    return Message(f"{heading}. {total}", blocks)


def listing(name: str, standings: Sequence[Standing], room: int = SECTION_LENGTH) -> Block:
    """A line for each programme that there is room for, and then a count of the rest."""
    text = f"*{name} ({len(standings):,})*"
    for shown, standing in enumerate(standings):
        line = clip(f"\n• {title(standing.programme)}: {_in_brief(standing)}", 800)
        if len(text) + len(line) > min(room, SECTION_LENGTH) - 30:
            return section(f"{text}\n• and {len(standings) - shown:,} more")
        text += line
    return section(text)


def status(summary: Summary) -> Message:
    """Where one programme stands now, with every doubt."""
    programme, label = summary.programme, summary.badge.label
    why = safe(f"{summary.completion}." if summary.completion else summary.explanation, 1500)
    doubts = f" In doubt: {safe(', '.join(summary.doubts), 600)}." if summary.doubts else ""
    offer = None if summary.status in ENDED else site_button(programme, summary.open_blocks)
    said = section(f"*{title(programme)}*\n*{label}.* {why}{doubts}", offer)
    head = [said, facts(_figures(summary))]
    if asides := _asides(summary):
        head.append(context(" · ".join(asides)))
    lines = ([context(safe(line, 600))] for line in summary.caveat_lines)
    text = f"{safe(programme, 170)}: {label}. {why}{doubts}"
    return Message(text, fitting([head, *lines]))


def site_button(programme: Programme, blocks: Sequence[OpenBlock]) -> Block:
    if any(block.task == SITE for block in blocks):
        return button(SITE_WORKING, f"task_news:{programme.pk}:{SITE}", Kind.UNBLOCKED)
    return button(SITE_STOPPED, "site_news", f"{Kind.BLOCKED}:{programme.pk}")


def _figures(summary: Summary) -> list[tuple[str, str]]:
    def shown(value: date | None) -> str:
        return day(value, summary.as_of_date) if value else "Not known"

    drift = f" (first {shown(summary.first_target_date)})" if summary.drift_days else ""
    earliest = "No earlier than " if summary.no_earlier_than else ""
    pairs = [
        ("Target", shown(summary.target_date) + drift),
        ("Forecast", "" if summary.complete_date else earliest + shown(summary.forecast_date)),
        ("Task", "" if _is_spent_and_done(summary) else summary.binding_task_name),
        ("Owner" if summary.binding_task else "Manager", summary.owner_name),
        ("Cause", _cause(summary)),
        ("Manager", summary.manager_name if summary.cause == SITE and summary.binding_task else ""),
        ("Late tasks", summary.lateness),
    ]
    return [(label, safe(value)) for label, value in pairs if value]


def _asides(standing: Standing) -> list[str]:
    news = standing.news if isinstance(standing, Summary) else []
    said = [f"New since the review: {', '.join(news)}"] if news else []
    said += standing.remarks
    said += ["Confidential"] if standing.programme.confidential else []
    return [safe(each, 200) for each in said]


def _in_brief(standing: Standing) -> str:
    found = [f"*{standing.badge.label}*", _finding(standing)]
    said = [", ".join(filter(None, found))]
    if standing.no_earlier_than and standing.forecast_date:
        said.append(f"No earlier than {day(standing.forecast_date, standing.as_of_date)}")
    return " · ".join([*said, *(safe(each, 200) for each in standing.doubts), *_asides(standing)])


def _finding(standing: Standing) -> str:
    """The figure, the cause and who must act."""
    days = count_days(abs(standing.impact_days))
    task = f"{safe(standing.binding_task_name, 50)} ({safe(standing.owner_name, 40)})"
    if standing.completion:
        return standing.completion
    if standing.blocked and standing.verdict != Verdict.CRITICAL_PATH_SLIP:
        return f"with {safe(standing.open_blocks[0].owner, 40)}"
    match standing.verdict:
        case Verdict.CRITICAL_PATH_SLIP if standing.cause == SITE:
            return f"*+{days}*, with {safe(standing.manager_name, 40)}. Cause: {_cause(standing)}"
        case Verdict.CRITICAL_PATH_SLIP if cause := _cause(standing):
            return f"*+{days}*, now with {task}. Cause: {safe(cause, 50)}"
        case Verdict.CRITICAL_PATH_SLIP:
            return f"*+{days}*, caused by {task}"
        case Verdict.DATE_MOVED:
            return f"target {days} {'later' if standing.impact_days >= 0 else 'earlier'}"
        case Verdict.FLOAT_EXHAUSTED:
            return "spent by a task that is now done" if _is_spent_and_done(standing) else task
        case Verdict.CONTEXT_INCOMPLETE:
            return safe(standing.rationale[:1].lower() + standing.rationale[1:-1], 200)
    names = [safe(each.name, 40) for each in standing.unconfirmed_tasks if each.moves_target]
    return f"the date moves if still open: {listed(names, 2)}" if names else ""


def _cause(standing: Standing) -> str:
    """The cause's name, where it is not the task whose owner must act."""
    return "" if standing.cause == standing.binding_task else standing.cause_name


def _is_spent_and_done(standing: Standing) -> bool:
    return standing.verdict == Verdict.FLOAT_EXHAUSTED and standing.binding_task_done


# Released names.
def digest(week: date, readings: Sequence[Standing], unread: Sequence[Programme]) -> Message:
    return weekly(week, [*readings, *map(summary_of, unread)])
