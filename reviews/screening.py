"""What a site note may not say unasked: repeats, impossibilities and an unknown finish."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from reviews import rules
from reviews.models import Change, Note, Source
from reviews.queries.snapshots import Snapshot
from reviews.reader.interface import Ask, Option, ReadNote, Unclear
from reviews.rules.facts import Fact, Kind
from reviews.rules.phrases import day
from reviews.task_words import task_words

REPEAT_WINDOW = timedelta(days=7)
FROM_EXTRACTS = (Source.EXTRACT, Source.EXTRACT_NOTES)


@dataclass
class Screened:
    facts: list[Fact] = field(default_factory=list)
    asks: list[Ask] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def screen(
    note: Note, read: ReadNote, snapshot: Snapshot, *, query_repeats: bool = True
) -> Screened:
    """Sort what was read into facts to record and questions for the writer."""
    screened = Screened(remarks=[read.remark] if read.remark else [])
    facts, trial = (
        list(read.facts),
        replace(snapshot.trial(), on=max(snapshot.on, note.written_date)),
    )
    if note.source in FROM_EXTRACTS:
        trial = replace(trial, history=None)  # The week's other entries are not yet stored.
    for ask in read.asks:
        if fact := _meaning_the_thread_task(note, ask, snapshot):
            facts.append(fact)
        else:
            screened.asks.append(ask)

    for fact in facts:
        reason = trial.objection(fact)
        if reason and fact.kind == Kind.DONE and fact.task in snapshot.state.done:
            screened.remarks.append(reason)
        elif reason:
            screened.asks.append(objection_ask(fact, reason, snapshot))
        elif query_repeats and (earlier := _same_movement(note, fact)):
            screened.asks.append(_repeat_ask(fact, earlier, snapshot))
        else:
            screened.facts.append(fact)
    screened.asks += _finish_asks(screened.facts, snapshot)
    if screened.facts:
        screened.facts = trial.counted(screened.facts).facts
    return screened


def objection_ask(fact: Fact, reason: str, snapshot: Snapshot) -> Ask:
    said = rules.describe(fact, snapshot.current_plan)
    text = f"“{said}” was not recorded. {reason} What did you mean?"
    return Ask(Unclear.MEANING, text, fact.quote, (Option("No change"),), draft=fact)


def _meaning_the_thread_task(note: Note, ask: Ask, snapshot: Snapshot) -> Fact | None:
    """In a reply about one task, "another 2 days" names no task because it need not."""
    names_a_task = task_words(ask.task_words)
    if not (note.about_task and ask.about == Unclear.TASK and ask.draft) or names_a_task:
        return None
    fact = replace(ask.draft, task=note.about_task)
    return None if rules.objection(snapshot.baseline_plan, snapshot.state, fact) else fact


def _same_movement(note: Note, fact: Fact) -> Change | None:
    if fact.kind not in (Kind.SLIP, Kind.RECOVERY):
        return None
    return (
        note.programme.changes.filter(
            status=Change.Status.ACCEPTED,
            kind=fact.kind,
            task=fact.task,
            days=fact.days,
            reported_date__range=(fact.on - REPEAT_WINDOW, fact.on + REPEAT_WINDOW),
        )
        .exclude(note=note)
        .last()
    )


def _repeat_ask(fact: Fact, earlier: Change, snapshot: Snapshot) -> Ask:
    by = f" by {earlier.author}" if earlier.author else ""
    text = (
        f"“{rules.describe(fact, snapshot.current_plan)}” was reported on "
        f"{day(earlier.reported_date, fact.on)}{by}. Is this the same one, or another?"
    )
    options = (Option("The same one"), Option("Another one", (fact,)))
    return Ask(Unclear.REPEAT, text, fact.quote, options, draft=fact)


def _finish_asks(facts: Sequence[Fact], snapshot: Snapshot) -> list[Ask]:
    """The day of a report is no evidence of lateness, so an overdue task's writer is asked."""
    dated = {fact.task for fact in facts if fact.kind != Kind.DONE or fact.date}
    undated = {fact.task: fact for fact in facts if fact.kind == Kind.DONE}
    asks = []
    for task in snapshot.positions if undated else ():
        done, due_date = undated.get(task.key), task.finish_date
        if done is None or task.key in dated or due_date is None or due_date >= done.on:
            continue
        forecast = replace(done, kind=Kind.FORECAST)
        options = (
            Option(f"On time, {day(due_date, done.on)}", (replace(forecast, date=due_date),)),
            Option(f"Today, {day(done.on, done.on)}", (replace(forecast, date=done.on),)),
        )
        text = f"{task.name} was due on {day(due_date, done.on)}. When did it finish?"
        asks.append(Ask(Unclear.FINISH_DATE, text, done.quote, options, draft=forecast))
    return asks
