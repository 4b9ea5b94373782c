"""The ways back as a page shows them, each with the address that tries it."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from openclose_site.pages.whatif import MAX_STEPS, code_of
from reviews.queries.snapshots import Snapshot
from reviews.rules import Fact, State, advice_words
from reviews.rules.whatif import Advice, WayBack, advice_for, ways_back


@dataclass(frozen=True)
class Offer:
    advice: Advice
    finding: str
    cautions: list[str]
    question: str
    # Empty if there is nothing to try, or no room for it beside the steps tried so far.
    query: str


def offer_from(snapshot: Snapshot, state: State, codes: Sequence[str] = ()) -> Offer | None:
    if not (advice := advice_for(snapshot.baseline_plan, state, snapshot.on)):
        return None
    facts = [fact for fact, _ in advice.changes]
    return Offer(
        advice,
        advice_words.finding(advice, snapshot.on),
        advice_words.cautions(advice),
        advice_words.question(advice),
        _query(codes, facts) if 0 < len(facts) <= MAX_STEPS - len(codes) else "",
    )


def ways_from(
    snapshot: Snapshot, state: State, codes: Sequence[str] = ()
) -> list[tuple[WayBack, str]]:
    """Each change that wins days alone, with the query that adds it to the steps tried so far."""
    ways = ways_back(snapshot.baseline_plan, state, snapshot.on)
    return [(way, _query(codes, [way.fact])) for way in ways]


def _query(codes: Sequence[str], facts: Sequence[Fact]) -> str:
    return urlencode({"step": [*codes, *map(code_of, facts)]}, doseq=True)
