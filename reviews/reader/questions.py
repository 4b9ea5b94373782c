"""The questions that the reader puts to a note's writer, each with its likely answers."""

from collections.abc import Sequence
from dataclasses import replace

from reviews.reader.interface import MAX_NOTE_LENGTH, Ask, KnownTask, Option, Unclear
from reviews.rules.facts import Fact, Kind, Unit
from reviews.rules.kinds import SITE, Field

NO_CHANGE = Option("No change to the plan")
_MOST_TASKS = 4
_LIKELY_DAYS = (1, 2, 3, 5, 7)
_BY_DAYS = (Kind.SLIP, Kind.BEHIND, Kind.RECOVERY, Kind.REMAINING)
_MISTAKEN_FOR = {
    **dict.fromkeys(_BY_DAYS, _BY_DAYS),
    Kind.FORECAST: (Kind.WILL_START,),
    Kind.WILL_START: (Kind.FORECAST,),
    Kind.BLOCKED: (Kind.RISK,),
}
_UNIT_NAMES = {Unit.DAYS: "day", Unit.WORKING_DAYS: "working day", Unit.CALENDAR_DAYS: "day"}


def ask_task(draft: Fact, likely: Sequence[KnownTask], *, task_words: str = "") -> Ask:
    """All is clear but the task. `likely` has the likeliest first."""
    options = [Option(task.name, (replace(draft, task=task.key),)) for task in likely[:_MOST_TASKS]]
    if draft.spec.whole_site and not (task_words and draft.kind is Kind.SLIP):
        options.append(Option("The whole site", (replace(draft, task=SITE),)))
    return Ask(
        Unclear.TASK,
        f"Which task {_predicate(draft)}?",
        draft.quote,
        (*options, Option("None that is tracked here")),
        replace(draft, task=""),
        task_words,
    )


def ask_amount(draft: Fact, tasks: Sequence[KnownTask], *, task_words: str = "") -> Ask:
    """Something has moved, and the note does not say how far."""
    if draft.kind is Kind.DATE_MOVED:
        return Ask(Unclear.AMOUNT, "What is the new target date?", draft.quote, (NO_CHANGE,), draft)
    if not draft.task:
        text = "Which task has moved, and by how many days?"
        return Ask(Unclear.TASK, text, draft.quote, (NO_CHANGE,), draft, task_words)
    name = _subject(draft, tasks)
    if verb := {Kind.FORECAST: "finish", Kind.WILL_START: "start"}.get(draft.kind):
        text = f"On what date will {name} {verb}?"
        return Ask(Unclear.AMOUNT, text, draft.quote, (_stopped(draft), NO_CHANGE), draft)
    text = {
        Kind.RECOVERY: f"How many days has {name} made up?",
        Kind.BEHIND: f"How many days behind is {name}, in all?",
        Kind.REMAINING: f"How many days of work are left on {name}?",
    }.get(draft.kind, f"By how many days has {name} slipped?")
    answers = [replace(draft, days=days) for days in _LIKELY_DAYS]
    options = [Option(_length(answer), (answer,)) for answer in answers]
    if draft.kind in {Kind.SLIP, Kind.BEHIND}:
        options.append(_stopped(draft))
    return Ask(Unclear.AMOUNT, text, draft.quote, (*options, NO_CHANGE), draft)


def ask_about_plan(draft: Fact, tasks: Sequence[KnownTask]) -> Ask:
    """A way to win days back is proposed. Changing the plan is the manager's act."""
    subject = _subject(draft, tasks) if draft.task else "a task"
    text = (
        f"This reads as a plan to win back time on {subject}. Only the manager can change the "
        "plan. Has a date already moved?"
    )
    return Ask(Unclear.MEANING, text, draft.quote, (NO_CHANGE,), draft)


