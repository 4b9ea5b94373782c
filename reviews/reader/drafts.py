"""As much of a fact as one claim gives. Every number and date in it is the grammar's."""

from dataclasses import replace

from reviews.reader.amounts import Amount
from reviews.reader.claims import Claim, Label, Prose
from reviews.reader.dates import NamedDate
from reviews.reader.names import new_manager
from reviews.reader.percents import Percent
from reviews.reader.wording import cues
from reviews.rules.facts import Fact, Kind

_KINDS = {
    Label.SLIP: Kind.SLIP,
    Label.RECOVERY: Kind.RECOVERY,
    Label.BEHIND: Kind.BEHIND,
    Label.CAUGHT_UP: Kind.BEHIND,
    Label.FORECAST: Kind.FORECAST,
    Label.DONE: Kind.DONE,
    Label.DONE_ON: Kind.DONE,
    Label.STARTED: Kind.STARTED,
    Label.STARTED_ON: Kind.STARTED,
    Label.WILL_START: Kind.WILL_START,
    Label.REMAINING: Kind.REMAINING,
    Label.PERCENT: Kind.PERCENT,
    Label.BLOCKED: Kind.BLOCKED,
    Label.UNBLOCKED: Kind.UNBLOCKED,
    Label.RISK: Kind.RISK,
    Label.PLAN: Kind.RECOVERY,
    Label.TARGET_MOVED: Kind.DATE_MOVED,
    Label.TARGET_EARLIER: Kind.DATE_MOVED,
    Label.COMPLETE: Kind.COMPLETE,
    Label.MANAGER: Kind.MANAGER,
}
_LONGEST_BELIEVABLE = 365


def draft_of(claim: Claim, prose: Prose) -> Fact:
    clause, quantity, today = claim.place.clause.span, claim.place.quantity, prose.note.written_date
    kind = _KINDS.get(claim.label) or _direction(clause.of(prose.text))
    draft = Fact(kind, today, quote=prose.quote(clause))
    match quantity:
        case Amount(is_whole=True) if quantity.high <= _LONGEST_BELIEVABLE:
            sign = -1 if claim.label is Label.TARGET_EARLIER else 1
            return replace(draft, days=sign * quantity.days_for(kind), unit=quantity.unit)
        case NamedDate() if draft.spec.happened:
            return replace(draft, date=quantity.past)
        case NamedDate(date=day) if day and day >= today:
            return replace(draft, date=day)
        case Percent(value=100):
            return replace(draft, kind=Kind.DONE)
        case Percent():
            return replace(draft, percent=quantity.value)
    if claim.label is Label.CAUGHT_UP:
        return replace(draft, days=0)
    if kind is Kind.MANAGER:
        return replace(draft, name=new_manager(prose.note.text))
    return draft


def _direction(words: str) -> Kind:
    """Which way a movement of no stated size goes, so that the question fits it."""
    if cues()["earlier"].search(words):
        return Kind.RECOVERY
    return Kind.BEHIND if "behind" in words else Kind.SLIP
