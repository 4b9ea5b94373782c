"""What a person can ask to see: their tasks, a programme's status, the Home tab, and help."""

from dataclasses import replace

from django.db.models import F, Q

from programmes.models import Programme
from reviews.actions.changes import ENDED
from reviews.messaging.owned_tasks import OwnedTask, open_tasks, with_tasks_of
from reviews.models import Change, Note, Question, Summary
from reviews.queries.summaries import snapshot_now, summaries_of, summary_of
from slackbot import drafts
from slackbot.accounts import Sender
from slackbot.layouts import digest, notes, tasks
from slackbot.layouts.blocks import Block, Message, context, fitting, remark, safe, section, title
from slackbot.manifest import COMMAND
from slackbot.models import Draft
from slackbot.typed import programme_named

# Slack waits three seconds, and each programme's plan has to be worked out afresh.
MOST_PROGRAMMES = 40
MOST_WAITING = 4

HELP = """\
*Tell me what has moved, and I will say what it does to the date.*
`{command} note PRG-0042 meter fit pushed 3 days`
Name the programme by its reference or its store, or leave it out in its own channel.

`{command}` opens a form, which also takes starts, work left, blocks and risks.
`{command} stopped PRG-0042` says that the whole site has stopped; `working`, that it goes on.
`{command} status PRG-0042` says where a programme stands; alone, it covers all of yours.
`{command} mine` lists your tasks, least float first.
`{command} why Leeds` says where its days went, and the way back.
`{command} when Leeds chillers` gives a task's last safe day; with no task, the store's date.

A message to me, a forward, a mention or a reply in the thread of one of mine is a note too.
So is any message on which you choose *Send to Openclose*.
For several stores, begin each one's news with its name.
A plain question, such as “why is Leeds late?”, is answered and not recorded."""

CAN_ANSWER = """\
*I cannot answer that. These are what I can:*
• Why is Leeds late? `{command} why Leeds`
• When does Leeds open? `{command} when Leeds`
• When must we order the chillers for Leeds? `{command} when Leeds chillers`
• How is Leeds doing? `{command} status Leeds`
`{command} mine` lists your tasks, and `{command} help` says how to report news."""


def help_message(command: str) -> Message:
    text = HELP.format(command=safe(command or COMMAND))
    return Message(text, [section(text)])


def what_can_be_asked(command: str) -> Message:
    text = CAN_ANSWER.format(command=safe(command or COMMAND))
    return Message(text, [section(text)])


def mine(sender: Sender) -> Message:
    return tasks.mine(*_tasks_of(sender))


def home_view(sender: Sender) -> Block:
    return tasks.home(*_tasks_of(sender), _waiting_for(sender), summaries_for(sender))


def status(sender: Sender, text: str, here: Programme | None = None) -> Message:
    if not text:
        return digest.status(summary_of(here)) if here else _overview(sender)
    named = programme_named(text, sender.programmes)
    if named.programme:
        answer = digest.status(summary_of(named.programme))
        if not any(map(str.isalnum, named.rest)):
            return answer
        unused = context(f"“{safe(named.rest)}” was not recorded. To report it, use `note`.")
        return replace(answer, blocks=fitting([[unused], *([each] for each in answer.blocks)]))
    likely = " or ".join(str(programme)[:80] for programme in named.likely[:3])
    doubt = named.doubt or f"I cannot find “{text[:100]}”."
    return remark(f"{doubt} Did you mean {likely}?" if likely else doubt)


def _overview(sender: Sender) -> Message:
    if summaries := summaries_for(sender):
        return digest.overview("Your programmes", summaries)
    return remark("You have no live programmes. Give a reference or a store to see another.")


def summaries_for(sender: Sender) -> list[Summary]:
    """The live programmes that they manage or own a task in, worst first."""
    live = sender.programmes.filter(status=Programme.Status.LIVE)
    owning = with_tasks_of(sender.person, live).values("pk")
    theirs = live.filter(Q(manager=sender.person) | Q(pk__in=owning))
    return list(summaries_of(theirs).worst_first().select_related("programme"))


def _tasks_of(sender: Sender) -> tuple[list[OwnedTask], str]:
    summaries = summaries_of(with_tasks_of(sender.person, sender.programmes))
    tightest = summaries.order_by(F("least_float_days").asc(nulls_first=True), "programme")
    shown = [each.programme for each in tightest.select_related("programme")[:MOST_PROGRAMMES]]
    owned = [task for task in open_tasks(shown) if task.position.owner_id == sender.person.pk]
    if len(shown) < MOST_PROGRAMMES or (total := summaries.count()) == len(shown):
        return owned, ""
    return owned, f"From the {len(shown)} of your {total:,} programmes with the least float."


def _waiting_for(sender: Sender) -> list[list[Block]]:
    """A reply to a command vanishes when Slack is reloaded, so its questions are here too."""
    running = sender.answerable.exclude(status__in=ENDED)
    asking = Note.objects.filter(status=Note.Status.ASKING, programme__in=running)
    passed_on = Q(note__programme__manager=sender.person, passed_on_at__isnull=False)
    theirs = Q(note__author=sender.person) | passed_on
    questions = Question.objects.waiting().filter(theirs, note__in=asking)
    proposals = Change.objects.filter(
        status=Change.Status.PROPOSED, programme__in=running.filter(manager=sender.person)
    )
    unfiled = Draft.objects.waiting().filter(author=sender.person).select_related("author")
    # Someone who lost the question may have sent the same words again.
    distinct = {draft.text or draft.pk: draft for draft in unfiled.order_by("pk")}
    oldest = list(distinct.values())[:MOST_WAITING]
    groups = [drafts.question(draft, is_reminder=True).blocks for draft in oldest]
    for row in questions.select_related("note__programme")[:MOST_WAITING]:
        about = context(f"{title(row.note.programme)}: “{safe(row.note.text, 200)}”")
        groups.append([about, *notes.question(row)])
    for change in proposals.select_related("programme", "author")[:MOST_WAITING]:
        groups.append(notes.proposal(change, snapshot_now(change.programme)).blocks)
    return groups
