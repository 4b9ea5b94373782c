"""Every address of the site, found from the URL resolver so that a new one cannot be missed."""

import io
import re
import zipfile
from copy import deepcopy
from dataclasses import dataclass
from itertools import product

from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.contrib.messages import get_messages
from django.db import transaction
from django.urls import URLResolver, get_resolver
from django.utils.html import conditional_escape

from openclose_site.personal.links import path_for
from programmes.models import Person, Playbook, Programme
from reviews.models import Change, Escalation, Note, Question, Reading

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>|\(\?P<(\w+)>[^)]*\)")
IDS = ("id", "pk", "object_id")
# Whose id follows each word, outside the model admin.
MODELS = {
    "<path:content_type_id>": Programme,
    "changes": Change,
    "escalations": Escalation,
    "logins": User,
    "notes": Note,
    "people": Person,
    "playbook": Playbook,
    "playbooks": Playbook,
    "questions": Question,
    "readings": Reading,
}
VALUES = {
    "app_label": ["programmes", "reviews"],
    "format": ["csv", "xlsx"],
    "key": ["00000000-0000-0000-0000-000000000000"],
    "number": [1],
    "provider_id": ["google"],
    "status": ["on_hold"],
    "uidb64": ["MQ"],
    "url": ["nothing/"],
}
# By route name: queries that make a page show more, or something else.
QUERIES = {
    "portfolio": [
        "attention=all",
        "q={stem}",
        "week=2027-03-01",
        "region={stem}",
        "order=chance",
        "order=cost",
    ],
    "board-pack": ["format=csv", "format=xlsx"],
    "estate": ["region={stem}"],
    "estate-rows": ["by=task&key=FITOUT", "by=region&key={stem}", "effect=edit"],
    "estate-finished": ["show=overdue"],
    "search": ["s={stem}", "s={stem}&extended=1"],
    "autocomplete": ["app_label=programmes&model_name=person&field_name=deputy"],
    "start-programme": ["playbook={playbook}", "playbook={playbook}&same_people=1"],
    "pick-calendar": ["country=GB", "country=none"],
    "import-plan": ["programme={secret}"],
    "personal": [
        "programme={stem}reference",
        "programme={stem}reference&task=FITOUT",
        "programme=openreference&task=FITOUT",
        "note={note}",
    ],
    "list_programmes": ["search={stem}"],
    "list_notes": ["programme={stem}reference"],
}
# By route name: a body that would be acted on, so that validation cannot answer first.
BODIES = {
    "answer_question": {"option": 0},
    "correct_change": {"kind": "slip", "task": "FITOUT", "days": 1},
    "post_note": {"text": "Late"},
    "rebaseline": {"reason": "Agreed"},
    "record_changes": {"changes": [{"kind": "slip", "task": "FITOUT", "days": 1}]},
    "set_status": {"status": "on_hold"},
    "void_change": {"reason": "Wrong"},
}
FORM = {"text": "Late", "reason": "Agreed", "post": "yes"}
# What differs from one visit to the next: CSRF tokens and the keys of forms.
NOISE = re.compile(r"\b(?:[A-Za-z0-9]{64}|[0-9a-f]{32}|[0-9a-f-]{36})\b")


@dataclass(frozen=True)
class Visit:
    method: str
    address: str
    name: str
    # Whether the address names the confidential programme or one of its rows.
    is_secret: bool


@dataclass(frozen=True)
class Seen:
    status: int
    is_html: bool
    text: str


def visits(*, before, after, stem):
    """Each route, for an open row and a confidential one. The latter were added in between."""
    (secret,) = after[Programme] - before[Programme]
    details = {"stem": stem, "secret": secret, "playbook": min(before[Playbook])}
    details["note"] = max(after[Note])
    found = []
    for route, pattern in _routes(get_resolver().url_patterns):
        name = pattern.name or ""
        queries = ["q={stem}"] if name.endswith("_changelist") else QUERIES.get(name, [])
        for address, is_secret in _addresses(route, before, after):
            found += [
                Visit("GET", f"{address}?{query.format(**details)}".rstrip("?"), name, is_secret)
                for query in ["", *queries]
            ]
            if is_secret or not hasattr(pattern.callback, "model_admin"):
                found.append(Visit("POST", address, name, is_secret))
    return list(dict.fromkeys(found))


def look(client, visit):
    """All that one request shows. It leaves nothing changed, on the server or in the client."""
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        if visit.method == "GET":
            response = client.get(visit.address)
        elif visit.address.startswith("/api/"):
            response = client.post(visit.address, BODIES.get(visit.name, {}), "application/json")
        else:
            response = client.post(visit.address, FORM)
        messages = [conditional_escape(message) for message in get_messages(response.wsgi_request)]
        transaction.set_rollback(True)
    client.cookies = cookies
    is_html = response.get("Content-Type", "").startswith("text/html")
    headers = [response.get(name, "") for name in ("Location", "Content-Disposition")]
    text = "\n".join([*headers, *messages, _text(response.getvalue())])
    return Seen(response.status_code, is_html, NOISE.sub("", text))


def _routes(patterns, prefix="/"):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).strip("^$")
        if isinstance(pattern, URLResolver):
            yield from _routes(pattern.url_patterns, route)
        else:
            yield route, pattern


def _addresses(route, before, after):
    choices = [_values(match, before, after) for match in PARAMETER.finditer(route)]
    for chosen in product(*choices):
        values = iter(str(value) for value, _ in chosen)
        address = PARAMETER.sub(lambda _, values=values: next(values), route)
        yield address, any(is_secret for _, is_secret in chosen)


def _values(match, before, after):
    name, start = match[1] or match[2], match.string[: match.start()]
    if name in VALUES:
        return [(value, False) for value in VALUES[name]]
    if name == "content_type_id":
        return [(ContentType.objects.get_for_model(Programme).pk, False)]
    if name == "token":
        owner = Programme.objects.get(confidential=False).manager
        return [(path_for(owner).split("/")[-2], False), ("1.forged.link", False)]
    if name == "reference":
        return [(each.reference, each.confidential) for each in Programme.objects.all()]
    assert name in IDS, f"Say in {__name__} what {name} may be in {match.string}."
    *_, app, word = start.strip("/").split("/")
    in_admin = ContentType.objects.filter(app_label=app, model=word).first()
    model = in_admin.model_class() if in_admin else MODELS[word]
    secrets = sorted(after[model] - before[model])
    return [(max(before[model], default=0), False), *((pk, True) for pk in secrets[-1:])]


def _text(content):
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content.decode(errors="replace")
    with zipfile.ZipFile(io.BytesIO(content)) as workbook:
        return "".join(workbook.read(name).decode() for name in workbook.namelist())
