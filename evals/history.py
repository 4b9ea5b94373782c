"""Keeping runs, and differencing those that may be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet

from evals import guards
from evals.corpus.corpus import Corpus
from evals.corpus.writing import write_extract
from evals.grading import TITLES, Result
from evals.models import CorpusExtract, Failure, Run
from evals.rates import Rate
from programmes.refusals import Refused
from reviews.reader.interface import ReadNote
from reviews.reader.scoring import Grade, labelled

# How far back the admin looks for a run to set beside this one.
_RUNS_SEARCHED = 200


@dataclass(frozen=True, slots=True)
class Difference:
    metric: str
    before: Rate
    after: Rate

    @property
    def points(self) -> float | None:
        if self.before.pct is None or self.after.pct is None:
            return None
        return round(self.after.pct - self.before.pct, 2)


def is_kept() -> bool:
    """Whether there is a database with the tables for history."""
    try:
        return Run._meta.db_table in connection.introspection.table_names()
    except DatabaseError:
        return False


@transaction.atomic
def record_runs(*, corpus: Corpus, results: Sequence[Result]) -> list[Run]:
    texts = (
        CorpusExtract(
            corpus_hash=corpus.digest,
            programme=each.key.programme,
            review_date=each.key.review_date,
            text=write_extract(each.extract),
        )
        for each in corpus.readings
    )
    CorpusExtract.objects.bulk_create(texts, ignore_conflicts=True)
    stored = CorpusExtract.objects.filter(corpus_hash=corpus.digest).defer("text")
    extracts = {str(each): each for each in stored}
    runs = []
    for result in results:
        run = Run.objects.create(
            arm=result.arm,
            corpus_name=corpus.name,
            guards=result.guards,
            counts={name: (rate.count, rate.of) for name, rate in result.rates.items()},
            spend=result.spend,
            interruption=result.interruption,
        )
        Failure.objects.bulk_create(_failures(run, result, extracts))
        runs.append(run)
    return runs


@transaction.atomic
def forget_runs(*, runs: QuerySet[Run]) -> None:
    """The extracts go too, once no run is left on their corpus."""
    runs.delete()
    in_use = {each[guards.CORPUS] for each in Run.objects.values_list("guards", flat=True)}
    CorpusExtract.objects.exclude(corpus_hash__in=in_use).delete()


def differences(before: Run, after: Run, testing: str | None) -> list[Difference]:
    """Refuses unless the runs differ in no guard but the one that is named."""
    if before.arm != after.arm:
        raise Refused(f"These runs are of different arms: {before.arm} and {after.arm}.")
    for run in (before, after):
        if run.interruption:
            raise Refused(f"Run {run.pk} was not finished, so it is not differenced.")
    guards.refuse_unless_comparable(before.guards, after.guards, testing)
    was, now = before.rates, after.rates
    return [Difference(name, was.get(name, Rate()), now.get(name, Rate())) for name in TITLES]


def last_comparable(run: Run) -> tuple[Run, str | None] | None:
    """The latest earlier run that differs in one guard at most, and that guard."""
    earlier = Run.objects.filter(arm=run.arm, pk__lt=run.pk, interruption="")
    for other in () if run.interruption else earlier[:_RUNS_SEARCHED]:
        changed = guards.changed(other.guards, run.guards)
        if len(changed) <= 1 and guards.CORPUS not in changed:
            return other, next(iter(changed), None)
    return None


def _failures(run: Run, result: Result, extracts: dict[str, CorpusExtract]) -> Iterator[Failure]:
    for attempt, fields in result.wrong():
        answer = attempt.reply.answer
        yield Failure(
            run=run,
            extract=extracts[str(attempt.reading)],
            fault=", ".join(fields) if answer else "unanswered",
            key=attempt.reading.key.five(),
            answer=answer.five() if answer else None,
            remark=attempt.reply.remark,
        )
    for note in result.notes:
        if note.grade != Grade.EXACT:
            yield Failure(
                run=run,
                extract=extracts[str(note.reading)],
                fault=f"note {note.grade.replace('_', ' ')}",
                key=note.label.model_dump(mode="json", exclude_none=True),
                answer=_as_labelled(note.label.text, note.read),
                remark=" ".join([*(ask.text for ask in note.read.asks), note.read.remark]).strip(),
            )


def _as_labelled(text: str, read: ReadNote) -> dict[str, object]:
    changes = [labelled(fact).model_dump(mode="json", exclude_none=True) for fact in read.facts]
    return {"text": text, "changes": changes, "ask": bool(read.asks)}
