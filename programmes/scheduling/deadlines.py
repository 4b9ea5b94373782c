"""Float against hard deadlines, which MS Project and P6 fold into the total float they show."""

from programmes.scheduling import floats
from programmes.scheduling.network import start_tick
from programmes.scheduling.passes import NEVER, Network, evening, morning
from programmes.scheduling.plan import Plan


def deadline_floats(plan: Plan) -> dict[str, int]:
    """How far each task can move before it, or one that follows it, misses a deadline."""
    network = Network(plan)
    delays = network.no_delays
    dates = network.forward(start_tick(plan, network), delays, network.done)
    deadlines = [
        # A milestone that sits in the morning is due in the morning.
        (place, (evening if dates.finishes[place] & 1 else morning)(task.deadline_date))
        for place, task in enumerate(plan.tasks)
        if task.deadline_date and not task.done_date
    ]
    edges = floats.live_edges(network, dates, delays, network.done)
    spare = floats.total_floats(network, dates, NEVER, delays, edges, deadlines)
    return {key: days for key, days in zip(network.keys, spare, strict=True) if days is not None}
