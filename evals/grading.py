"""Grading, in pure code. An unanswered reading is wrong by every measure that it falls under."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from evals.answers import FIELDS, Answer, differing
from evals.arms.lineup import Contender
from evals.corpus.corpus import Key, KeyedExtract, Label
from evals.guards import Guards
from evals.rates import Rate, spread
from evals.running import Attempt
from reviews.reader.cases import Case
from reviews.reader.interface import NoteToRead, ReadNote
from reviews.reader.scoring import Grade, grade
from reviews.rules import Verdict


@dataclass(frozen=True, slots=True)
class Grader:
    title: str
    is_right: Callable[[Key, Answer], bool]
    applies_to: Callable[[Key], bool | None] = lambda key: True
    # Whether its figure counts the wrong answers, so that lower is better.
    counts_faults: bool = False

    def fails(self, attempt: Attempt) -> bool:
        key, answer = attempt.reading.key, attempt.reply.answer
        return bool(self.applies_to(key)) and not (answer and self.is_right(key, answer))

    def rate(self, attempts: Sequence[Attempt]) -> Rate:
        graded = (each for each in attempts if self.applies_to(each.reading.key))
        return Rate.among(self.fails(each) == self.counts_faults for each in graded)


def _same(*fields: str) -> Callable[[Key, Answer], bool]:
    return lambda key, answer: all(getattr(key, f) == getattr(answer, f) for f in fields)


_same_call, _same_escalation = _same("is_moving"), _same("escalate_now")

GRADERS = {
    "verdict": Grader("Verdict", _same("verdict")),
    "binding_task": Grader("Binding task", _same("binding_task")),
    "owner": Grader("Owner", _same("owner")),
    "date_impact_days": Grader("Impact in days", _same("date_impact_days")),
    "escalate_now": Grader("Escalate now", _same_escalation),
    "all_five": Grader("All five", _same(*FIELDS)),
    "date_moving": Grader("Is the date moving?", _same_call),
    "missed_slips": Grader("Slips missed", _same_call, lambda key: key.is_moving, True),
    "false_alarms": Grader("False alarms", _same_call, lambda key: not key.is_moving, True),
    "absorbed_left_alone": Grader(
        "Absorbed slips left alone",
        _same("is_moving", "escalate_now"),
        lambda key: key.verdict == Verdict.SLIP_ABSORBED,
    ),
    "memory_verdict": Grader(
        "Verdicts that need memory", _same("verdict"), lambda k: k.needs_memory
    ),
    "count_misleads": Grader("Where a true count misleads", _same_call, lambda k: k.count_misleads),
    "false_escalations": Grader(
        "False escalations", _same_escalation, lambda key: not key.escalates, True
    ),
    # An escalation about the wrong task reaches the wrong person.
    "missed_escalations": Grader(
        "Missed escalations", _same("escalate_now", "binding_task"), lambda k: k.escalates, True
    ),
}
_NOTE_GRADES = {
    "notes_exact": Grade.EXACT,
    "notes_asked": Grade.ASKED,
    "notes_wrong_without_asking": Grade.WRONG,
}
TITLES = {name: grader.title for name, grader in GRADERS.items()} | {
    "notes_exact": "Notes: exact",
    "notes_asked": "Notes: asked",
    "notes_wrong_without_asking": "Notes: wrong without asking",
    "notes_fell_back": "Notes left to built-in reader",
    "unanswered": "Unanswered",
}


@dataclass(frozen=True, slots=True)
class GradedNote:
    reading: KeyedExtract
    label: Label
    read: ReadNote
    grade: Grade


@dataclass(frozen=True)
class Result:
    """One arm on one corpus."""

    arm: str
    guards: Guards
    attempts: Sequence[Attempt]
    notes: Sequence[GradedNote]
    rates: Mapping[str, Rate]
    # Calls, and the spread of tokens and latency per reading. `None` was not measured.
    spend: Mapping[str, float | None]

    @property
    def interruption(self) -> str:
        """Why some readings were never put to the arm, if any were not."""
        return next((each.reply.remark for each in self.attempts if each.seconds is None), "")

    def wrong(self) -> Iterator[tuple[Attempt, list[str]]]:
        for each in self.attempts:
            if fields := differing(each.reading.key, each.reply.answer):
                yield each, fields


def grade_attempts(contender: Contender, attempts: Sequence[Attempt]) -> Result:
    notes = [note for each in attempts for note in _graded_notes(each)]
    rates = {name: grader.rate(attempts) for name, grader in GRADERS.items()}
    rates |= note_rates([note.grade for note in notes])
    reads = [read for each in attempts for _, read in each.reply.notes]
    model = contender.guards.get("model")
    rates["notes_fell_back"] = Rate.among(not r.reader.startswith(model) for r in reads if model)
    rates["unanswered"] = Rate.among(each.reply.answer is None for each in attempts)
    return Result(contender.name, contender.guards, attempts, notes, rates, _spend(attempts))


def note_rates(grades: Sequence[Grade]) -> dict[str, Rate]:
    return {name: Rate(grades.count(wanted), len(grades)) for name, wanted in _NOTE_GRADES.items()}


def figures(rates: Mapping[str, Rate]) -> dict[str, object]:
    return {k: value for name, rate in rates.items() for k, value in rate.figures(name).items()}


def _graded_notes(attempt: Attempt) -> Iterator[GradedNote]:
    labels = {label.text: label for label in attempt.reading.key.notes}
    for entry, read in attempt.reply.notes:
        if label := labels.get(entry.text):
            note = NoteToRead(entry.text, entry.on, ())
            case = Case("", "", note, changes=frozenset(label.changes), ask=label.ask)
            yield GradedNote(attempt.reading, label, read, grade(case, read))


def _spend(attempts: Sequence[Attempt]) -> dict[str, float | None]:
    made = [each for each in attempts if each.seconds is not None]
    # Neither a free arm nor a server that reports no usage has been measured at zero.
    counted = made if any(each.input_tokens for each in made) else []
    return {
        "calls": sum(each.calls for each in made),
        **spread("tokens_in", [each.input_tokens for each in counted]),
        **spread("tokens_out", [each.output_tokens for each in counted]),
        **spread("latency_ms", [1000 * (each.seconds or 0) for each in made]),
    }
