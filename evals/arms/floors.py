"""Counting late tasks, as today's report does. It reads tags and knows nothing of float."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evals.answers import NONE, Answer, yes_or_no
from evals.arms.arm import Reply
from evals.corpus.corpus import ALARMING_COUNT
from reviews.extracts import Extract
from reviews.rules import Kind, Verdict

_SIGNS = {Kind.SLIP: 1, Kind.RECOVERY: -1}


def overdue_count(extracts: Sequence[Extract]) -> Iterator[Reply]:
    for extract in extracts:
        yield from overdue_mem([extract])


def overdue_mem(extracts: Sequence[Extract]) -> Iterator[Reply]:
    days_late: Counter[str] = Counter()
    for extract in extracts:
        tags = sorted((e.fact for e in extract.entries if e.fact), key=lambda tag: tag.on)
        for tag in (tag for tag in tags if tag.kind in _SIGNS):
            days_late[tag.task] = max(0, days_late[tag.task] + _SIGNS[tag.kind] * (tag.days or 0))
        yield Reply(_report(extract, +days_late))


def _report(extract: Extract, days_late: Counter[str]) -> Answer:
    """An alarm blames the latest task, which is the best that a count can do."""
    is_alarming = len(days_late) >= ALARMING_COUNT
    key, days = days_late.most_common(1)[0] if is_alarming else (NONE, 0)
    task = extract.plan.task(key)
    quiet = Verdict.SLIP_ABSORBED if days_late else Verdict.ON_TRACK
    return Answer(
        verdict=Verdict.CRITICAL_PATH_SLIP if is_alarming else quiet,
        binding_task=key,
        owner=(task and task.owner) or extract.manager,
        date_impact_days=days,
        escalate_now=yes_or_no(is_alarming),
    )
