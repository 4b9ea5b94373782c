"""Take the headings out of an outline, and hand what they carry to the tasks under them."""

import math
from collections.abc import Callable
from fractions import Fraction

from programmes.formats.limits import MAX_LINKS, check_count
from programmes.formats.outline import Item, Outline
from programmes.formats.spelling import TypedLink
from programmes.scheduling.network import Timing
from programmes.scheduling.plan import Link, LinkKind

Timings = dict[str, Timing]


def tasks_of(outline: Outline) -> list[Item]:
    """The items that are tasks, each with the dates and the owner of its headings."""
    notes = outline.notes
    planned = {item.parent for item in outline.items if _is_timed(item) or item.heading}
    cited = {link.predecessor for item in outline.items for link in item.links}
    planned |= {item.parent for item in outline.items if item.links or item.key in cited}
    parents = {item.parent for item in outline.items}
    for item in outline.items:
        # Asana's subtasks are often a checklist, with the dates on their parent.
        if item.heading and item in parents and item not in planned and _is_timed(item):
            item.heading = False
    _pass_on_troubles(outline.items)
    tasks = []
    for item in outline.items:
        above = item.headings()
        if not all(each.active for each in (item, *above)):
            notes.ignored("Inactive tasks, with their links", item.key)
        elif above and not above[0].heading:
            notes.ignored("Subtasks with no dates or duration of their own", item.name or item.key)
        elif item.heading:
            notes.ignored("Headings, whose links pass to their tasks", item.name or item.key)
        else:
            tasks.append(item)
            for heading in above:
                _inherit(item, heading)
            if not item.done and any(heading.done for heading in above):
                notes.assumed("These stay open, though their heading is finished", item.key)
    return tasks


def _pass_on_troubles(items: list[Item]) -> None:
    """A row that is no task must not take its bad news with it."""
    troubled = [item for item in items if (item.stopped or item.at_risk) and not item.done]
    # A heading over a task in trouble may only be summing that up.
    explained = {heading for item in troubled for heading in item.headings()}
    telling = {item for item in troubled if item.heading} - explained
    for item in items:
        for heading in telling.intersection(item.headings()):
            item.stopped, item.at_risk = heading.stopped, heading.at_risk
    for item in troubled:
        if item.parent and not item.parent.heading:
            item.parent.at_risk = True


class Linker:
    """Turns links between items into links between tasks."""

    def __init__(self, outline: Outline, tasks: list[Item]) -> None:
        self.outline, self.tasks = outline, tasks
        self.items = {item.key: item for item in outline.items}
        self.under: dict[Item, list[Item]] = {}
        for task in tasks:
            for item in (task, *task.headings()):
                self.under.setdefault(item, []).append(task)
        self._ends: dict[Item, tuple[list[Item], list[Item]]] = {}

    def links(self, timings: Callable[[], Timings]) -> dict[str, tuple[Link, ...]]:
        """A link on a heading's finish holds for every task in it, and so does one to its start.

        Its start, as a predecessor, and its finish, as a follower, are each one task's: whichever
        `timings` puts first or last.
        """
        found: dict[str, dict[Link, None]] = {task.key: {} for task in self.tasks}
        count = 0
        for item in self.outline.items:
            for typed in item.links:
                before = self.items[typed.predecessor]
                if not self._can_link(before, item):
                    continue
                sources = self._sources(before, typed.kind, timings)
                followers = self._followers(item, typed.kind, timings)
                count += len(sources) * len(followers)
                check_count(count, MAX_LINKS, "links")
                lag = self._lag(typed, before, item)
                links = [Link(source.key, typed.kind, lag, typed.lag.elapsed) for source in sources]
                for follower in followers:
                    found[follower.key].update(dict.fromkeys(links))
        return {key: tuple(links) for key, links in found.items()}

    def last_of(self, item: Item, timings: Timings) -> Item:
        tasks = self._first_and_last(item)[1]
        return max(reversed(tasks), key=lambda t: timings[t.key].finish_date if timings else 0)

    def _can_link(self, before: Item, after: Item) -> bool:
        pair = f"{before.key} to {after.key}"
        if before in after.headings() or after in before.headings():
            self.outline.notes.ignored("Links between a heading and its own tasks", pair)
            return False
        if before not in self.under or after not in self.under:
            self.outline.notes.ignored("Links to empty headings or to tasks left out", pair)
            return False
        return True

    def _sources(self, item: Item, kind: LinkKind, timings: Callable[[], Timings]) -> list[Item]:
        first, last = self._first_and_last(item)
        if kind in (LinkKind.FS, LinkKind.FF):
            return last
        if len(first) == 1:
            return first
        self.outline.notes.approximated("A heading's start is that of its first task", item.key)
        dates = timings()
        return [min(first, key=lambda task: dates[task.key].start_date if dates else 0)]

    def _followers(self, item: Item, kind: LinkKind, timings: Callable[[], Timings]) -> list[Item]:
        first, last = self._first_and_last(item)
        if kind in (LinkKind.FS, LinkKind.SS):
            return first
        if len(last) == 1:
            return last
        self.outline.notes.approximated("A heading's finish is that of its last task", item.key)
        return [self.last_of(item, timings())]

    def _first_and_last(self, item: Item) -> tuple[list[Item], list[Item]]:
        """The tasks under an item that follow no other there, and those that none follows."""
        if not item.heading:
            return [item], [item]
        if item not in self._ends:
            tasks = self.under[item]
            keys = {task.key for task in tasks}
            pairs = [
                (link.predecessor, task.key)
                for task in tasks
                for link in task.links
                if link.predecessor in keys and link.kind == LinkKind.FS and link.lag.days >= 0
            ]
            followed, following = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
            self._ends[item] = (
                [task for task in tasks if task.key not in following] or tasks,
                [task for task in tasks if task.key not in followed] or tasks,
            )
        return self._ends[item]

    def _lag(self, link: TypedLink, before: Item, after: Item) -> int:
        days = link.lag.days
        if link.percent:
            days *= (before.length.days if before.length else Fraction(0)) / 100
            self.outline.notes.approximated("Percentage lags are fixed in days", after.key)
        if days.denominator > 1:
            self.outline.notes.approximated("Part-day lags are rounded up", after.key)
        return math.ceil(days)


def _is_timed(item: Item) -> bool:
    return bool(item.length or item.start_date or item.finish_date)


def _inherit(task: Item, heading: Item) -> None:
    task.owner = task.owner or heading.owner
    task.role = task.role or heading.role
    task.off_site |= heading.off_site
    starts = filter(None, (task.not_before_date, heading.not_before_date))
    task.not_before_date = max(starts, default=None)
    task.deadline_date = min(
        filter(None, (task.deadline_date, heading.deadline_date)), default=None
    )
