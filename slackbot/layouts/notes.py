"""What a note's writer is told, and what its programme's manager is asked."""

from collections.abc import Sequence

from programmes.models import Programme
from reviews import rules
from reviews.actions.notes import FORM
from reviews.models import Change, Note, Question
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.queries.stoppages import held_tasks, is_open_stoppage
from reviews.reader.interface import Unclear
from reviews.rules import SITE, Field, Kind
from reviews.rules.phrases import day
from slackbot.layouts.blocks import (
    Block,
    Message,
    actions,
    bullets,
    button,
    clip,
    context,
    fitting,
    option,
    plain,
    safe,
    search,
    section,
    title,
)
from slackbot.layouts.digest import site_button
from slackbot.layouts.forms import KINDS
from slackbot.layouts.tasks import working_again

COULD_NOT_READ = "Your note is saved, but I could not read it. Staff can see it."
NOT_READ = "I do not read starts, work left, blocks or risks from words. Give any of those here."
MOST_BUTTONS = 3
MOST_CHOICES = 12
MOST_HELD = 25
UNDONE = (Change.Status.VOIDED, Change.Status.REJECTED)


def reply(note: Note, snapshot: Snapshot) -> Message:
    """What was recorded, what follows from it, and what is still to be answered."""
    changes = list(note.changes.order_by("pk"))
    questions = list(note.questions.filter(answered_at=None))
    summary = _summary(note, changes, snapshot, asking=bool(questions))
    head = [section(f"*{title(note.programme)}*\n{summary}")]
    if note.remark:
        head.append(context(safe(note.remark, 600)))
    if note.programme.status == Programme.Status.ON_HOLD:
        head.append(context("The programme is on hold, so nobody is told until it is live again."))
    if note.reader not in ("", FORM) and not (changes or questions):
        head += _other_ways(note, snapshot)
    groups = [head, *map(question, questions), *(_change(each, snapshot) for each in changes)]
    asked = " ".join(safe(each.ask.text, 300) for each in questions)
    text = f"{safe(note.programme, 170)}: {summary} {asked}"
    return Message(clip(text.strip(), 3000), fitting(groups))


def question(row: Question) -> list[Block]:
    ask = row.ask
    labels = [each.label for each in ask.options[:MOST_CHOICES]]
    if len(labels) > MOST_BUTTONS:
        choices = [option(label, f"{row.pk}:{at}") for at, label in enumerate(labels)]
        picker = {"type": "static_select", "action_id": "answer:pick", "options": choices}
        elements = [picker | {"placeholder": plain("Choose")}]
    else:
        elements = [
            button(text, f"answer:{at}", f"{row.pk}:{at}") for at, text in enumerate(labels)
        ]
    elements.append(button("Something else" if labels else "Answer", "answer_by_form", row.pk))
    if all(each.facts for each in ask.options):
        elements.append(button("No change", "answer:none", f"{row.pk}:"))
    return [section(f"*{safe(ask.text, 600)}*"), *_small_print(row), actions(*elements)]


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


def _summary(note: Note, changes: Sequence[Change], snapshot: Snapshot, *, asking: bool) -> str:
    if note.status == Note.Status.FAILED:
        return COULD_NOT_READ
    counted = [each for each in changes if each.status == Change.Status.ACCEPTED]
    if counted:
        said = "; ".join(rules.describe(each.as_fact(), snapshot.current_plan) for each in counted)
        follows = snapshot.effect_of(note)
        return f"Recorded: {safe(said, 900)}{f'; {safe(follows, 600)}' if follows else ''}."
    if asking:
        return "Your note is saved, and counts once you have answered."
    if any(each.status == Change.Status.PROPOSED for each in changes):
        return "Your note is saved, and the programme manager is being asked to confirm it."
    return "Your note is saved. It changes nothing in the plan."


def _other_ways(note: Note, snapshot: Snapshot) -> list[Block]:
    """Words that changed nothing may have said that work has stopped, which must not be lost."""
    blocks = snapshot.outcome.blocks
    offer = site_button(note.programme, blocks)
    if note.about_task != SITE and any(each.task == note.about_task for each in blocks):
        offer = working_again(note.programme_id, note.about_task)
    return [context(NOT_READ), actions(button("Open the form", "note_as_form", note.pk), offer)]


def _change(change: Change, snapshot: Snapshot) -> list[Block]:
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
    if Field.REASON in change.as_fact().spec.fields:
        label = "Change the reason" if change.reason else "Add a reason"
        elements.append(search(f"reason:{change.pk}", label))
    said = context("\n".join(filter(None, [what, safe(change.caveat, 600)])))
    return [said, actions(*elements), *_held_by(change, snapshot)]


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
    both = button("Confirm and re-baseline", "confirm_and_rebaseline", change.pk, "primary")
    return [
        actions(both, button("Confirm only", "confirm", change.pk), reject),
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
