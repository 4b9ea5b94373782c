"""What a few turns of phrase plainly mean, added to the models' scores for a place."""

import re

import numpy as np

from reviews.reader.amounts import Amount
from reviews.reader.claims import Floats, Label, Place, Prose, label_mask
from reviews.reader.dates import NamedDate
from reviews.reader.text import Span, fold
from reviews.reader.wording import cues

# Enough to settle a doubt, and too little to overrule models that are certain.
_PLAINLY_STATED = 5.5
# The models have met too few knock-on slips to be trusted when they deny one.
_SELDOM_SEEN = 2 * _PLAINLY_STATED
_HEDGES = ("doubt", "request", "refused", "reminder", "elsewhere", "question")
_NOT_OUR_NEWS = ("doubt", "reminder", "elsewhere", "resumed")
_LONG_AGO = re.compile(r"\b(?:last (?:month|year|time)|ago|back in)\b")
_BACKLOG = re.compile(r"\bback(?:ed up|log)")
_NOTHING_NEW = re.compile(
    r"\W*(?:all (?:quiet|calm)|nothing (?:new|to report)|no (?:news|changes?|updates?))"
    r"(?: here| today| this week| so far)?\W*"
)
_STEP = r"(?:(?:by|of|for|the|another|a further|about|around|again) )*$"
_STATED = {
    Label.SLIP: re.compile(
        r"\b(?:slipped|slid|lost|delayed|postponed|pushed(?: back| out)?|delay notice"
        rf"|(?:has|have) cost(?: us)?|they slip|it slips) {_STEP}"
    ),
    Label.RECOVERY: re.compile(rf"\b(?:recovered|regained|made up|(?:clawed|won) back) {_STEP}"),
}
_SAID_OUTRIGHT = {
    Label.LIKEWISE: re.compile(
        r"\b(?:move|go|slip)(?:e?s)? (?:back |out )?with (?:it|them)\W*$"
        r"|\b(?:move|go|slip|push|delay)(?:e?s)? (?:[\w-]+ ){0,4}by the same amount\W*$"
        r"|\w likewise\W*$"
    ),
    Label.COMPLETE: re.compile(r"^(?:and )?we(?:'ve| have)? handed the (?:unit|premises) back\b"),
    Label.BLOCKED: re.compile(r"^every(?:one|body)(?:'s| is)? (?:sent )?off (?:the )?site\W*$"),
}
_PROPOSAL = re.compile(
    r"\b(?:(?:we|you|they) (?:\w+ )?(?:should|ought to)|let'?s|i'd|i would) (?:\w+ )?"
    r"(?:move|push|delay|postpone|put|bring|pull|shift|slip)\b"
)
_THE_OPENING = re.compile(
    r"\b(?:the|store|grand) opening (?:date |day )?(?:(?:has|is|been|now|moved|pushed|back) )*to $"
)
_PAST_MOVEMENT = re.compile(r"\b(?:slipped|slid|lost|recovered|regained|gained|made up)\b")
_LEADS_TO_A_DATE = re.compile(
    r"\b(?:to|until|till?|for|now|due|eta|new|finish\w*|ends?)\b(?! \d)|>|="
)
_ONE_OF_SEVERAL = re.compile(r"\b(?:\d+|one|two|three|four|five|six) of (?:the|those|our) $")
_DURATION = re.compile(r"\b(?:takes|lasts|(?:normally|usually) take) (?:about )?$")
_THEIR_STORE = re.compile(r"[Tt]he ([A-Z][a-z]+) (?:store|branch|shop) .*\bon their\b")
_MORE_OR_LESS = re.compile(r"\b(?:more|extra|another|further|additional|longer|off|out|less)\b")
_A_SLIP_OF = re.compile(r" (?:slip|delay)\b")
_LONGER = re.compile(r" longer\b")
_TAKEN = re.compile(r"\b(?:takes|taking|knock(?:s|ed|ing)|shav(?:es|ed|ing)) $")
_DAY_TO_DAY = re.compile(r" ?- ?| through | thru ")
_NO_NEWS = frozenset({Label.NONE})


def plain_scores(prose: Prose) -> Floats:
    scores = label_mask([_allowed(place, prose) for place in prose.places])
    for row, place in zip(scores, prose.places, strict=True):
        row[_untimely(place, prose)] -= np.float32(_PLAINLY_STATED)
    is_hedged = any(cues()[name].search(prose.text) for name in _HEDGES)
    if not is_hedged and not _LONG_AGO.search(prose.text):
        for row, place in zip(scores, prose.places, strict=True):
            for label in _stated(place, prose):
                row[label] += _SELDOM_SEEN if label is Label.LIKEWISE else _PLAINLY_STATED
    return scores


