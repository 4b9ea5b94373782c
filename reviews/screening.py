"""What a site note may not say unasked, and what its writer is asked next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from programmes.models import Programme
from programmes.scheduling.plan import Method, Plan
from reviews import rules
from reviews.holding import NO_CHANGE, checks_after
from reviews.models import Note, Question, Source
from reviews.queries.snapshots import Snapshot
from reviews.reader.interface import Ask, Option, ReadNote, Unclear
from reviews.rules import SITE, Fact, Kind, Trial
from reviews.rules.blocks import stoppage_holds
from reviews.rules.facts import Unit
from reviews.rules.phrases import day, listed
from reviews.settling import FOLLOW_ON, tasks_of
from reviews.task_words import task_words

FROM_EXTRACTS = (Source.EXTRACT, Source.EXTRACT_NOTES)
# Of a task that is done, these are old news. Anything else may be bad news of another task.
PROGRESS = (Kind.DONE, Kind.STARTED, Kind.PERCENT, Kind.UNBLOCKED)


@dataclass
class Screened:
    facts: list[Fact] = field(default_factory=list)
    asks: list[Ask] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    passed_over: list[Ask] = field(default_factory=list)


def screen(
    note: Note,
    read: ReadNote,
    snapshot: Snapshot,
    *,
    query_repeats: bool = True,
    answered: Unclear | None = None,
) -> Screened:
    """Sort what was read into facts to record and questions for the writer.

    Facts that answer a question have passed the checks up to the one that it was `answered` for.
    """
    screened = Screened(remarks=[read.remark] if read.remark else [])
    facts, trial = list(read.facts), snapshot.trial()
    trial = replace(trial, on=max(trial.on, note.written_date))
    checks = checks_after(answered or (None if query_repeats else Unclear.REPEAT))
    if is_extract := note.source in FROM_EXTRACTS:
        trial, checks = replace(trial, history=None), []  # Its other entries are not yet stored.
    for ask in read.asks:
        if fact := _meaning_the_thread_task(note, ask, trial):
            facts.append(fact)
        else:
            screened.asks.append(_with_sound_options(ask, trial))
    screened.passed_over = [_with_sound_options(ask, trial) for ask in read.passed_over]
    facts = [_in_its_own_days(fact, trial.current_plan) for fact in facts]
    objections = dict(trial.objections(facts))
    sound = [fact for fact in facts if fact not in objections]
    for fact in facts:
        reason = objections.get(fact)
        if reason and _is_old_news(fact, trial):
            screened.remarks += [] if reason in screened.remarks else [reason]
        elif reason:
            screened.asks.append(objection_ask(fact, reason, snapshot))
        elif held := next(
            filter(None, (check(note, fact, trial, sound) for check in checks)), None
        ):
            screened.asks.append(held)
        else:
            screened.facts.append(fact)
    screened.asks = _good_news_together(screened.asks)
    if screened.facts:
        earlier = [question.ask for question in note.questions.all()] if answered else []
        # What a task is being asked about, its writer has not said to be done as planned.
        in_doubt = {task for ask in (*earlier, *screened.asks) for task in tasks_of(ask)}
        follow_on = _finish_asks(screened.facts, snapshot)
        trial = trial.counted(screened.facts)
        screened.facts = trial.facts
        if not is_extract and answered not in FOLLOW_ON:
            # A chain is weaker evidence than links, and not worth a second question on finishes.
            is_worth_it = snapshot.baseline_plan.method == Method.NETWORK or not follow_on
            follow_on += _site_asks(note, trial)
            follow_on += _earlier_work_asks(note, trial, in_doubt) if is_worth_it else ()
        asked = [(ask.about, tasks_of(ask)) for ask in earlier]
        screened.asks += [ask for ask in follow_on if (ask.about, tasks_of(ask)) not in asked]
    return screened


def tasks_in_question(programme: Programme) -> set[str]:
    """Their news waits for an answer, so they must not be closed as "done as planned"."""
    asks = (each.ask for each in Question.objects.waiting().filter(note__programme=programme))
    return {task for ask in asks if ask.about not in FOLLOW_ON for task in tasks_of(ask)}


def objection_ask(fact: Fact, reason: str, snapshot: Snapshot) -> Ask:
    said = rules.describe(fact, snapshot.current_plan)
    text = f"“{said}” was not recorded. {reason} What did you mean?"
    draft = fact
    if fact.kind == Kind.WILL_START:
        draft = replace(fact, kind=Kind.FORECAST, date=None)
    return Ask(Unclear.MEANING, text, fact.quote, (NO_CHANGE,), draft=draft)


def _in_its_own_days(fact: Fact, plan: Plan) -> Fact:
    """Work left is stored in its task's days, so "a week left" is five of a working week's."""
    task = plan.task(fact.task)
    if fact.kind != Kind.REMAINING or fact.unit == Unit.DAYS or task is None:
        return fact
    days, counts_every_day = fact.days or 0, task.elapsed or plan.method == Method.ALLOWANCE
    if fact.unit == Unit.WORKING_DAYS and counts_every_day:
        days = (plan.calendar.add_working_days(fact.on, days) - fact.on).days
    elif fact.unit == Unit.CALENDAR_DAYS and not counts_every_day:
        days = max(1, plan.calendar.working_days_between(fact.on, fact.on + timedelta(days)))
    return replace(fact, days=days, unit=Unit.DAYS)


def _is_old_news(fact: Fact, trial: Trial) -> bool:
    if fact.task in trial.state.done:
        return fact.kind in PROGRESS
    is_known = fact.task == SITE or trial.current_plan.task(fact.task) is not None
    return fact.kind == Kind.UNBLOCKED and is_known and not trial.state.open_block(fact.task)


def _with_sound_options(ask: Ask, trial: Trial) -> Ask:
    """Leave out the answers that would be refused. If all would be, it says why."""
    refusals = [[why for _, why in trial.objections(each.facts)] for each in ask.options]
    options = tuple(each for each, why in zip(ask.options, refusals, strict=True) if not why)
    if any(each.facts for each in options) or not any(refusals):
        return replace(ask, options=options)
    return replace(ask, text=f"{ask.text} {next(filter(None, refusals))[0]}", options=options)


def _good_news_together(asks: Sequence[Ask]) -> list[Ask]:
    """A task's start, per cent and days left are one piece of good news, and take one yes."""
    kept: list[Ask] = []
    places: dict[str, int] = {}
    for ask in asks:
        task = ask.draft.task if ask.about == Unclear.GOOD_NEWS and ask.draft else ""
        if not task or places.setdefault(task, len(kept)) == len(kept):
            kept.append(ask)
            continue
        first = kept[places[task]]
        lead = ask if ask.draft and ask.draft.is_firm else first
        yes = replace(lead.options[0], facts=first.options[0].facts + ask.options[0].facts)
        kept[places[task]] = replace(lead, options=(yes, *lead.options[1:]))
    return kept


