"""What a note's writer is told, and what its programme's manager is asked."""

from collections.abc import Sequence

from programmes.models import Person, Programme
from programmes.scheduling.words import counted
from reviews import rules
from reviews.actions.notes import FORM
from reviews.errands import is_offer, split_remark
from reviews.messaging.briefs import Unanswered
from reviews.models import Change, Note, Question
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.queries.stoppages import block_told_again, held_tasks, is_open_stoppage
from reviews.queries.targets import proposal_warnings
from reviews.reader.interface import Unclear
from reviews.rules import SITE, Field, Kind
from reviews.rules.phrases import because, day
from reviews.settling import FOLLOW_ON
from slackbot.layouts import asking_first
from slackbot.layouts.blocks import (
    Block,
    Message,
    actions,
    bullets,
    button,
    clip,
    context,
    option,
    plain,
    safe,
    search,
    section,
    title,
)
from slackbot.layouts.digest import site_button
from slackbot.layouts.forms import KINDS
from slackbot.layouts.paging import Part, paged
from slackbot.layouts.tasks import working_again

COULD_NOT_READ = "Your note is saved, but I could not read it. Staff can see it."
NOT_READ = "If it has news that I missed, such as a start, a block or a risk, give it here."
ONLY_SAVED = "Your note is saved. It changes nothing in the plan."
MOST_BUTTONS = 3
MOST_TAPS = 5
MOST_CHOICES = 12
# With more changes than this, each has one line and one button.
MOST_IN_FULL = 4
MOST_HELD = 25
UNDONE = (Change.Status.VOIDED, Change.Status.REJECTED)


def reply(
    note: Note, snapshot: Snapshot, *, page: int = 0, showing: Change | Question | None = None
) -> Message:
    """One card: what is to be answered, what was recorded and from which words, and what was not.

    One that is too long for Slack has pages. It opens at `page`, or at the row `showing`.
    """
    changes = list(note.changes.order_by("pk"))
    rows = list(note.questions.select_related("answered_by"))
    waiting = [row for row in rows if row.is_waiting]
    is_long = len(changes) > MOST_IN_FULL
    others = (row.answered_by for row in rows if row.answered_by_id != note.author_id)
    other = next(filter(None, others), None)
    summary = _summary(note, changes, snapshot, other, asking=bool(waiting), is_long=is_long)
    promise, remark = split_remark(note.remark)
    if promise:
        summary = promise if summary == ONLY_SAVED else f"{promise} {summary}"
    head = [section(f"*{title(note.programme)}*\n{summary}")]
    if remark:
        head.append(context(safe(remark, 600)))
    if note.programme.status == Programme.Status.ON_HOLD:
        head.append(context("The programme is on hold, so nobody is told until it is live again."))
    if note.reader not in ("", FORM) and not (changes or waiting or other):
        head += _other_ways(note, snapshot)
    if is_long and any(each.status not in UNDONE for each in changes):
        head.append(actions(search(f"undo_menu:{note.pk}", "Undo a change")))

    parts = [Part(row, "question", question(row)) for row in waiting]
    parts += [Part(each, "change", _change(each, note, snapshot, is_long)) for each in changes]
    still_open = [row for row in rows if row.is_passed_over and not row.answered_at]
    parts += [Part(row, "passed-over sentence", question(row)) for row in still_open]
    parts += [Part(row, "closed question", _closed(row)) for row in rows if row.answered_at]
    asked = " ".join(safe(each.ask.text, 300) for each in waiting)
    text = f"{safe(note.programme, 170)}: {summary} {asked}"
    # After an answer, the next question matters more than the one that is closed.
    if isinstance(showing, Question):
        showing = next(iter(still_open if showing.is_passed_over else waiting), None)
    blocks = paged(head, parts, subject=note.pk, page=page, showing=showing)
    return Message(clip(text.strip(), 3000), blocks)


