"""Later work is evidence, not proof, that the overdue tasks before it are finished."""

from collections.abc import Collection, Iterable
from datetime import date

from programmes.scheduling.plan import Method, Plan
from reviews.rules.facts import Fact, Kind
from reviews.rules.plans import current_plan, positions
from reviews.rules.state import State, as_of


def done_as_planned(plan: Plan, state: State, facts: Iterable[Fact], on: date) -> list[Fact]:
    """To offer, never to record unasked: a `done` for each overdue task before any that these
    facts show to have started or finished.
    """
    later = {fact.task for fact in facts if fact.spec.shows_start or fact.kind == Kind.DONE}
    earlier = _finished_before(current_plan(plan, state), later) if later else set()
    return [
        Fact(Kind.DONE, on, each.key, date=each.finish_date)
        for each in (positions(plan, as_of(state, on)) if earlier else ())
        if each.key in earlier and not each.done and each.finish_date and each.finish_date < on
    ]


def _finished_before(plan: Plan, later: Collection[str]) -> set[str]:
    if plan.method == Method.ALLOWANCE:
        chain = plan.chain or ()
        last = max((chain.index(key) for key in later if key in chain), default=0)
        return set(chain[:last]) - set(later)
    links = {task.key: task.links for task in plan.tasks}
    found: set[str] = set()
    queue = [key for key in later if key in links]
    for key in queue:
        new = {link.predecessor for link in links[key]} - found
        found |= new
        queue += new & links.keys()
    return found - set(later)
