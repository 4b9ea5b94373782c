from django.db import transaction

from programmes.access import Action, Actor, require
from programmes.models import Calendar
from programmes.refusals import validate
from programmes.register import lock_register


@transaction.atomic
def add_calendar(*, calendar: Calendar, actor: Actor = None) -> Calendar:
    """Save a new calendar, unless one of its name is on file with the same days."""
    require(actor, Action.EDIT_CALENDAR)
    lock_register()
    same = {name: getattr(calendar, name) for name in ("name", "weekdays", "country", "region")}
    if twin := Calendar.objects.filter(**same).first():
        return twin
    validate(calendar)
    calendar.save()
    return calendar
