"""From claims to findings, with each thing said only once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from reviews.reader.claims import (
    ABOUT_THE_PROGRAMME,
    HAS_A_REASON,
    MOVEMENTS,
    TROUBLE,
    Claim,
    Label,
    Prose,
)
from reviews.reader.drafts import draft_of
from reviews.reader.interface import Ask
from reviews.reader.labelling import DOUBT, SURE
from reviews.reader.matching import Match, Matcher
from reviews.reader.setbacks import setback_to
from reviews.reader.text import Clause, Span
from reviews.rules.facts import Fact, Kind
from reviews.rules.kinds import Field

# A second occasion is named. "They need another 2 days" may only explain the first.
_MORE = r"\b(?:another|further|again|more)\b"
_OCCASION = r"\b(?:then|since|today|yesterday|this (?:morning|afternoon|week)|on \w+day)\b"
_ON_TOP = re.compile(rf"{_MORE}.*{_OCCASION}|{_OCCASION}.*{_MORE}|\bon top\b")
# Ways to give one movement. The fuller is kept: a date, the work left, a total, then a step.
_FULLNESS = {Kind.FORECAST: 4, Kind.REMAINING: 3, Kind.BEHIND: 2, Kind.SLIP: 1, Kind.RECOVERY: 1}
_SAME_TASK = 0.85
_ON_A_DAY = frozenset({Label.DONE_ON, Label.STARTED_ON})
# What a sure finding of the first kind makes needless on the same task.
_IMPLIES = {
    Kind.WILL_START: {Kind.BLOCKED, Kind.RISK, Kind.SLIP, Kind.BEHIND, Kind.RECOVERY},
    Kind.FORECAST: {Kind.BLOCKED, Kind.RISK},
    Kind.BLOCKED: {Kind.RISK},
}


@dataclass(frozen=True, slots=True)
class Finding:
    """As much of a fact as one claim gives."""

    claim: Claim
    draft: Fact
    match: Match | None = None
    # "Another 2 days" adds to a step that the note has already given.
    is_on_top: bool = False
    # A finish that the next words may take back.
    has_setback: bool = False

    @property
    def is_measured(self) -> bool:
        draft = self.draft
        return draft.days is not None or draft.date is not None or draft.percent is not None

    @property
    def fullness(self) -> int:
        kind = self.draft.kind
        if kind is Kind.DATE_MOVED:
            kind = Kind.FORECAST if self.draft.date else Kind.SLIP
        return _FULLNESS.get(kind, 0) if self.is_measured else 0

    @property
    def is_trouble(self) -> bool:
        return self.claim.label in TROUBLE


def findings_of(prose: Prose, claims: list[Claim], matcher: Matcher) -> list[Finding]:
    """In the order of the note."""
    findings = [found for claim in claims for found in _findings(claim, claims, prose, matcher)]
    kept: list[Finding] = []
    for finding in sorted(findings, key=_precedence):
        twin = next((at for at, other in enumerate(kept) if _agree(finding, other)), None)
        if twin is not None:
            kept[twin] = _together(kept[twin], finding)
        else:
            kept.append(finding)
    kept = _without_repeats(sorted(kept, key=_precedence))
    kept = [_doubted(finding) if _has_rival(finding, kept) else finding for finding in kept]
    kept = [_with_its_setback(finding, kept, prose) for finding in kept]
    return sorted(kept, key=lambda finding: finding.claim.place.span)


def _findings(
    claim: Claim, claims: list[Claim], prose: Prose, matcher: Matcher
) -> Iterator[Finding]:
    draft = draft_of(_source_of(claim, claims), prose)
    if claim.label in ABOUT_THE_PROGRAMME:
        yield Finding(claim, draft)
        return
    if claim.label in _ON_A_DAY and not draft.date:
        claim = replace(claim, is_sure=False)
    if claim.label in HAS_A_REASON and Field.REASON in draft.spec.fields:
        draft = replace(draft, reason=matcher.reason_for(claim.place))
    is_on_top = _is_on_top(claim, claims, prose)
    for match in matcher.matches(claim.place, claim.label):
        quote = prose.quote(_quoted(claim.place.clause, match.words, prose))
        words = prose.quote(match.words) if match.words else ""
        fact = replace(draft, task=match.key, quote=quote, task_words=words)
        yield Finding(claim, fact, match, is_on_top)


def _quoted(clause: Clause, words: Span | None, prose: Prose) -> Span:
    """The clause with that of its task's words, unless another sentence stands between them."""
    naming = next((c for c in prose.clauses if words and c.span.overlaps(words)), clause)
    both = clause.span.joined(naming.span).joined(words or clause.span)
    if len({each.sentence for each in prose.clauses if each.span.overlaps(both)}) <= 2:
        return both
    # Under a heading such as "Done this week", each item is its own words.
    is_heading = naming.span > clause.span and "\n" in both.of(prose.text)
    return naming.sentence if is_heading else clause.sentence


def _is_on_top(claim: Claim, claims: list[Claim], prose: Prose) -> bool:
    """Whether a step is a second one. Where several are so worded, one may repeat another."""
    steps = [c for c in claims if c.label is claim.label and c.place.span <= claim.place.span]
    worded = [c for c in steps if _ON_TOP.search(c.place.clause.span.of(prose.text))]
    return claim.label in {Label.SLIP, Label.RECOVERY} and len(steps) > 1 and worded == [claim]


