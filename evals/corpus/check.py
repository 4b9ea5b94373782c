"""Whether a key can be trusted, asked before anything is spent on it."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from evals.answers import NONE, differing, illegalities
from evals.corpus.corpus import Corpus, KeyedExtract
from evals.corpus.reckoning import LabelledWeek, lacks_context, reckon
from evals.corpus.typed import typed_in
from reviews.rules import Verdict


def problems(corpus: Corpus) -> list[str]:
    return [
        f"{reading}: {problem}."
        for weeks in corpus.programmes()
        for check in (_gaps, _illegal_keys, _managers, _escalations, _stray_labels, _disagreements)
        for reading, problem in check(weeks)
    ]


def reckonable(weeks: Sequence[KeyedExtract]) -> list[LabelledWeek]:
    """A programme's weeks, up to the first with unlabelled prose or a changed task table."""
    labelled: list[LabelledWeek] = []
    for week in weeks:
        unlabelled = {entry.text for entry in week.prose} - {n.text for n in week.key.notes}
        if unlabelled or week.extract.plan.tasks != weeks[0].extract.plan.tasks:
            break
        labelled.append((week.extract, week.key.notes))
    return labelled


def _gaps(weeks: Sequence[KeyedExtract]) -> Iterator[tuple[KeyedExtract, str]]:
    last_date = None
    for week in weeks:
        if (named := week.extract.previous_review_date) != last_date:
            before = f"{last_date} before it" if last_date else "no earlier extract"
            yield week, f"its previous review is {named or 'none'}, but the corpus has {before}"
        last_date = week.extract.review_date


def _illegal_keys(weeks: Sequence[KeyedExtract]) -> Iterator[tuple[KeyedExtract, str]]:
    for week in weeks:
        causes = list(illegalities(week.key, week.extract))
        is_lacking = lacks_context(week.extract.plan)
        if is_lacking != (week.key.verdict == Verdict.CONTEXT_INCOMPLETE):
            what = "a finish, a float or the map is" if is_lacking else "nothing is"
            causes.append(f"it says {week.key.verdict}, though {what} missing (R-6)")
        yield from ((week, f"the key cannot be right: {cause}") for cause in causes)


def _managers(weeks: Sequence[KeyedExtract]) -> Iterator[tuple[KeyedExtract, str]]:
    """With no binding task the owner is the manager, whom a header or an entry must have named."""
    headers, prose = set(), ""
    for week in weeks:
        headers.add(week.extract.manager)
        prose += " ".join(entry.text for entry in week.prose).casefold()
        owner = week.key.owner
        if week.key.binding_task == NONE and owner not in headers and owner.casefold() not in prose:
            yield week, f"the key's owner is {owner}, but the manager is {week.extract.manager}"


def _escalations(weeks: Sequence[KeyedExtract]) -> Iterator[tuple[KeyedExtract, str]]:
    """After a typed change the cause may not be the binding task, so the reckoning checks it."""
    last = "none"
    for week in takewhile(lambda week: not typed_in(week.extract), weeks):
        if week.key.is_moving:
            if week.key.escalates != (week.key.binding_task != last):
                said = f"escalate_now is {week.key.escalate_now} for {week.key.binding_task}"
                yield week, f"{said}, and the task last escalated is {last} (R-9)"
            last = week.key.binding_task


def _stray_labels(weeks: Sequence[KeyedExtract]) -> Iterator[tuple[KeyedExtract, str]]:
    for week in weeks:
        texts = {entry.text for entry in week.prose}
        for label in week.key.notes:
            if label.text not in texts:
                yield week, f"the key labels “{label.text[:40]}”, which is no entry of the extract"
            for task in (change.task for change in label.changes if change.task):
                if not week.extract.plan.task(task):
                    yield week, f"the key labels a change to {task}, which is not in the table"


def _disagreements(weeks: Sequence[KeyedExtract]) -> Iterator[tuple[KeyedExtract, str]]:
    for week, worked in zip(weeks, reckon(reckonable(weeks)), strict=False):
        optional = [f for f in ("needs_memory", "late_tasks") if getattr(week.key, f) is not None]
        fields = [f for f in optional if getattr(week.key, f) != getattr(worked, f)]
        for field in differing(week.key, worked) + fields:
            given, due = getattr(week.key, field), getattr(worked, field)
            yield week, f"the key has {field} {given}, but its tags and labels give {due}"