def question(row: Question) -> list[Block]:
    """A question, or a sentence that was passed over, with the ways to say what was meant."""
    ask = row.ask
    labels = [each.label for each in ask.options[:MOST_CHOICES]]
    if len(labels) > (MOST_TAPS if row.is_passed_over else MOST_BUTTONS):
        choices = [option(label, f"{row.pk}:{at}") for at, label in enumerate(labels)]
        picker = {"type": "static_select", "action_id": "answer:pick", "options": choices}
        elements = [picker | {"placeholder": plain("Choose")}]
    else:
        elements = [
            button(text, f"answer:{at}", f"{row.pk}:{at}") for at, text in enumerate(labels)
        ]
    if is_offer(row):
        no = button("No", "answer:none", f"{row.pk}:")
        return [section(f"{safe(ask.text, 300)} You need not answer."), actions(*elements, no)]
    elements.append(button("Something else" if labels else "Answer", "answer_by_form", row.pk))
    if not row.offers_no_change:
        elements.append(button("No change", "answer:none", f"{row.pk}:"))
    if row.is_passed_over:
        said = f"Nothing was recorded from “{safe(ask.quote, 300)}”\n{safe(ask.text, 300)}"
    else:
        quote = "" if ask.about in FOLLOW_ON else _words(ask.quote, row.note, 300)
        said = f"*{safe(ask.text, 600)}*\n{quote}"
    return [section(said.strip()), *_small_print(row), actions(*elements)]


def unanswered(brief: Unanswered) -> Message:
    note, questions, why = brief.note, brief.questions, safe(brief.why, 600)
    head = [section(f"*{title(note.programme)}*\n{why}"), context(f"“{safe(note.text, 600)}”")]
    parts = [Part(row, "question", question(row)) for row in questions]
    asked = " ".join(safe(each.ask.text, 300) for each in questions)
    text = clip(f"{safe(note.programme, 170)}: {why} {asked}", 3000)
    # Its other pages, like an answer, lead to the note's own card.
    return Message(text, paged(head, parts, subject=note.pk, turn_to=0))


def proposal(change: Change, snapshot: Snapshot) -> Message:
    """A proposal with its buttons or, once it is decided, with the decision."""
    what = safe(rules.describe(change.as_fact(), snapshot.current_plan), 300)
    asking = f"{safe(change.author or 'A site note')} reports: *{what}*."
    blocks = [section(f"*{title(change.programme)}*\n{asking}")]
    if change.quote:
        blocks.append(context(f"“{safe(change.quote, 600)}”"))
    if change.status == Change.Status.PROPOSED:
        blocks += _decisions(change)
    else:
        blocks.append(section(_decision(change, snapshot)))
    return Message(f"{safe(change.programme, 170)}: {asking}", blocks)


def _small_print(row: Question) -> list[Block]:
    """One tap can close more tasks than the question has room to name."""
    if row.ask.about != Unclear.EARLIER_WORK:
        return []
    plan = snapshot_of(row.note.programme).current_plan
    said = "; ".join(rules.describe(fact, plan) for fact in row.ask.options[0].facts)
    return [context(f"Yes records: {safe(said, 2800)}.")]


def _closed(row: Question) -> list[Block]:
    is_quoted = row.is_passed_over and not is_offer(row)
    about = f"“{safe(row.ask.quote, 150)}”" if is_quoted else safe(row.ask.text, 150)
    return [context(f"{about} {safe(row.ending, 250)}")]


def _words(quote: str, note: Note, most: int) -> str:
    """The writer's words behind something. A button or a form has none that were read."""
    return f"“{safe(quote, most)}”" if quote and note.reader != FORM else ""


def _summary(
    note: Note,
    changes: Sequence[Change],
    snapshot: Snapshot,
    other: Person | None,
    *,
    asking: bool,
    is_long: bool,
) -> str:
    """`other` has answered for the writer, and sees this card too."""
    if note.status == Note.Status.FAILED:
        return COULD_NOT_READ
    counting = [each for each in changes if each.status == Change.Status.ACCEPTED]
    if len(counting) == 1 and (block := block_told_again(counting[0], snapshot)):
        task = snapshot.current_plan.task(block.task)
        name = safe(task.name or task.key, 200) if task else "the site"
        since = f"{day(block.since_date, snapshot.on)}{because(block.reason)}"
        return f"The block on {name} is already open, since {since}."
    if facts := [each.as_fact() for each in counting]:
        said = "; ".join(rules.describe(fact, snapshot.current_plan) for fact in facts)
        said = counted(len(facts), "change") if is_long else said
        follows = snapshot.effect_of(note)
        return f"Recorded: {safe(said, 900)}{f'; {safe(follows, 600)}' if follows else ''}."
    whose = "Your note"
    if other:
        whose = f"{safe(note.author)}'s note" if note.author else "The note"
    if asking:
        return f"{whose} is saved, and counts once {'it is' if other else 'you have'} answered."
    if any(each.status == Change.Status.PROPOSED for each in changes):
        return f"{whose} is saved, and the programme manager is being asked to confirm it."
    if changes:
        is_undone = any(each.status == Change.Status.VOIDED for each in changes)
        return f"{'Undone' if is_undone else 'Rejected'}. Nothing from this note counts now."
    if other:
        return f"{safe(other)} has answered, and the plan stays as it was."
    return ONLY_SAVED


