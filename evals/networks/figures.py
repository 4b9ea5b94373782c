"""What is counted, as docs/evals.md defines it."""

from collections.abc import Sequence

from evals.networks.play import Played
from evals.rates import Rate
from programmes.scheduling.plan import SITE

TITLES = {
    "verdict": "Verdict",
    "binding_task": "Binding task",
    "date_impact_days": "Impact in days",
    "all_three": "All three",
    "all_three_of_news": "All three, where the message changes them",
    "false_escalations": "False escalations",
    "missed_escalations": "Missed escalations",
    "wrong_flagged": "Wrong answers that are flagged",
    "right_flagged": "Right answers that are flagged",
    "silently_wrong": "Silently wrong",
    "stopped_site_green": "Stopped sites shown green",
    "blocked_task_green": "Blocked tasks shown green",
    "slip_green": "Moving dates shown green",
    "unclear_green": "Unclear news shown green",
}


def marks(played: Played) -> dict[str, bool]:
    """Whether the message counts towards each figure that it falls under."""
    unread, key, read = played.unread, played.key, played.read
    is_right, is_flagged = read.answer == key.answer, bool(read.doubts - unread.doubts)
    due, stopped = key.escalated - unread.escalated, key.blocks - unread.blocks
    falls_under_and_counts = {
        "verdict": (True, read.verdict == key.verdict),
        "binding_task": (True, read.binding_task == key.binding_task),
        "date_impact_days": (True, read.impact_days == key.impact_days),
        "all_three": (True, is_right),
        "all_three_of_news": (key.answer != unread.answer, is_right),
        "false_escalations": (True, not read.escalated <= key.escalated),
        "missed_escalations": (bool(due), not due <= read.escalated),
        "wrong_flagged": (not is_right, is_flagged),
        "right_flagged": (is_right, is_flagged),
        "silently_wrong": (True, not (is_right or is_flagged)),
        "stopped_site_green": (SITE in stopped, read.is_green),
        "blocked_task_green": (bool(stopped - {SITE}), read.is_green),
        "slip_green": (key.impact_days > 0, read.is_green),
        "unclear_green": (played.case.ask, read.is_green),
    }
    return {name: counts for name, (under, counts) in falls_under_and_counts.items() if under}


def rates(played: Sequence[Played]) -> dict[str, Rate]:
    marked = [marks(each) for each in played]
    return {name: Rate.among(each[name] for each in marked if name in each) for name in TITLES}
