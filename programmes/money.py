"""What days cost. Only a signed-in user's pages, sheets and API answers ever hold an amount."""

from django.conf import settings

from programmes.access import Action, AnyUser, can
from programmes.models import Programme


def sees_costs(user: AnyUser) -> bool:
    return can(user, Action.SEE_COSTS)


def cost_of(days: int | None, programme: Programme, user: AnyUser) -> int | None:
    """Of so many calendar days. None where it is unknown, or is not theirs to see."""
    if days is None or programme.daily_cost is None or not sees_costs(user):
        return None
    return days * programme.daily_cost


def amount(cost: int) -> str:
    return f"{'−' if cost < 0 else ''}{settings.CURRENCY}{abs(cost):,}"
