"""Why a programme is late, and when a task or the programme is due. Never with money."""

from collections.abc import Sequence

from django.conf import settings

from programmes.scheduling.plan import Method
from programmes.scheduling.words import count_days
from reviews.models import DelayRow, Summary
from reviews.queries.delays import DelayLog
from reviews.queries.snapshots import Snapshot
from reviews.rules import TaskPosition, advice_words
from reviews.rules.phrases import day
from reviews.rules.whatif import Advice
from slackbot.layouts.blocks import Block, Message, context, fitting, link, safe, section, title

MOST_ROWS, MOST_TO_ASK = 3, 5


def why(summary: Summary, log: DelayLog, advice: Advice | None, *, with_words: bool) -> Message:
    """A note may have been written privately, so a channel is not shown its words."""
    groups = [[_verdict(summary)]]
    if rows := sorted((r for r in log.rows if r.days > 0), key=lambda row: -row.days):
        groups.append(_delays(rows, log, with_words=with_words))
    if advice:
        groups.append(_way_back(summary, advice))
    return _with_doubts(summary, f"{summary.badge.label}. {_explanation(summary)}", groups)


def why_in_brief(summary: Summary) -> Message:
    rest = f"The plan is too large for me to say more here. The rest is on {_page(summary)}."
    text = f"{summary.badge.label}. {_explanation(summary)}"
    return _with_doubts(summary, text, [[_verdict(summary), context(rest)]])


def opening(summary: Summary, doubt: str, *, with_odds: bool) -> Message:
    on, target, forecast = summary.as_of_date, summary.target_date, summary.forecast_date
    if summary.completion:
        said = f"{summary.completion}."
    else:
        earliest = "no earlier than " if summary.no_earlier_than else ""
        said = f"The forecast is {f'{earliest}{day(forecast, on)}' if forecast else 'not known'}"
        said += f", and the target is {day(target, on)}." if target else "."
    lead = f"{doubt} {said}".strip()
    odds = [context(safe(summary.odds_line, 600))] if with_odds and not summary.completion else []
    return _with_doubts(
        summary, f"{lead} {summary.badge.label}.", [[_verdict(summary, lead), *odds]]
    )


def task(summary: Summary, snapshot: Snapshot, position: TaskPosition) -> Message:
    said = " ".join(filter(None, [_forecast(snapshot, position), _last_days(snapshot, position)]))
    name = f"*{safe(position.name)}* ({safe(position.owner or 'no owner')})"
    head = section(f"*{title(summary.programme)}*\n{name}\n{safe(said, 600)}")
    standing = context(safe(f"The programme: {summary.badge.label}. {_explanation(summary)}", 600))
    return _with_doubts(summary, f"{position.name}. {said}", [[head, standing]])


def _with_doubts(summary: Summary, text: str, groups: Sequence[Sequence[Block]]) -> Message:
    lines = ([context(safe(line, 600))] for line in summary.caveat_lines[:MOST_ROWS])
    return Message(
        f"{safe(summary.programme, 170)}: {safe(text, 1500)}", fitting([*groups, *lines])
    )


def _explanation(summary: Summary) -> str:
    doubts = f" In doubt: {', '.join(summary.doubts)}." if summary.doubts else ""
    return f"{summary.completion}." if summary.completion else summary.explanation + doubts


def _verdict(summary: Summary, lead: str = "") -> Block:
    lines = [f"*{title(summary.programme)}*", safe(lead, 300)]
    if not (lead and summary.completion):
        lines.append(f"*{summary.badge.label}.* {safe(_explanation(summary), 2000)}")
    return section("\n".join(filter(None, lines)))


def _delays(rows: Sequence[DelayRow], log: DelayLog, *, with_words: bool) -> list[Block]:
    lines = ["*Where the days went*"]
    for row in rows[:MOST_ROWS]:
        reason = f" Reason: {row.reason_label.lower()}." if row.reason else ""
        words = f" “{safe(row.words, 200)}”" if with_words and row.words else ""
        what = safe(row.what.rstrip("."), 200)
        lines.append(
            f"• *+{count_days(row.days)}* on {day(row.on, log.on)}: {what}.{reason}{words}"
        )
    rest = []
    if smaller := rows[MOST_ROWS:]:
        rest.append(f"Smaller delays add {count_days(sum(row.days for row in smaller))}.")
    if won := -sum(row.days for row in log.rows if row.days < 0):
        rest.append(f"Days in hand or won back take off {count_days(won)}.")
    return [section("\n".join(lines)), *([context(" ".join(rest))] if rest else [])]


def _way_back(summary: Summary, advice: Advice) -> list[Block]:
    lines = ["*The way back*", safe(advice_words.finding(advice, summary.as_of_date), 400)]
    lines += [f"• {safe(words, 130)}" for _, words in advice.changes]
    blocks = [section("\n".join(lines))]
    lines = [*advice_words.cautions(advice), advice_words.question(advice)]
    lines += [
        f"• {safe(each.name)} ({safe(each.owner or 'no owner')})"
        for each in advice.to_ask[:MOST_TO_ASK]
    ]
    if any(lines):
        blocks.append(section("\n".join(filter(None, lines))))
    page = _page(summary)
    if advice.to_ask and advice.method == Method.NETWORK:
        blocks.append(context(f"{safe(summary.manager_name)} can give the limits on {page}."))
    elif advice.changes:
        blocks.append(context(f"Nothing has been changed. Try it on {page}."))
    return blocks


def _page(summary: Summary) -> str:
    return link("the programme's page", settings.PROGRAMME_PAGE, summary.programme.reference)


def _forecast(snapshot: Snapshot, task: TaskPosition) -> str:
    on = snapshot.on
    if task.finish_date is None:
        return "It is done." if task.done else "Its dates are not known."
    finish = day(task.finish_date, on)
    if task.done:
        return f"It finished on {finish}."
    if task.blocked_since_date:
        since = day(task.blocked_since_date, on)
        return f"It has been blocked since {since}, and finishes no earlier than {finish}."
    if task.finish_date < on:
        return f"It was due on {finish}, and has not been reported done."
    when = f"{'no earlier than' if snapshot.outcome.blocked else 'on'} {finish}"
    if task.started_date:
        return f"It started on {day(task.started_date, on)}, and is forecast to finish {when}."
    if task.start_date and task.start_date < on:
        return f"It was due to start on {day(task.start_date, on)}, and to finish {when}."
    start = f"start on {day(task.start_date, on)} and " if task.start_date else ""
    return f"It is forecast to {start}finish {when}."


def _last_days(snapshot: Snapshot, task: TaskPosition) -> str:
    if last := snapshot.last_days.get(task.key):
        return advice_words.last_safe_days(last, snapshot.on)
    if task.done or not snapshot.last_days:
        return "Its last safe day is not known." if snapshot.outcome.missing else ""
    return "It does not lead to the end, so it has no last safe day."
