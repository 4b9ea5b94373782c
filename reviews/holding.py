"""The facts in a site note that are sound, but are held until their writer has answered."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta

from programmes.scheduling.words import count_days
from reviews import rules
from reviews.models import Change, Note, Source
from reviews.reader.interface import Ask, Option, Unclear
from reviews.rules import SITE, Fact, Kind, TaskPosition, Trial
from reviews.rules.phrases import day
from reviews.rules.wording import UNIT_WORDS

REPEAT_WINDOW = timedelta(days=7)
NO_CHANGE = Option("No change")

# The note, one of its facts, the programme before the note, and all of the note's facts.
Check = Callable[[Note, Fact, Trial, Sequence[Fact]], Ask | None]


def checks_after(answered: Unclear | None) -> list[Check]:
    """In order, so that an answer meets only later checks and no question comes round again."""
    checks: dict[Unclear, Check] = {
        Unclear.REPEAT: _repeat,
        Unclear.SAME_DAYS: _same_days,
        Unclear.GOOD_NEWS: _good_news,
        Unclear.ORDER: _out_of_order,
    }
    passed = list(checks).index(answered) + 1 if answered in checks else 0
    return list(checks.values())[passed:]


def _repeat(note: Note, fact: Fact, trial: Trial, facts: Sequence[Fact]) -> Ask | None:
    if fact.kind not in (Kind.SLIP, Kind.RECOVERY) or fact.task == SITE:
        return None
    same = note.programme.changes.filter(
        status=Change.Status.ACCEPTED,
        kind=fact.kind,
        task=fact.task,
        days=fact.days,
        reported_date__range=(fact.on - REPEAT_WINDOW, fact.on + REPEAT_WINDOW),
    )
    if (earlier := same.exclude(note=note).last()) is None:
        return None
    by = f" by {earlier.author}" if earlier.author else ""
    text = (
        f"“{rules.describe(fact, trial.current_plan)}” was reported on "
        f"{day(earlier.reported_date, fact.on)}{by}. Is this the same one, or another?"
    )
    options = (Option("The same one"), Option("Another one", (fact,)))
    return Ask(Unclear.REPEAT, text, fact.quote, options, draft=fact)


def _same_days(note: Note, fact: Fact, trial: Trial, facts: Sequence[Fact]) -> Ask | None:
    """A block counts its own days, so a slip may be those days told again."""
    if fact.kind not in (Kind.SLIP, Kind.BEHIND) or not trial.state.blocks:
        return None
    if fact.task == SITE:
        recent = (
            each.since_date
            for each in trial.state.blocks
            if each.task == SITE and (each.until_date or fact.on) >= fact.on - REPEAT_WINDOW
        )
        name, since_date = "the site", max(recent, default=None)
    else:
        task = _position(trial, fact.task)
        name, since_date = task.name, task.blocked_since_date
    if since_date is None:
        return None
    text = (
        f"The days lost since {name} was blocked on {day(since_date, fact.on)} are counted. "
        f"Is “{rules.describe(fact, trial.current_plan)}” the same days, or more?"
    )
    options = (Option("The same days"), Option("Not the same: record it", (fact,)))
    return Ask(Unclear.SAME_DAYS, text, fact.quote, options, draft=fact)


def _good_news(note: Note, fact: Fact, trial: Trial, facts: Sequence[Fact]) -> Ask | None:
    if fact.kind == Kind.STARTED or fact.kind == Kind.PERCENT:
        return _early_start(fact, trial, facts)
    finishing = {each.task for each in facts if each.kind == Kind.DONE} | trial.state.done.keys()
    if not fact.spec.restates or fact.task in finishing:
        return None
    task = _position(trial, fact.task)
    was, now = task.finish_date, _position(trial.counted([fact]), fact.task).finish_date
    if was is None or now is None or now >= was:
        return None
    text = (
        f"{task.name} stands to finish on {day(was, fact.on)}, and "
        f"“{rules.describe(fact, trial.current_plan)}” brings that forward to {day(now, fact.on)}. "
        "Is that right?"
    )
    options = [Option(f"Yes, it finishes on {day(now, fact.on)}", (fact,))]
    if fact.kind == Kind.BEHIND and fact.days:
        more = replace(fact, kind=Kind.SLIP)
        later = _position(trial.counted([more]), fact.task).finish_date or was
        amount = count_days(fact.days, f"more {UNIT_WORDS[fact.unit]}".strip())
        options.append(Option(f"No, {amount}: {day(later, fact.on)}", (more,)))
    return Ask(Unclear.GOOD_NEWS, text, fact.quote, (*options, NO_CHANGE), draft=fact)


def _early_start(fact: Fact, trial: Trial, facts: Sequence[Fact]) -> Ask | None:
    was = trial.outcome().forecast_date or date.min
    # Other news of the task may take back what its start would win.
    reports = ([fact], [each for each in facts if each.task == fact.task])
    now = max(trial.counted(report).outcome().forecast_date or date.max for report in reports)
    if now >= was:
        return None
    text = (
        f"“{rules.describe(fact, trial.current_plan)}” brings the programme's date forward from "
        f"{day(was, fact.on)} to {day(now, fact.on)}. Has it really started?"
    )
    options = (Option("Yes, it has started", (fact,)), NO_CHANGE)
    return Ask(Unclear.GOOD_NEWS, text, fact.quote, options, draft=fact)


def _out_of_order(note: Note, fact: Fact, trial: Trial, facts: Sequence[Fact]) -> Ask | None:
    if note.source == Source.API or fact.spec.needs_authority or not trial.is_backdated(fact):
        return None
    if not (warnings := trial.counted([fact]).warnings):
        return None
    options = (Option("Record it", (fact,)), NO_CHANGE)
    return Ask(Unclear.ORDER, f"{warnings[0]} Record it?", fact.quote, options, draft=fact)


def _position(trial: Trial, key: str) -> TaskPosition:
    return next(each for each in trial.positions if each.key == key)
