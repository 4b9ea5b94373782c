"""The roles, as groups of permissions."""

from django.contrib.auth.models import Group, Permission
from django.db.models import Q

VIEWER = "Viewer"
HEAD_OF_PROGRAMME = "Head of programme"
PROGRAMME_MANAGER = "Programme manager"
PLAYBOOK_EDITOR = "Playbook editor"
ADMINISTRATOR = "Administrator"

_VIEWED = [
    "baseline",
    "calendar",
    "carriedstate",
    "change",
    "closedday",
    "delivery",
    "escalation",
    "firm",
    "note",
    "person",
    "playbook",
    "playbookrevision",
    "programme",
    "question",
    "reading",
    "reviewrun",
    "runentry",
    "statuschange",
    "task",
    "unreachableperson",
]
_VIEW = [f"view_{model}" for model in _VIEWED]
_MANAGE = ["add_programme", "change_programme", "add_note", "add_change", "add_person", "add_firm"]
_EDIT = [
    f"{verb}_{model}"
    for verb in ("view", "add", "change", "delete")
    for model in ("playbook", "playbooktask", "aliassuggestion")
]
_OURS = Q(content_type__app_label__in=["programmes", "reviews", "slackbot"])

PERMISSIONS = {
    VIEWER: _OURS & Q(codename__in=_VIEW),
    HEAD_OF_PROGRAMME: _OURS & Q(codename__in=[*_VIEW, "see_costs"]),
    PROGRAMME_MANAGER: _OURS & Q(codename__in=_VIEW + _MANAGE),
    PLAYBOOK_EDITOR: _OURS & Q(codename__in=_VIEW + _EDIT),
    ADMINISTRATOR: Q(),
}


def install(*, using: str) -> None:
    """Create the roles, keeping any permission that an administrator has added to one."""
    for name, wanted in PERMISSIONS.items():
        group, _ = Group.objects.using(using).get_or_create(name=name)
        group.permissions.add(*Permission.objects.using(using).filter(wanted))
