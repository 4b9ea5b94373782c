"""Signs that a file is being imported over the wrong playbook or programme."""

from programmes.access import Actor, visible_to
from programmes.formats.imported import ImportedPlan
from programmes.models import Playbook, Programme
from programmes.stores import words_of
from reviews.splitting.words import ORDINARY


def another_store(
    imported: ImportedPlan, file_stem: str, programme: Programme, actor: Actor
) -> list[str]:
    """A file's own title is evidence. Its file name is so only if that names another programme."""
    title, here = words_of(imported.name), words_of(programme.store)
    if title == here or _holds(title, words_of(programme.reference)):
        return []
    # Leeds North's file holds the name Leeds too, so the longest name wins.
    others = visible_to(actor).exclude(pk=programme.pk).values_list("store", "reference")
    named = [
        (len(words), f" ({reference} {store})")
        for store, reference in others
        for words in (words_of(store), words_of(reference))
        if _holds(title, words) and not (_holds(title, here) and len(words) <= len(here))
    ]
    if not named and not set(title) & set(here):
        # People call a file by its town alone.
        named = [(1, f" ({ref} {store})") for store, ref in others if _town(store) in title]
    is_titled = imported.name != file_stem or any(x.field == "plan_name" for x in imported.columns)
    is_its_playbook = programme.playbook and title == words_of(programme.playbook.name)
    if not named and (not is_titled or is_its_playbook or _holds(title, here)):
        return []
    return [
        f"This file is for “{imported.name}”{max(named)[1] if named else ''}, "
        f"but it is imported as a newer copy of {programme}."
    ]


def another_kind(kind: str, saved: Playbook | Programme) -> list[str]:
    if kind in ("", saved.kind):
        return []
    return [f"The file's kind is {kind}, but “{saved}” keeps its own, {saved.kind}."]


def _town(store: str) -> str:
    return next((word for word in words_of(store) if word not in ORDINARY), "")


def _holds(words: list[str], part: list[str]) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(words)} "