def ask_meaning(draft: Fact, tasks: Sequence[KnownTask]) -> Ask:
    """The words may be this change, or another with the same amount or date, or none."""
    others = _MISTAKEN_FOR.get(draft.kind, ()) if draft.days != 0 and draft.task != SITE else ()
    readings = [draft, *(_as(kind, draft) for kind in others if kind is not draft.kind)]
    options = [Option(f"It {_predicate(fact)}", (fact,)) for fact in readings]
    text = f"Do you mean that {_subject(draft, tasks)} {_predicate(draft)}?"
    return Ask(Unclear.MEANING, text, draft.quote, (*options, NO_CHANGE), draft)


def ask_if_finished(draft: Fact, tasks: Sequence[KnownTask]) -> Ask:
    """The note gives a finish, and then some trouble with it."""
    text = f"Is {_subject(draft, tasks)} really finished?"
    finished = Option(f"It {_predicate(draft)}", (draft,))
    options = (finished, _stopped(replace(draft, date=None)), Option("Not yet, but its date holds"))
    return Ask(Unclear.MEANING, text, draft.quote, options, draft)


def ask_manager(draft: Fact) -> Ask:
    return Ask(
        Unclear.MEANING, "Who is the new programme manager?", draft.quote, (NO_CHANGE,), draft
    )


def ask_in_english(quote: str) -> Ask:
    text = (
        "I can only read English. Has a task moved or finished, and if so which, and by how much?"
    )
    return Ask(Unclear.MEANING, text, quote, (NO_CHANGE,))


def ask_for_less(text: str) -> Ask:
    question = (
        f"This note has {len(text):,} characters, and the limit is {MAX_NOTE_LENGTH:,}. "
        "Could you send it in shorter notes?"
    )
    return Ask(Unclear.MEANING, question, _opening_of(text), (NO_CHANGE,))


def ask_for_fewer(text: str) -> Ask:
    question = "This note has too many items to read at once. Could you send it in shorter notes?"
    return Ask(Unclear.MEANING, question, _opening_of(text), (NO_CHANGE,))


def _stopped(draft: Fact) -> Option:
    return Option("It has stopped, with no date", (_as(Kind.BLOCKED, draft),))


def _as(kind: Kind, draft: Fact) -> Fact:
    fact = replace(draft, kind=kind)
    return fact if Field.REASON in fact.spec.fields else replace(fact, reason="")


def _opening_of(text: str) -> str:
    return text.strip().partition("\n")[0][:80]


def _subject(fact: Fact, tasks: Sequence[KnownTask]) -> str:
    if fact.task == SITE:
        return "the whole site"
    if fact.task:
        return next(f"“{task.name}”" for task in tasks if task.key == fact.task)
    return "the target date" if fact.kind is Kind.DATE_MOVED else "the programme"


def _predicate(fact: Fact) -> str:
    day = f"{fact.date.day} {fact.date:%B %Y}" if fact.date else ""
    match fact.kind:
        case Kind.SLIP:
            return f"has slipped by {_length(fact)}"
        case Kind.RECOVERY:
            return f"has made up {_length(fact)}"
        case Kind.BEHIND:
            return f"is {_length(fact)} behind in all" if fact.days else "is back on plan"
        case Kind.FORECAST:
            return f"will now finish on {day}"
        case Kind.DATE_MOVED if fact.date:
            return f"has formally moved to {day}"
        case Kind.DATE_MOVED:
            way = "earlier" if (fact.days or 0) < 0 else "later"
            return f"has formally moved {_length(fact)} {way}"
        case Kind.MANAGER:
            return f"is now managed by {fact.name}"
        case Kind.COMPLETE:
            return "is complete: opened, reopened or handed back"
        case Kind.DONE:
            return f"finished on {day}" if day else "is finished"
        case Kind.STARTED if day:
            return f"started on {day}"
        case Kind.WILL_START:
            return f"will start on {day}"
        case Kind.REMAINING:
            return f"has {_length(fact)} of work left"
        case Kind.PERCENT:
            return f"is {fact.percent}% done"
    return fact.spec.label.removeprefix("It ")


def _length(fact: Fact) -> str:
    days = abs(fact.days or 0)
    return f"{days} {_UNIT_NAMES[fact.unit]}{'' if days == 1 else 's'}"