def _other_ways(note: Note, snapshot: Snapshot) -> list[Block]:
    """Words that changed nothing may have said that work has stopped, which must not be lost."""
    blocks = snapshot.outcome.blocks
    offer = site_button(note.programme, blocks)
    if note.about_task != SITE and any(each.task == note.about_task for each in blocks):
        offer = working_again(note.programme_id, note.about_task)
    return [context(NOT_READ), actions(button("Open the form", "note_as_form", note.pk), offer)]


def _change(change: Change, note: Note, snapshot: Snapshot, in_brief: bool) -> list[Block]:
    what = safe(rules.describe(change.as_fact(), snapshot.current_plan), 200)
    if change.status in UNDONE:
        return [context(f"~{what}~ ({change.get_status_display().lower()})")]
    # A late answer may count from the day of its note, which its writer would not expect.
    if change.reported_date != (today := snapshot.programme.today()):
        what += f", as reported on {day(change.reported_date, today)}"
    if change.status == Change.Status.PROPOSED:
        what += f": waiting for {safe(snapshot.programme.manager)} to confirm"
    elements = [button("Undo", "undo", change.pk)]
    if change.kind in KINDS:
        elements.append(button("Correct", "correct", change.pk))
    words = _words(change.quote, note, 120 if in_brief else 300)
    said = "\n".join(filter(None, [what, words, safe(change.caveat, 600)]))
    if in_brief:
        return [section(said, elements[-1]), *_held_by(change, snapshot)]
    if Field.REASON in change.as_fact().spec.fields:
        label = "Change the reason" if change.reason else "Add a reason"
        elements.append(search(f"reason:{change.pk}", label))
    return [context(said), actions(*elements), *_held_by(change, snapshot)]


def _held_by(change: Change, snapshot: Snapshot) -> list[Block]:
    """What a block on the site holds, with a way to take out the tasks that go on elsewhere."""
    if not is_open_stoppage(change, snapshot):
        return []
    if not (held := held_tasks(snapshot)):
        return [section("It holds no task today.")]
    hint = "If work on a task goes on elsewhere, mark it as off site and it loses no days."
    return [
        bullets("It holds", [task.name for task in held], MOST_HELD),
        context(hint),
        actions(search(f"off_site:{change.pk}", "Mark as off site")),
    ]


def _decisions(change: Change) -> list[Block]:
    reject = button("Reject", "reject", change.pk, "danger")
    if change.kind != Kind.DATE_MOVED:
        return [actions(button("Confirm", "confirm", change.pk, "primary"), reject)]
    warnings = proposal_warnings(change)
    value, style = asking_first.agreeing(change.pk, warnings), "" if warnings else "primary"
    both = button("Confirm and re-baseline", "confirm_and_rebaseline", value, style)
    return [
        *asking_first.shown(warnings),
        actions(both, button("Confirm only", "confirm", value), reject),
        context("Until the programme is re-baselined, its slips are not escalated."),
    ]


def _decision(change: Change, snapshot: Snapshot) -> str:
    if change.status == Change.Status.VOIDED:
        return f"Withdrawn by {safe(change.voided_by)}."
    if change.status == Change.Status.REJECTED:
        return f"Rejected by {safe(change.decided_by)}."
    if change.baseline_id != snapshot.baseline.pk:
        return f"Confirmed by {safe(change.decided_by)}, and the programme is re-baselined."
    follows = snapshot.effect_of(change.note) if change.note else ""
    return f"Confirmed by {safe(change.decided_by)}{follows and f'; {safe(follows, 600)}'}."