def _meaning_the_thread_task(note: Note, ask: Ask, trial: Trial) -> Fact | None:
    """In a reply about one task, "another 2 days" names no task because it need not."""
    names_a_task = task_words(ask.task_words)
    if not (note.about_task and ask.about == Unclear.TASK and ask.draft) or names_a_task:
        return None
    fact = replace(ask.draft, task=note.about_task)
    return None if trial.objection(fact) else fact


def _finish_asks(facts: Sequence[Fact], snapshot: Snapshot) -> list[Ask]:
    """The day of a report is no evidence of lateness, so an overdue task's writer is asked."""
    dated = {f.task for f in facts if f.days is not None or (f.date and f.kind != Kind.STARTED)}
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


def _site_asks(note: Note, trial: Trial) -> Iterator[Ask]:
    """News of one task does not clear a stoppage."""
    block, on = trial.state.open_block(SITE), note.written_date
    if block is None or block.since_date > on or any(fact.task == SITE for fact in trial.facts):
        return
    for fact in trial.facts:
        task = trial.current_plan.task(fact.task)
        is_work = fact.spec.shows_start or fact.spec.clears_block or fact.kind == Kind.UNBLOCKED
        if task and is_work and stoppage_holds(task):
            since, again = day(block.since_date, on), Fact(Kind.UNBLOCKED, on, SITE)
            text = f"The site has been blocked since {since}. Is it working again?"
            options = (Option("Yes, it is working again", (again,)), Option("No, still stopped"))
            yield Ask(Unclear.SITE_WORKING, text, fact.quote, options, draft=again)
            return


def _earlier_work_asks(note: Note, trial: Trial, in_doubt: set[str]) -> Iterator[Ask]:
    left_out = in_doubt | tasks_in_question(note.programme) | {fact.task for fact in trial.facts}
    before = replace(trial, on=note.written_date).overdue_before()
    if overdue := [fact for fact in before if fact.task not in left_out]:
        names = {task.key: task.name or task.key for task in trial.current_plan.tasks}
        was, it = ("was", "Was it") if len(overdue) == 1 else ("were", "Were they")
        text = (
            f"{listed([names[fact.task] for fact in overdue], 8)} {was} due earlier and "
            f"not reported done. {it} done as planned?"
        )
        options = (Option("Yes, done as planned", tuple(overdue)), Option("No, leave open"))
        later = next(f for f in trial.facts if f.spec.shows_start or f.kind == Kind.DONE)
        yield Ask(Unclear.EARLIER_WORK, text, later.quote, options)
