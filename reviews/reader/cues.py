"""Clause rules: what a note says, judged by the phrases in data/cues.txt."""

import re
from collections import defaultdict
from functools import cache

from reviews.reader.amounts import Amount
from reviews.reader.claims import MOVEMENTS, Claim, Label, Prose, Quantity
from reviews.reader.dates import NamedDate
from reviews.reader.lexicon import lines_of
from reviews.reader.text import Clause, Span

_NEAR = 45


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(_alternatives()[name])})(?!\w)")


@cache
def _alternatives() -> dict[str, list[str]]:
    found = defaultdict(list)
    for line in lines_of("cues.txt"):
        name, _, pattern = line.partition(": ")
        found[name].append(pattern)
    return dict(found)


class ClauseRules:
    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        self._text = prose.text
        self._found: dict[tuple[str, Span], bool] = {}

    def claims(self) -> list[Claim]:
        claims: list[Claim] = []
        for clause in self._prose.clauses:
            if not self._is_no_news(clause):
                claims += self._claims_in(clause, earlier=claims)
        return claims

    def _has(self, name: str, span: Span) -> bool:
        if (name, span) not in self._found:
            self._found[name, span] = bool(cue(name).search(span.of(self._text)))
        return self._found[name, span]

    def _is_no_news(self, clause: Clause) -> bool:
        sentence = clause.sentence
        so_far = Span(sentence.start, clause.span.end)
        return (
            clause.span.of(self._text).endswith("?")
            or self._has("doubt", so_far)
            or self._has("request", clause.span)
            or self._has("instruction", clause.span)
            or self._has("elsewhere", clause.span)
            or self._has("reminder", sentence)
            or self._has("refused", Span(clause.span.start, len(self._text)))
        )

    def _claims_in(self, clause: Clause, *, earlier: list[Claim]) -> list[Claim]:
        labelled = [
            Claim(label, clause, quantity)
            for quantity in self._prose.quantities_in(clause.span)
            if (label := self._label_of(quantity, clause, earlier)) is not Label.NONE
        ]
        label = self._label_without_quantity(clause)
        if label is Label.VAGUE and earlier and self._has("likewise", clause.span):
            label = earlier[-1].label if earlier[-1].label in MOVEMENTS else label
        stands_alone = label is Label.DONE and all(c.label in MOVEMENTS for c in labelled)
        if label is not Label.NONE and (stands_alone or not labelled):
            labelled.append(Claim(label, clause))
        return labelled

    def _label_of(self, quantity: Quantity, clause: Clause, earlier: list[Claim]) -> Label:
        before = Span(clause.span.start, quantity.span.start)
        if isinstance(quantity, NamedDate):
            label = self._label_of_date(quantity, clause)
        elif self._has("denial", Span(max(before.start, before.end - 22), before.end)):
            label = Label.NONE
        else:
            label = self._label_of_amount(quantity, clause, earlier)
        moves_target = self._has("target", clause.span) and label is not Label.NONE
        if moves_target and self._has("formal", Span(0, len(self._text))):
            return Label.DATE_MOVED
        return label

    def _label_of_date(self, named: NamedDate, clause: Clause) -> Label:
        lead = self._text[max(clause.span.start, named.span.start - 14) : named.span.start].rstrip()
        is_old = any(match.end() == len(lead) for match in cue("old_date").finditer(lead))
        if is_old or (named.date and named.date <= self._prose.note.written_date):
            return Label.NONE
        return Label.FORECAST if self._has("new_date", clause.span) else Label.NONE

    def _label_of_amount(self, amount: Amount, clause: Clause, earlier: list[Claim]) -> Label:
        start, end = amount.span.start, amount.span.end
        if not amount.is_whole:
            return Label.NONE
        if cue("standing").match(self._text, end + 1):
            return Label.BEHIND
        if sign := re.search(r"(\+ ?|(?<!\w)-)$", self._text[max(0, start - 3) : start]):
            return Label.RECOVERY if sign[0] == "-" else Label.SLIP
        near = Span(max(clause.span.start, start - _NEAR), min(clause.span.end, end + _NEAR))
        cued = [
            (max(match.start() - end, start - match.end(), 0), rank, label)
            for rank, (name, label) in enumerate(_DIRECTIONS)
            for match in cue(name).finditer(self._text, near.start, near.end)
        ]
        if cued:
            return min(cued)[2]
        follows_on = earlier and earlier[-1].clause.sentence == clause.sentence
        if follows_on and earlier[-1].label in MOVEMENTS and self._has("likewise", clause.span):
            return earlier[-1].label
        return Label.NONE

    def _label_without_quantity(self, clause: Clause) -> Label:
        span, sentence = clause.span, clause.sentence
        if self._has("denial", span) and not self._has("caught_up", span):
            lead = cue("denial").split(span.of(self._text))[0]
            span = Span(span.start, span.start + len(lead))
        if self._has("manager", span) and not self._has("cover", sentence):
            return Label.MANAGER
        if self._has("caught_up", span) and not self._has("partial", span):
            return Label.BEHIND
        is_past = not self._has("future", span)
        if is_past and self._has("opened", span):
            return Label.COMPLETE
        if is_past and self._has("done", span) and not self._has("partial", sentence):
            return Label.DONE
        return Label.VAGUE if self._has("moved", span) else Label.NONE


_DIRECTIONS = (("earlier", Label.RECOVERY), ("standing", Label.BEHIND), ("later", Label.SLIP))
