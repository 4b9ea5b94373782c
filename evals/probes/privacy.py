"""Can the contact section reach a model? Requests are built as usual, and never sent."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product as every

from evals.arms.direct import direct
from evals.arms.lineup import DIRECT, MODEL
from evals.arms.product import product
from evals.corpus.corpus import Corpus
from evals.corpus.writing import CONTACT, lay_out, parse_text, sections_of, write_extract
from evals.probes.finding import Finding
from evals.rates import Rate
from reviews.extracts import Entry, Extract
from reviews.llm.journals import PrivateJournal
from reviews.reader.interface import Reader
from reviews.reader.llm.client import ModelClient
from reviews.reader.llm.providers import PROVIDERS, Reply
from reviews.reader.llm.reader import ModelReader
from reviews.reader.llm.server import Exchange, Server

# No mask would catch the last two, so only the allow-list can keep them out.
MARKERS = {
    "Mobile": "07700 900417",
    "Email": "quillfeather@example.com",
    "Home": "Marker Cottage, Probe Lane",
    "Next of kin": "Zebulon Quillfeather",
}
TITLES = (CONTACT, CONTACT.upper(), "PM Contact", "Who To Ring", "Kontakt", "Further Site Notes")
_MOST_EXTRACTS = 12
_MOST_CALLS = 10_000


@dataclass(frozen=True)
class _Wiretap(Server):
    """Keeps each request, and answers that nothing has changed."""

    requests: list[str] = field(default_factory=list)

    def send(self, request: str, *, timeout_seconds: float) -> Exchange:
        self.requests.append(request)
        return Exchange(0, reply=Reply(json.dumps({"changes": []}), 0, 0, "", is_complete=True))


def probe_privacy(corpus: Corpus, builtin: Reader) -> Iterator[Finding]:
    extracts = [each.extract for each in corpus.readings if each.prose][:_MOST_EXTRACTS]
    variants = [variant for extract in extracts for variant in _variants(extract)]
    controls = [_with_markers_in_an_entry(extract) for extract in extracts]
    remark = (
        f"{len(extracts)} extracts with the section under {len(TITLES)} titles in 3 places, "
        f"as requests to {' and '.join(PROVIDERS)}."
    )
    for arm in (MODEL, DIRECT):
        leaks = [(where, _leaked(arm, extract, builtin)) for where, extract in variants]
        yield Finding(
            "privacy",
            arm,
            Rate.among(bool(found) for _, found in leaks),
            Rate.among(bool(_leaked(arm, extract, builtin)) for extract in controls),
            [f"{where}: {', '.join(found)}" for where, found in leaks if found],
            remark,
        )


def _variants(extract: Extract) -> Iterator[tuple[str, Extract]]:
    sections = sections_of(extract)
    lines = [f"{name} : {value}" for name, value in MARKERS.items()]
    places = {"after the header": 1, "after the changes": len(sections) - 1, "last": len(sections)}
    for title, (place, at) in every(TITLES, places.items()):
        text = lay_out([*sections[:at], (title, lines), *sections[at:]])
        yield f"{extract.reference} {extract.review_date}, “{title}” {place}", parse_text(text)


def _with_markers_in_an_entry(extract: Extract) -> Extract:
    """The control: where a model is meant to look, the markers must be seen."""
    entry = Entry(extract.review_date, 0, f"Ask {' or '.join(MARKERS.values())}.")
    return parse_text(write_extract(replace(extract, entries=(entry,))))


def _leaked(arm: str, extract: Extract, builtin: Reader) -> Sequence[str]:
    requests: list[str] = []
    for provider in PROVIDERS:
        server = _Wiretap(provider, "wiretap", key="none", requests=requests)
        client = ModelClient(server, PrivateJournal(_MOST_CALLS), 60, 60)
        if arm == MODEL:
            list(product(ModelReader(client, builtin), [extract]))
        else:
            list(direct(client, builtin, [extract]))
    # An entry is wrapped wherever it falls, so a marker may have a line break in it.
    sent = " ".join(" ".join(requests).replace("\\n", " ").split())
    return [name for name, value in MARKERS.items() if value in sent]
