"""Which programmes are about the same store, so that nobody starts one twice by mistake."""

import re

from programmes.access import Actor, visible_to
from programmes.folding import fold
from programmes.models import Programme, ProgrammeKind

Status = Programme.Status


def words_of(name: str) -> list[str]:
    """Without case, accents or punctuation."""
    return re.findall(r"[^\W_]+", fold(name).replace("'", "")) or [name]


def programmes_for(store: str, actor: Actor) -> list[Programme]:
    """Those that are not cancelled, and that exist for the actor."""
    standing, words = visible_to(actor).exclude(status=Status.CANCELLED), words_of(store)
    stores = standing.values_list("pk", "store")
    return list(standing.filter(pk__in=[pk for pk, name in stores if words_of(name) == words]))


def twin_warnings(programme: Programme, actor: Actor) -> list[str]:
    """For a programme that is being started. One that the actor may not see is not mentioned."""
    return [
        f"{other.store} has a programme already: {other.reference} "
        f"({other.kind}, {other.get_status_display().lower()})."
        for other in programmes_for(programme.store, actor)
        if other.pk != programme.pk
        # A store opens once and closes once, but is refitted many times.
        if other.status != Status.COMPLETE or other.kind == programme.kind != ProgrammeKind.REFIT
    ]
