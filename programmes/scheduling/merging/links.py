"""Merge a network's links, without a loop and without holding up work that has begun."""

from collections.abc import Mapping
from dataclasses import replace

from programmes.scheduling.bridge import waited_for
from programmes.scheduling.merging.values import Remark, Running, called
from programmes.scheduling.plan import Link, LinkKind, Plan, Task


class LinkMerger:
    """Edits `tasks`, in which a task that the playbook has added has no links yet."""

    def __init__(
        self,
        tasks: dict[str, Task],
        running: Running,
        passed: frozenset[str],
        remarks: list[Remark],
    ) -> None:
        self.tasks, self.running, self.passed, self.remarks = tasks, running, passed, remarks
        # The open tasks that the playbook puts ahead of work that has begun, with that work.
        self.overtaken: dict[str, list[str]] = {}

    def merge(self, old: Plan, new: Plan, end_key: str) -> None:
        before = {task.key: task for task in old.tasks}
        pairs = [(before.get(task.key, Task(task.key)), task) for task in new.tasks]
        # A new task's own links go first, so that a loop is broken at the work that follows it.
        pairs.sort(key=lambda pair: self.running.plan.task(pair[1].key) is not None)
        changes = [(now.key, self._wanted(was, now)) for was, now in pairs]
        own = dict(self.tasks)
        # Every cut is made before any link, so that reversing one does not pass through a loop.
        for key, wanted in changes:
            for predecessor in (each for each, links in wanted.items() if not links):
                self._set(key, predecessor, ())
        looped = [key for key, wanted in changes if not self._link_all(key, wanted)]
        for key in looped:
            self._put_back(own[key])
        needed = waited_for({task.key: task for task in new.tasks}, [new.end_key])
        for key, followers in self.overtaken.items():
            self._hold_the_end(key, followers, end_key if key in needed else "")
        for was, now in pairs:
            self._merge_soft_links(was, now)
            self._show_undone_cuts(was, own)

    def _wanted(self, old: Task, new: Task) -> dict[str, tuple[Link, ...]]:
        """The task's new links, by each predecessor whose links are to change."""
        own, wanted = self.tasks[new.key], {}
        for key in dict.fromkeys(link.predecessor for link in (*new.links, *old.links)):
            was, now, here = (set(_to(task, key)) for task in (old, new, own))
            if key not in self.tasks or now in (was, here):
                continue
            if here == was:
                wanted[key] = _to(new, key)
            else:
                self._conflict(own, key, "this programme has changed that link too")
        if not self._is_under_way(own.key):
            return wanted
        is_open = own.key not in self.running.done | self.passed
        for key, links in list(wanted.items()):
            if is_open and all(map(_holds_finish, (*links, *_to(own, key)))):
                continue
            del wanted[key]
            if links and not _to(own, key) and key not in self.running.done:
                self.overtaken.setdefault(key, []).append(own.key)
        return wanted

    def _link_all(self, key: str, wanted: Mapping[str, tuple[Link, ...]]) -> bool:
        is_whole = True
        for predecessor, links in wanted.items():
            if links and self._waits(predecessor, key):
                self._conflict(self.tasks[key], predecessor, "it would make a loop here")
                is_whole = False
            elif links:
                self._set(key, predecessor, links)
        return is_whole

    def _put_back(self, own: Task) -> None:
        """A link that was cut to make way for one that cannot be made."""
        for key in dict.fromkeys(link.predecessor for link in own.links):
            if not _to(self.tasks[own.key], key) and not self._waits(key, own.key):
                self._set(own.key, key, _to(own, key))

    def _hold_the_end(self, key: str, followers: list[str], end_key: str) -> None:
        task, follower = self.tasks[key], self.tasks[followers[0]]
        stands = "is finished" if follower.key in self.running.done else "has begun"
        if follower.key in self.passed:
            stands = "later work has passed"
        text = f"{called(task)} comes before {called(follower)}, which {stands}. It is still to do"
        if end_key and not (self._is_under_way(end_key) or self._waits(key, end_key)):
            if not self._waits(end_key, key, under_way=False):
                self._set(end_key, key, (Link(key),))
            text += f", and {called(self.tasks[end_key])} waits for it"
        self.remarks.append(Remark(key, f"{text}.", is_conflict=True))

    def _merge_soft_links(self, old: Task, new: Task) -> None:
        own = self.tasks[new.key]
        if own.key in self.running.done:
            return
        firmed = set(old.soft_links) - set(new.soft_links)
        softened = (key for key in new.soft_links if key not in old.soft_links)
        keys = dict.fromkeys((*own.soft_links, *softened))
        soft = tuple(key for key in keys if key not in firmed and _to(own, key))
        self.tasks[own.key] = replace(own, soft_links=soft)

    def _show_undone_cuts(self, old: Task, own: Mapping[str, Task]) -> None:
        """A new step between two tasks joins them again, though the programme had parted them."""
        for key in dict.fromkeys(link.predecessor for link in old.links):
            if key not in own or key in self.running.done or _to(own[old.key], key):
                continue
            if self._waits(old.key, key) and key not in waited_for(own, [old.key]):
                text = (
                    f"This programme had stopped {called(own[old.key])} waiting for "
                    f"{called(own[key])}. Through the playbook's new links it waits again."
                )
                self.remarks.append(Remark(old.key, text, is_conflict=True))

    def _is_under_way(self, key: str) -> bool:
        return key in self.running.done or key in self.running.begun or key in self.passed

    def _waits(self, key: str, other: str, *, under_way: bool = True) -> bool:
        """Whether a task waits for another at any remove, even through work that is `under_way`."""
        tasks = {k: t for k, t in self.tasks.items() if under_way or not self._is_under_way(k)}
        return other in waited_for(tasks, [key])

    def _set(self, key: str, predecessor: str, links: tuple[Link, ...]) -> None:
        task = self.tasks[key]
        others = (link for link in task.links if link.predecessor != predecessor)
        self.tasks[key] = replace(task, links=(*others, *links))

    def _conflict(self, own: Task, predecessor: str, why: str) -> None:
        text = (
            f"{called(own)}: the playbook has changed how it waits for "
            f"{called(self.tasks[predecessor])}. That is not taken, as {why}."
        )
        self.remarks.append(Remark(own.key, text, is_conflict=True))


def passed_over(running: Running) -> frozenset[str]:
    """Tasks that were due, have no news, and had to finish before work that has since begun."""
    under_way = running.done | running.begun
    tasks = {task.key: task for task in running.plan.tasks}
    in_series = waited_for(tasks, under_way, by=lambda link: link.kind == LinkKind.FS)
    return running.due.intersection(in_series) - under_way


def _to(task: Task, predecessor: str) -> tuple[Link, ...]:
    return tuple(link for link in task.links if link.predecessor == predecessor)


def _holds_finish(link: Link) -> bool:
    return link.kind in (LinkKind.FF, LinkKind.SF)