def sounds_like_a_stoppage(place: Place, prose: Prose) -> bool:
    """Words too grave to be left to the models, unless they are supposed or of another store."""
    sentence = place.clause.sentence.of(prose.text)
    if place.quantity or any(cues()[name].search(sentence) for name in _NOT_OUR_NEWS):
        return False
    return bool(cues()["alarm"].search(place.clause.span.of(prose.text)))


def _allowed(place: Place, prose: Prose) -> frozenset[Label]:
    before = _before(place, prose)
    if place.quantity is None:
        if _NOTHING_NEW.fullmatch(place.clause.span.of(prose.text)):
            return place.possible - {Label.DONE, Label.COMPLETE}
        is_backlog = _BACKLOG.search(place.span.of(prose.text))
        return place.possible - {Label.CAUGHT_UP} if is_backlog else place.possible
    if _is_of_another_store(place, prose):
        return _NO_NEWS
    if _PROPOSAL.search(before) or _ONE_OF_SEVERAL.search(before) or _is_a_duration(place, prose):
        return _NO_NEWS
    if isinstance(place.quantity, NamedDate) and _says_when_it_moved(place, prose):
        return _NO_NEWS
    return place.possible - {Label.FORECAST} if _THE_OPENING.search(before) else place.possible


def _is_a_duration(place: Place, prose: Prose) -> bool:
    """What "takes 3 days" has not moved, unlike what "takes 3 more days" or "3 days off"."""
    rest = prose.text[place.span.start : place.clause.span.end]
    return bool(_DURATION.search(_before(place, prose))) and not _MORE_OR_LESS.search(rest)


def _is_of_another_store(place: Place, prose: Prose) -> bool:
    """As in "the Leeds store lost 2 weeks on their permit", unless ours is in Leeds."""
    named = _THEIR_STORE.match(place.clause.span.of(prose.note.text))
    return named is not None and fold(named[1]) not in fold(prose.note.store)


def _untimely(place: Place, prose: Prose) -> list[Label]:
    """The models are not told today's date, so cannot know that one has passed or is to come."""
    named = place.quantity
    if not isinstance(named, NamedDate) or named.date is None:
        return []
    if named.past is None:
        return [Label.DONE_ON, Label.STARTED_ON]
    return [Label.FORECAST, Label.WILL_START] if named.date < prose.note.written_date else []


def _says_when_it_moved(place: Place, prose: Prose) -> bool:
    """The Monday of "slipped 2 days on Monday", or of "we lose Mon-Wed", is no finish date."""
    clause = place.clause.span
    others = [q for q in prose.quantities_in(clause) if q is not place.quantity]
    if _LEADS_TO_A_DATE.search(_before(place, prose)):
        return False
    if any(isinstance(other, Amount) for other in others):
        return bool(_PAST_MOVEMENT.search(clause.of(prose.text)))
    gaps = [Span(min(q.span, place.span).end, max(q.span, place.span).start) for q in others]
    return bool(re.search(r"\b(?:los[et]|out|off)\b", _before(place, prose))) and any(
        _DAY_TO_DAY.fullmatch(gap.of(prose.text)) for gap in gaps
    )


def _stated(place: Place, prose: Prose) -> list[Label]:
    """The label of an amount that directly follows "slipped" or the like, or of a set phrase."""
    before, after = _before(place, prose), prose.text[place.span.end : place.clause.span.end]
    if place.quantity is None:
        clause = place.clause.span.of(prose.text)
        said = [label for label, pattern in _SAID_OUTRIGHT.items() if pattern.search(clause)]
        return [] if cues()["denial"].search(clause) else said
    if not isinstance(place.quantity, Amount) or cues()["denial"].search(before):
        return []
    if cues()["standing"].search(after) or cues()["target"].search(before):
        return []
    if place.quantity.is_bare and not after.startswith(" of "):
        return []
    if _A_SLIP_OF.match(after) and before.strip() in {"a", "an", "another"}:
        return [Label.SLIP]
    if _LONGER.match(after):
        return [Label.SLIP]
    if _TAKEN.search(before) and after.startswith(" off the "):
        return [Label.RECOVERY]
    return [label for label, pattern in _STATED.items() if pattern.search(before)]


def _before(place: Place, prose: Prose) -> str:
    return prose.text[place.clause.span.start : place.span.start]
