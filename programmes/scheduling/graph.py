"""The order that links impose on tasks, which are known here by their place in the playbook."""

from collections.abc import Collection, Iterable, Sequence

Predecessors = Sequence[Sequence[int]]


def upstream_first(predecessors: Predecessors) -> list[int]:
    """Every task after all that it waits for. Tasks in or behind a loop are left out."""
    waiting = [len(before) for before in predecessors]
    followers = _reversed(predecessors)
    order = [task for task, count in enumerate(waiting) if not count]
    for task in order:
        for follower in followers[task]:
            waiting[follower] -= 1
            if not waiting[follower]:
                order.append(follower)
    return order


def leading_to(predecessors: Predecessors, tasks: Iterable[int]) -> set[int]:
    """Those tasks, and all that they wait for at any remove."""
    found = set(tasks)
    queue = list(found)
    for task in queue:
        for predecessor in predecessors[task]:
            if predecessor not in found:
                found.add(predecessor)
                queue.append(predecessor)
    return found


def following(predecessors: Predecessors, tasks: Collection[int]) -> set[int]:
    """Those tasks, and all that wait for them at any remove."""
    return leading_to(_reversed(predecessors), tasks) if tasks else set()


def _reversed(predecessors: Predecessors) -> list[list[int]]:
    followers: list[list[int]] = [[] for _ in predecessors]
    for task, before in enumerate(predecessors):
        for predecessor in before:
            followers[predecessor].append(task)
    return followers


def loops(predecessors: Predecessors) -> list[list[int]]:
    """Loops that share no task, each in running order from its first task in the playbook."""
    settled = set(upstream_first(predecessors))
    found = []
    for root in range(len(predecessors)):
        trail = {} if root in settled else {root: iter(predecessors[root])}
        stack = list(trail)
        while stack:
            step = next((task for task in trail[stack[-1]] if task not in settled), None)
            if step is None:
                settled.add(stack.pop())
            elif step in trail:
                loop = [stack.pop()]
                while loop[-1] != step:
                    loop.append(stack.pop())
                settled.update(loop)
                first = loop.index(min(loop))
                found.append(loop[first:] + loop[:first])
            else:
                trail[step] = iter(predecessors[step])
                stack.append(step)
    return sorted(found)
