"""From claims to facts and questions, with each thing said only once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from reviews.reader import questions
from reviews.reader.amounts import Amount
from reviews.reader.claims import ABOUT_THE_PROGRAMME, MOVEMENTS, Claim, Label, Prose
from reviews.reader.dates import NamedDate
from reviews.reader.interface import Ask
from reviews.reader.matching import Match, Matcher
from reviews.reader.names import new_manager
from reviews.reader.text import fold
from reviews.reader.wording import cues
from reviews.rules.facts import Fact, Kind

_KINDS = {
    Label.SLIP: Kind.SLIP,
    Label.RECOVERY: Kind.RECOVERY,
    Label.BEHIND: Kind.BEHIND,
    Label.CAUGHT_UP: Kind.BEHIND,
    Label.FORECAST: Kind.FORECAST,
    Label.DONE: Kind.DONE,
    Label.TARGET_MOVED: Kind.DATE_MOVED,
    Label.TARGET_EARLIER: Kind.DATE_MOVED,
    Label.COMPLETE: Kind.COMPLETE,
    Label.MANAGER: Kind.MANAGER,
}
_LONGEST_BELIEVABLE = 365
_UNTRACKED = 0.5
# A second occasion is named. "They need another 2 days" may only explain the first.
_MORE = r"\b(?:another|further|again|more)\b"
_OCCASION = r"\b(?:then|since|today|yesterday|this (?:morning|afternoon|week)|on \w+day)\b"
_ON_TOP = re.compile(rf"{_MORE}.*{_OCCASION}|{_OCCASION}.*{_MORE}|\bon top\b")


@dataclass(frozen=True, slots=True)
class Finding:
    """As much of a fact as one claim gives."""

    claim: Claim
    draft: Fact
    match: Match | None = None
    # "Another 2 days" adds to a step that the note has already given.
    is_on_top: bool = False

    @property
    def is_measured(self) -> bool:
        return self.draft.days is not None or self.draft.date is not None

    @property
    def fullness(self) -> int:
        """Of two ways to give one movement, the fuller is kept: a date, a total, then a step."""
        if not self.is_measured:
            return 0
        return 3 if self.draft.date else 2 if self.draft.kind is Kind.BEHIND else 1


def settle(prose: Prose, claims: list[Claim], matcher: Matcher) -> list[Fact | Ask]:
    findings = [found for claim in claims for found in _findings(claim, claims, prose, matcher)]
    kept: list[Finding] = []
    for finding in sorted(findings, key=_precedence):
        if not _is_idle(finding) and not any(_repeats(finding, other) for other in kept):
            kept.append(finding)
    kept = [_doubted(finding) if _has_rival(finding, kept) else finding for finding in kept]
    kept.sort(key=lambda finding: finding.claim.place.span)
    return [_fact_or_question(finding, prose) for finding in kept]


def _findings(
    claim: Claim, claims: list[Claim], prose: Prose, matcher: Matcher
) -> Iterator[Finding]:
    draft = _draft(_source_of(claim, claims), prose)
    if claim.label in ABOUT_THE_PROGRAMME:
        yield Finding(claim, draft)
        return
    clause = claim.place.clause.span
    is_on_top = _is_on_top(claim, claims, prose)
    for match in matcher.matches(claim.place):
        quote = prose.quote(clause.joined(match.words or clause))
        yield Finding(claim, replace(draft, task=match.key, quote=quote), match, is_on_top)


def _is_on_top(claim: Claim, claims: list[Claim], prose: Prose) -> bool:
    """Whether a step is a second one. Where several are so worded, one may repeat another."""
    steps = [c for c in claims if c.label is claim.label and c.place.span <= claim.place.span]
    worded = [c for c in steps if _ON_TOP.search(c.place.clause.span.of(prose.text))]
    return claim.label in {Label.SLIP, Label.RECOVERY} and len(steps) > 1 and worded == [claim]


def _source_of(claim: Claim, claims: list[Claim]) -> Claim:
    """The claim itself or, for "the tills go with it", the movement that it refers to."""
    if claim.label is not Label.LIKEWISE:
        return claim
    earlier = [
        c for c in claims if c.label in MOVEMENTS and c.place.span.start < claim.place.span.end
    ]
    return earlier[-1] if earlier else claim


def _draft(claim: Claim, prose: Prose) -> Fact:
    clause, quantity, today = claim.place.clause.span, claim.place.quantity, prose.note.written_date
    kind = _KINDS.get(claim.label) or _direction(clause.of(prose.text))
    draft = Fact(kind, today, quote=prose.quote(clause))
    if isinstance(quantity, Amount) and quantity.is_whole and quantity.high <= _LONGEST_BELIEVABLE:
        sign = -1 if claim.label is Label.TARGET_EARLIER else 1
        return replace(draft, days=sign * quantity.days_for(kind), unit=quantity.unit)
    if isinstance(quantity, NamedDate) and quantity.date and quantity.date >= today:
        return replace(draft, date=quantity.date)
    if claim.label is Label.CAUGHT_UP:
        return replace(draft, days=0)
    if kind is Kind.MANAGER:
        return replace(draft, name=new_manager(prose.note.text))
    if kind is Kind.DONE:
        dates = [q.date for q in prose.quantities_in(clause) if isinstance(q, NamedDate)]
        return replace(
            draft, date=max((day for day in dates if day and day <= today), default=None)
        )
    return draft


def _direction(words: str) -> Kind:
    """Which way a movement of no stated size goes, so that the question fits it."""
    if cues()["earlier"].search(words):
        return Kind.RECOVERY
    return Kind.BEHIND if "behind" in words else Kind.SLIP


def _precedence(finding: Finding) -> tuple[bool, bool, int]:
    return not finding.claim.is_sure, not finding.draft.task, -finding.fullness


def _is_idle(finding: Finding) -> bool:
    """Work that the playbook does not track may finish without anyone being asked."""
    draft, match = finding.draft, finding.match
    if draft.kind is Kind.DONE and not finding.claim.is_sure and not _says_done(draft.quote):
        return True
    if draft.kind is Kind.DONE and match and not draft.task:
        return match.chance_of_none >= _UNTRACKED or not finding.claim.is_sure
    return draft.days == 0 and draft.kind is not Kind.BEHIND


def _says_done(quote: str) -> bool:
    return bool(cues()["done"].search(fold(quote)))


def _repeats(finding: Finding, kept: Finding) -> bool:
    draft, other = finding.draft, kept.draft
    if finding.match is None or kept.match is None:
        return draft.kind is other.kind or _is_aside(finding)
    if finding.claim.place == kept.claim.place:
        return draft.task == other.task
    if not _share_a_task(finding.match, kept.match):
        return _is_aside(finding) and kept.claim.is_sure
    if Kind.DONE in {draft.kind, other.kind}:
        return draft.kind is other.kind
    if finding.is_on_top and finding.fullness == kept.fullness:
        return False
    if finding.fullness == kept.fullness and finding.claim.is_sure == kept.claim.is_sure:
        return (draft.kind, draft.days, draft.date) == (other.kind, other.days, other.date)
    return finding.fullness <= kept.fullness


def _has_rival(finding: Finding, kept: list[Finding]) -> bool:
    """Two slips of one task may be a correction, or a task mistaken, so neither is assumed."""
    draft = finding.draft
    alike = [f for f in kept if (f.draft.kind, f.draft.task) == (draft.kind, draft.task)]
    return bool(draft.task) and sum(f.claim.is_sure and not f.is_on_top for f in alike) > 1


def _doubted(finding: Finding) -> Finding:
    return replace(finding, claim=replace(finding.claim, is_sure=False))


def _is_aside(finding: Finding) -> bool:
    """A doubtful hint, with no figure and no task, adds nothing to a note that states its news."""
    draft = finding.draft
    is_hint = finding.match is not None and not (draft.days or draft.date or draft.task)
    return is_hint and not finding.claim.is_sure


def _share_a_task(one: Match, other: Match) -> bool:
    if one.key and other.key:
        return one.key == other.key
    if one.words and other.words and one.words.overlaps(other.words):
        return True
    return one.likely[:1] == other.likely[:1]


def _fact_or_question(finding: Finding, prose: Prose) -> Fact | Ask:
    draft, match, tasks = finding.draft, finding.match, prose.note.tasks
    task_words = prose.quote(match.words) if match and match.words else ""
    if draft.kind is Kind.MANAGER and not draft.name:
        return questions.ask_manager(draft)
    if draft.kind not in {Kind.DONE, Kind.COMPLETE, Kind.MANAGER} and not finding.is_measured:
        return questions.ask_amount(draft, tasks, task_words=task_words)
    if match and not draft.task:
        return questions.ask_task(draft, match.likely, task_words=task_words)
    return draft if finding.claim.is_sure else questions.ask_meaning(draft, tasks)
