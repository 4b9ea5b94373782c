"""What a back end read, checked against each task's progress and the note's other news of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reviews.reader import questions
from reviews.reader.dates import find_dates
from reviews.reader.interface import Ask, KnownTask, NoteToRead, ReadNote, Unclear
from reviews.rules.facts import Fact, Kind
from reviews.rules.kinds import SITE

_DELAYS = frozenset({Kind.SLIP, Kind.BEHIND})
_DATED = frozenset({Kind.FORECAST, Kind.WILL_START})
_PART_DONE = frozenset({Kind.PERCENT, Kind.REMAINING})
_BAD_NEWS = _DELAYS | _DATED | {Kind.REMAINING, Kind.BLOCKED, Kind.RISK}
# These say when a task will finish, one way or another.
_FINISHES = _DELAYS | {Kind.FORECAST, Kind.REMAINING, Kind.RECOVERY, Kind.DONE}
_EARLIER_DAYS = (
    "The block counts only from the day of this note. "
    "To count the days before it, correct it and give the date on which work stopped."
)
_ANOTHER_TASK = "“{}” is already done. Is this about another task?"


def checked(reading: ReadNote, note: NoteToRead) -> ReadNote:
    """The reading without what is no news, and with a question in the place of what cannot be."""
    sorter = _Sorter(note, {task.key: task for task in subjects(note)})
    facts = _each_once(reading.facts)
    for fact in facts:
        sorter.add_fact(fact, [f for f in facts if f.task == fact.task and f is not fact])
    for ask in reading.asks:
        sorter.add_ask(ask)
    passed_over = filter(None, map(sorter.still_possible, reading.passed_over))
    remarks = [f"{name} is already done." for name in dict.fromkeys(sorter.already_done)]
    remarks += filter(None, (_earlier_start(fact) for fact in sorter.facts))
    return replace(
        reading,
        facts=tuple(sorter.facts),
        asks=tuple(sorter.asks),
        remark=" ".join(filter(None, [reading.remark, *remarks])),
        passed_over=(*passed_over, *sorter.passed_over),
    )


def subjects(note: NoteToRead) -> tuple[KnownTask, ...]:
    """All that a fact's `task` may name."""
    return *note.tasks, KnownTask(SITE, "the site", is_blocked=note.is_site_blocked)


@dataclass
class _Sorter:
    note: NoteToRead
    tasks: dict[str, KnownTask]
    facts: list[Fact] = field(default_factory=list)
    asks: list[Ask] = field(default_factory=list)
    passed_over: list[Ask] = field(default_factory=list)
    already_done: list[str] = field(default_factory=list)

    def add_fact(self, fact: Fact, others: Sequence[Fact]) -> None:
        task, beside = self.tasks.get(fact.task), {other.kind for other in others}
        if task is None:
            self.facts.append(fact)
        elif not task.is_open and not _says_when_it_finished(fact):
            self._doubt_done(fact, task)
        elif fact.kind is Kind.BLOCKED and task.is_blocked and not others:
            self.facts.append(fact)  # It may give the reason, and its reply has the block's menus.
        elif self._is_no_news(fact, task, beside):
            return
        elif fact.kind is Kind.STARTED and task.is_under_way and task.is_blocked:
            if Kind.UNBLOCKED not in beside:  # It has started again.
                self.facts.append(replace(fact, kind=Kind.UNBLOCKED, date=None, reason=""))
        elif fact.kind is Kind.WILL_START and (task.is_under_way or beside & _PART_DONE):
            if not beside & (_FINISHES - {Kind.DONE}):
                self.asks.append(_ask_finish(fact, task))
        elif _is_contradicted(fact, task, others):
            self.asks.append(questions.ask_meaning(fact, [task]))
        elif fact.kind is Kind.STARTED and task.is_under_way:  # Its start is on file.
            self.passed_over.append(questions.ask_meaning(fact, [task]))
        else:
            self.facts.append(fact)

    def add_ask(self, ask: Ask) -> None:
        """No question is put about what would be no news, whatever the answer."""
        task = self.tasks.get(ask.draft.task) if ask.draft else None
        options = tuple(o for o in ask.options if not any(map(self._is_refused, o.facts)))
        is_about_others = any(f.task != getattr(task, "key", "") for o in options for f in o.facts)
        if ask.draft is None or task is None or is_about_others:
            self.asks.append(replace(ask, options=options))
        elif not task.is_open:
            self._doubt_done(ask.draft, task)
        elif not self._is_no_news(ask.draft, task, set()) or _offers_another_kind(ask):
            self.asks.append(ask)

    def still_possible(self, ask: Ask) -> Ask | None:
        """A passed-over sentence with only the meanings that could be recorded, if it is news."""
        finished = {(fact.kind, fact.task) for fact in self.facts if fact.kind is Kind.DONE}

        def is_spent(fact: Fact) -> bool:
            return self._is_refused(fact) or (fact.kind, fact.task) in finished

        options = tuple(each for each in ask.options if not any(map(is_spent, each.facts)))
        if ask.draft is None or not is_spent(ask.draft) or any(each.facts for each in options):
            return replace(ask, options=options)
        if ask.draft.kind not in _BAD_NEWS:
            return None
        text = _ANOTHER_TASK.format(self.tasks[ask.draft.task].name)
        return replace(ask, text=text, options=options, draft=replace(ask.draft, task=""))

    def _is_no_news(self, fact: Fact, task: KnownTask, beside: set[Kind]) -> bool:
        match fact.kind:
            case Kind.STARTED if (fact.date or fact.on) >= fact.on:
                is_known = task.is_under_way and not task.is_blocked
                # A per cent implies a start, but clears no block.
                silent = {Kind.RISK, *(_PART_DONE if task.is_blocked else ())}
                return is_known or bool(beside - silent)
            case Kind.UNBLOCKED:
                # During a stoppage it is news of any task.
                return Kind.DONE in beside or not (task.is_blocked or self.note.is_site_blocked)
            case Kind.BLOCKED:
                return task.is_blocked or bool(beside & _DATED)
            case Kind.RISK:
                return Kind.DONE in beside
            case _:
                return False

    def _is_refused(self, fact: Fact) -> bool:
        task = self.tasks.get(fact.task)
        return task is not None and not task.is_open and not _says_when_it_finished(fact)

    def _doubt_done(self, fact: Fact, task: KnownTask) -> None:
        """Bad news of a finished task may be meant for another, so its writer is asked."""
        self.already_done.append(task.name or task.key)
        if fact.kind not in _BAD_NEWS or fact.days == 0:
            return
        draft = replace(fact, task="")
        is_whole = not any(map(fact.lacks, fact.spec.needs))
        likely = [
            each for each in self.note.tasks if is_whole and each.is_open and each.is_under_way
        ]
        options = questions.ask_task(draft, likely, task_words=task.name).options[:-1]
        text = _ANOTHER_TASK.format(task.name)
        (self.passed_over if fact.kind is Kind.RISK else self.asks).append(
            Ask(Unclear.TASK, text, fact.quote, (*options, questions.NO_CHANGE), draft)
        )


