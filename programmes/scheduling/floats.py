"""What the passes say about float and about the path that sets the end."""

from collections.abc import Mapping, Sequence
from datetime import date

from programmes.scheduling.passes import NEVER, Dates, Deadlines, Edge, Edges, Network


def live_edges(
    network: Network, dates: Dates, delays: Sequence[int], done: Mapping[int, date]
) -> Edges:
    """Every link but those that a task has overtaken by starting or finishing out of sequence."""
    edges = list(network.edges)
    for task in (*done, *network.started):
        edges[task] = [x for x in edges[task] if network.slack(task, x, dates, delays[task]) >= 0]
    return edges


def total_floats(
    network: Network,
    dates: Dates,
    target: int,
    delays: Sequence[int],
    edges: Edges,
    deadlines: Deadlines = (),
) -> list[int | None]:
    """How many of its own days each task can move before the end passes the target."""
    late = network.backward(target, delays, edges, deadlines)
    between = network.days_between
    floats: list[int | None] = []
    for task, (start, finish) in enumerate(zip(late.starts, late.finishes, strict=True)):
        if start == NEVER:
            floats.append(None)
            continue
        days = between(task, dates.starts[task], start)
        if start & 1 and not dates.starts[task] & 1 and dates.starts[task] > start:
            days -= 1  # A milestone on the morning after the target has missed it.
        if (delays[task] < 0 or task in network.started) and finish < NEVER:
            days = min(days, between(task, dates.finishes[task], finish))
        floats.append(days)
    return floats


def free_floats(network: Network, dates: Dates, edges: Edges) -> list[int | None]:
    """How far each task can move before it moves another, or the end."""
    spare = [NEVER] * len(edges)
    between, starts, finishes = network.days_between, dates.starts, dates.finishes
    start_limits, finish_limits = list(spare), list(spare)
    for task in range(len(edges)) if network.end is None else [network.end]:
        finish_limits[task] = dates.end
    for task, links in enumerate(edges):
        for predecessor, from_finish, to_finish, lag, elapsed in links:
            tick = finishes[task] if to_finish else starts[task]
            if lag:
                tick = network.unlagged(tick, lag, elapsed)
            limits = finish_limits if from_finish else start_limits
            if tick < limits[predecessor]:
                limits[predecessor] = tick
    for ticks, limits in ((starts, start_limits), (finishes, finish_limits)):
        for task, limit in enumerate(limits):
            if limit < NEVER and (days := between(task, ticks[task], limit)) < spare[task]:
                spare[task] = days
    return [None if days == NEVER else days if days > 0 else 0 for days in spare]


def last_tasks(network: Network, dates: Dates) -> list[int]:
    """The tasks whose finish is the programme's end."""
    if network.end is not None:
        return [network.end]
    # The evening of one day and the morning of the next are one moment.
    moment = (dates.end + 1) >> 1
    return [task for task, tick in enumerate(dates.finishes) if (tick + 1) >> 1 == moment]


def drivers(network: Network, dates: Dates, delays: Sequence[int]) -> dict[int, list[Edge]]:
    """Each task on a path that sets the end, with the links that hold it where it is."""
    found: dict[int, list[Edge]] = {}
    queue = last_tasks(network, dates)
    for task in queue:
        if task not in found:
            edges, delay = network.edges[task], delays[task]
            found[task] = [x for x in edges if network.slack(task, x, dates, delay) == 0]
            queue += [edge[0] for edge in found[task]]
    return found


def driving_path(network: Network, dates: Dates, delays: Sequence[int]) -> list[int]:
    """Those tasks in the order in which they start."""
    driving = drivers(network, dates, delays)
    return sorted((task for task in network.order if task in driving), key=dates.starts.__getitem__)


def furthest_upstream(network: Network, tasks: Sequence[int]) -> int:
    """Of those that follow none of the others, the first in the playbook."""
    if len(tasks) == 1:
        return tasks[0]
    passed, first = set(tasks), set(tasks)
    for task in network.order:
        if not passed.isdisjoint(network.predecessors[task]):
            passed.add(task)
            first.discard(task)
    return min(first)
