"""The built-in reader."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from reviews.reader import questions
from reviews.reader.amounts import Amount
from reviews.reader.claims import ABOUT_A_TASK, Claim, Label, Prose
from reviews.reader.cues import ClauseRules, cue
from reviews.reader.evidence import Evidence
from reviews.reader.interface import Ask, NoteToRead, ReadNote
from reviews.reader.names import new_manager
from reviews.reader.tags import take_tags
from reviews.rules.facts import Fact, Kind

NAME = "builtin-1"
_WEIGHTS = np.array([1, 1, 1, 1.5, 0.5, 0.9, 0.5, 0.1, 0.4, 1, 0.5, 6])


class BuiltinReader:
    def __init__(self, model_dir: Path | None = None) -> None:
        self._model_dir = model_dir

    def read(self, note: NoteToRead) -> ReadNote:
        found, note = take_tags(note)
        prose = Prose(note)
        evidence = Evidence(note.text, note.tasks)
        claims = ClauseRules(prose).claims()
        for claim in claims:
            if claim.label is not Label.VAGUE or len(claims) == 1:
                found += _settle(claim, prose, evidence)
        facts = tuple(item for item in found if isinstance(item, Fact))
        return ReadNote(facts, tuple(item for item in found if isinstance(item, Ask)), NAME)


def _settle(claim: Claim, prose: Prose, evidence: Evidence) -> list[Fact | Ask]:
    note = prose.note
    kind = Kind.SLIP if claim.label is Label.VAGUE else Kind(claim.label)
    fact = Fact(kind, note.written_date, quote=prose.quote(claim.clause.span))
    if isinstance(claim.quantity, Amount):
        days = claim.quantity.days_for(kind)
        if kind is Kind.DATE_MOVED and cue("earlier").search(claim.clause.span.of(prose.text)):
            days = -days
        fact = replace(fact, days=days, unit=claim.quantity.unit)
    elif claim.quantity:
        fact = replace(fact, date=claim.quantity.date)
    elif kind is Kind.BEHIND:
        fact = replace(fact, days=0)
    if kind is Kind.MANAGER:
        name = new_manager(note.text)
        return [replace(fact, name=name)] if name else []
    if claim.label not in ABOUT_A_TASK:
        return [fact]
    scores = np.zeros(len(note.tasks))
    for clause in reversed(prose.clauses[: prose.clauses.index(claim.clause) + 1]):
        if scores.max(initial=0) < 1:
            scores += evidence.within(clause.span) @ _WEIGHTS
    order = np.argsort(-scores, kind="stable")
    best, second, *_ = [*scores[order], 0, 0]
    if best >= 0.9 and best - second > 0.45:
        fact = replace(fact, task=note.tasks[order[0]].key)
    if kind is Kind.DONE and not fact.task:
        return []
    if kind is not Kind.DONE and fact.days is None and fact.date is None:
        return [questions.ask_amount(fact, note.tasks)]
    return [fact if fact.task else questions.ask_task(fact, [note.tasks[at] for at in order])]