def _earlier_start(fact: Fact) -> str:
    """A block counts from its report, so a "since" that it leaves out must not go unsaid."""
    since = fact.quote.lower().partition("since ")[2]
    if fact.kind is not Kind.BLOCKED or fact.date or not since:
        return ""
    dates = (each for each in find_dates(since, written_date=fact.on) if each.span.start == 0)
    if since.startswith("last ") or any(each.past and each.past < fact.on for each in dates):
        return _EARLIER_DAYS
    return ""


def _each_once(facts: Sequence[Fact]) -> list[Fact]:
    """A list and its covering words may both say it. Only slips and recoveries add up."""
    kept: list[Fact] = []
    firsts: dict[Fact, int] = {}
    for fact in facts:
        at = firsts.setdefault(replace(fact, quote="", reason=""), len(kept))
        if at == len(kept) or fact.kind in (Kind.SLIP, Kind.RECOVERY):
            kept.append(fact)
        elif not kept[at].reason:
            kept[at] = replace(kept[at], reason=fact.reason)
    return kept


def _says_when_it_finished(fact: Fact) -> bool:
    """A past forecast corrects the day on which a task was done."""
    return fact.kind is Kind.FORECAST and fact.date is not None and fact.date <= fact.on


def _is_contradicted(fact: Fact, task: KnownTask, others: Sequence[Fact]) -> bool:
    """A wrong `done` silences the watch, and a block that is already over would run for ever."""
    if fact.kind is Kind.BLOCKED:
        return any(other.kind in {Kind.UNBLOCKED, *_DELAYS} for other in others)
    return fact.kind is Kind.DONE and any(
        other.kind in _PART_DONE
        or (other.kind is Kind.BLOCKED and not task.is_blocked)
        or (other.kind is Kind.FORECAST and not _says_when_it_finished(other))
        for other in others
    )


def _offers_another_kind(ask: Ask) -> bool:
    return len({fact.kind for option in ask.options for fact in option.facts}) > 1


def _ask_finish(fact: Fact, task: KnownTask) -> Ask:
    finish = replace(fact, kind=Kind.FORECAST)
    on_that_day = questions.ask_meaning(finish, [task]).options[0]
    text = f"“{task.name}” has already started. On what date will it finish?"
    options = (on_that_day, questions.NO_CHANGE)
    return Ask(Unclear.AMOUNT, text, fact.quote, options, replace(finish, date=None))