def _source_of(claim: Claim, claims: list[Claim]) -> Claim:
    """The claim itself or, for "the tills go with it", the movement that it refers to."""
    if claim.label is not Label.LIKEWISE:
        return claim
    moves = (c for c in claims if c.label in MOVEMENTS and c.chance >= DOUBT)
    earlier = [c for c in moves if c.place.span.start < claim.place.clause.span.end]
    return earlier[-1] if earlier else claim


def _precedence(finding: Finding) -> tuple[bool, bool, int, float]:
    claim = finding.claim
    return not claim.is_sure, not finding.draft.task, -finding.fullness, -claim.chance


def _agree(finding: Finding, kept: Finding) -> bool:
    """Whether two claims state one fact, as "finished" and "Weds" do."""
    draft, other = finding.draft, kept.draft
    if draft.kind is not other.kind or finding.is_on_top or kept.is_on_top:
        return False
    if finding.match is None or kept.match is None:
        return True
    values = [(fact.days, fact.date, fact.percent) for fact in (draft, other)]
    return _share_a_task(finding, kept) and (bool(draft.spec.happened) or values[0] == values[1])


def _together(kept: Finding, finding: Finding) -> Finding:
    """Saying it twice makes it likelier, and either may bring the day or the reason."""
    claim, draft = kept.claim, kept.draft
    if finding.claim.place != claim.place:
        chance = 1 - (1 - claim.chance) * (1 - finding.claim.chance)
        is_sure = claim.is_sure or (chance >= SURE > claim.chance)
        claim = replace(claim, chance=chance, is_sure=is_sure)
    if finding.claim.label in _ON_A_DAY and not draft.date and finding.claim.chance >= DOUBT:
        draft = replace(draft, date=finding.draft.date)
    draft = replace(draft, reason=draft.reason or finding.draft.reason)
    return replace(kept, claim=claim, draft=draft)


def _without_repeats(findings: list[Finding]) -> list[Finding]:
    kept: list[Finding] = []
    for finding in findings:
        if not any(_repeats(finding, other) for other in kept):
            kept.append(finding)
    return [finding for finding in kept if not any(_implies(other, finding) for other in kept)]


def _repeats(finding: Finding, kept: Finding) -> bool:
    """Whether it gives again, less fully or less surely, a movement that is already kept."""
    if not _share_a_task(finding, kept) or kept.claim.chance < DOUBT:
        return False
    if finding.is_on_top or kept.is_on_top:
        return finding.fullness < kept.fullness
    if finding.draft.kind not in _FULLNESS or not finding.is_measured:
        is_vague = finding.draft.kind in _FULLNESS and finding.claim.label is not Label.PLAN
        return is_vague and (kept.is_trouble or kept.draft.kind in _FULLNESS)
    is_weaker = kept.claim.is_sure and not finding.claim.is_sure
    return finding.fullness < kept.fullness or (finding.fullness == kept.fullness and is_weaker)


def _implies(other: Finding, finding: Finding) -> bool:
    if not other.claim.is_sure or not other.draft.task or not _share_a_task(other, finding):
        return False
    kind, is_measured = finding.draft.kind, other.is_measured
    if kind is Kind.BLOCKED and not finding.claim.is_sure:
        return is_measured and other.draft.kind in {*_FULLNESS, *_IMPLIES}  # It gives the cause.
    is_whole = is_measured or other.draft.kind is Kind.BLOCKED
    return is_whole and kind in _IMPLIES.get(other.draft.kind, ())


def _has_rival(finding: Finding, kept: list[Finding]) -> bool:
    """Two slips of one task may be a correction, or a task mistaken, so neither is assumed."""
    draft = finding.draft
    alike = [f for f in kept if (f.draft.kind, f.draft.task) == (draft.kind, draft.task)]
    return bool(draft.task) and sum(f.claim.is_sure and not f.is_on_top for f in alike) > 1


def _with_its_setback(finding: Finding, kept: list[Finding], prose: Prose) -> Finding:
    draft, match, clause = finding.draft, finding.match, finding.claim.place.clause
    if draft.kind is not Kind.DONE or match is None:
        return finding
    other_news = (
        other.claim.place.clause
        for other in kept
        if other.draft.task not in ("", draft.task) and other.claim.is_sure
    )
    if (setback := setback_to(clause, prose, other_news=other_news)) is None:
        return finding
    quote = prose.quote(_quoted(clause, match.words, prose).joined(setback))
    return replace(finding, draft=replace(draft, quote=quote), has_setback=True)


def _doubted(finding: Finding) -> Finding:
    return replace(finding, claim=replace(finding.claim, is_sure=False))


def _share_a_task(finding: Finding, kept: Finding) -> bool:
    one, other = finding.match, kept.match
    if one is None or other is None:
        return False
    is_named_alike = bool(one.words and other.words and one.words.overlaps(other.words))
    is_near = finding.claim.place.clause.sentence == kept.claim.place.clause.sentence
    is_named_apart = bool(one.words and other.words) and not (is_named_alike or is_near)
    if one.key and other.key:
        # Other words in another sentence may mean a neighbour, whose news must not be swallowed.
        is_firm = finding.is_trouble and finding.is_measured
        is_doubtful = is_firm and is_named_apart and min(one.chance, other.chance) < _SAME_TASK
        return one.key == other.key and not is_doubtful
    return is_named_alike or (one.likely[:1] == other.likely[:1] and not is_named_apart)


# Released names.
def settle(prose: Prose, claims: list[Claim], matcher: Matcher) -> list[Fact | Ask]:
    from reviews.reader.outcomes import decide

    return decide(prose, findings_of(prose, claims, matcher))[0]
