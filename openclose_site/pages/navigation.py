"""The sidebar of the whole site. An entry is shown only to those who can open it."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse

VIEW = "programmes.view_programme"
IMPORT = ("programmes.add_programme", "programmes.add_playbook")

# By heading: pages as (title, icon, URL name, each permission that opens it).
PAGES: dict[str, list[tuple[str, ...]]] = {
    "": [
        ("Portfolio", "space_dashboard", "portfolio", VIEW),
        ("Board pack", "print", "board-pack", VIEW),
        ("Days lost", "waterfall_chart", "estate", VIEW),
        ("Across programmes", "insights", "insights", VIEW),
        ("How the odds came out", "target", "odds", VIEW),
    ],
    "Plans": [("Import a plan", "upload_file", "import-plan", *IMPORT)],
    "Set-up": [
        ("First run", "rocket_launch", "first-run", "programmes.administer_programme"),
        ("API reference", "api", "api:openapi-view", VIEW),
    ],
}

# By heading: models, with their icons. Any other model in the admin goes under the last heading.
MODELS = {
    "Plans": {
        "programmes.programme": "storefront",
        "programmes.playbook": "menu_book",
        "programmes.person": "group",
        "programmes.firm": "apartment",
        "programmes.calendar": "calendar_month",
        "reviews.aliassuggestion": "label",
    },
    "Records": {
        "reviews.note": "sticky_note_2",
        "reviews.question": "contact_support",
        "reviews.change": "swap_horiz",
        "reviews.reading": "fact_check",
        "reviews.escalation": "campaign",
        "slackbot.delivery": "outbox",
        "reviews.reviewrun": "event_repeat",
        "reviews.runentry": "checklist",
        "programmes.baseline": "straighten",
        "reviews.carriedstate": "functions",
        "programmes.playbookrevision": "history",
        "reviews.modelcall": "neurology",
    },
    "Evals": {"evals.run": "science", "evals.failure": "rule"},
    "Set-up": {
        "auth.user": "key",
        "auth.group": "badge",
        "programmes.head": "supervisor_account",
        "slackbot.unreachableperson": "person_off",
        "axes.accessattempt": "lock",
        "openclose_site.apikey": "vpn_key",
    },
}
FOLDED = ("Records", "Evals", "Set-up")


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    groups: dict[str, list[dict[str, Any]]] = {heading: [] for heading in ("", *MODELS, *PAGES)}
    permitted = {
        model["model"]._meta.label_lower: model
        for app in admin.site.get_app_list(request)
        for model in app["models"]
        if model["admin_url"]
    }
    for heading, icons in MODELS.items():
        models = [
            (permitted.pop(label), icon) for label, icon in icons.items() if label in permitted
        ]
        groups[heading] += [_entry(request, m["name"], icon, m["admin_url"]) for m, icon in models]
    groups["Set-up"] += [
        _entry(request, model["name"], "settings", model["admin_url"])
        for model in permitted.values()
    ]
    for heading, pages in PAGES.items():
        groups[heading] += [
            _entry(request, title, icon, reverse(name))
            for title, icon, name, *permissions in pages
            if any(map(request.user.has_perm, permissions))
        ]
    return [
        {
            "title": heading,
            "items": items,
            "open": heading not in FOLDED or any(item["active"] for item in items),
        }
        for heading, items in groups.items()
        if items
    ]


def _entry(request: HttpRequest, title: str, icon: str, link: str) -> dict[str, Any]:
    # Every address begins with the portfolio's. Only the programme pages belong to it.
    under = f"{link}programmes/" if link == reverse("portfolio") else link
    active = request.path == link or request.path.startswith(under)
    return {"title": str(title), "icon": icon, "link": link, "active": active}
