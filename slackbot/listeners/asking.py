"""Answering `why`, `when` and plain questions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from programmes.models import Programme
from programmes.refusals import Refused
from reviews.actions.changes import ENDED
from reviews.queries.delays import delay_log
from reviews.queries.snapshots import Snapshot
from reviews.queries.stores import stores_of
from reviews.queries.summaries import snapshot_now, summary_of
from reviews.reader.interface import KnownTask
from reviews.reader.naming import tasks_called, tasks_like
from reviews.readers import tasks_known
from reviews.rules.whatif import advice_for
from reviews.splitting.enquiries import Enquiry, Topic, enquiry_in
from reviews.splitting.names import Store
from reviews.splitting.words import words_of
from slackbot import origins
from slackbot.accounts import Sender
from slackbot.layouts import answers, digest
from slackbot.layouts.blocks import Message, context, remark
from slackbot.listeners import own
from slackbot.origins import Origin

MOST_OFFERED = 5
# Slack waits three seconds, and a larger plan's log and way back can take longer.
MOST_TASKS_EXPLAINED = 1000
NOT_RECORDED = "I took that as a question, so nothing was recorded. For news, begin with `note`."


@dataclass(frozen=True)
class Reply:
    message: Message
    # The programme that it is about, if it is about just one.
    programme: Programme | None = None


def reply_to(text: str, sender: Sender, origin: Origin, command: str = "") -> Reply | None:
    """None unless the text is only a question."""
    stores = stores_of(sender.programmes)
    if (enquiry := enquiry_in(text, stores)) is None:
        return None
    try:
        reply = _answer(enquiry, sender, origin, stores, command)
    except Refused as doubt:
        reply = Reply(remark(str(doubt)))
    blocks = [*reply.message.blocks, context(NOT_RECORDED)]
    return replace(reply, message=replace(reply.message, blocks=blocks))


def _answer(
    enquiry: Enquiry, sender: Sender, origin: Origin, stores: Sequence[Store], command: str
) -> Reply:
    if enquiry.topic == Topic.OTHER:
        return Reply(own.what_can_be_asked(command))
    around = [each.pk for each in origins.settings_of(sender, origin) if each]
    here = [store for store in stores if store.id in around]
    if enquiry.topic == Topic.STATUS and not (enquiry.names or here):
        return Reply(own.what_can_be_asked(command) if enquiry.subject else own.status(sender, ""))
    programme, enquiry = _programme_meant(enquiry, sender, stores, here)
    summary, is_outside = summary_of(programme), _is_outside(sender, programme)
    if enquiry.topic == Topic.STATUS or (enquiry.topic == Topic.WHY and is_outside):
        return Reply(digest.status(summary), programme)
    snapshot = snapshot_now(programme)
    if enquiry.topic == Topic.WHY:
        if len(snapshot.current_plan.tasks) > MOST_TASKS_EXPLAINED:
            return Reply(answers.why_in_brief(summary), programme)
        plan, state = snapshot.baseline_plan, snapshot.state
        advice = None if summary.status in ENDED else advice_for(plan, state, snapshot.on)
        with_words = not origin.thread_in_channel(programme)
        message = answers.why(summary, delay_log(programme), advice, with_words=with_words)
        return Reply(message, programme)
    positions = {
        each.key: each
        for each in snapshot.outcome.positions
        if not is_outside or each.owner_id == sender.person.pk
    }
    found = [task for task in _tasks_meant(enquiry, snapshot) if task.key in positions]
    if len(found) == 1:
        return Reply(answers.task(summary, snapshot, positions[found[0].key]), programme)
    if found:
        raise Refused(f"Which task on {programme}: {_either([t.name or t.key for t in found])}?")
    whose = "of yours " if is_outside else ""
    doubt = f"I cannot find a task {whose}like “{enquiry.subject}”, so this is the store's date."
    message = answers.opening(summary, doubt if enquiry.subject else "", with_odds=not is_outside)
    return Reply(message, programme)


def _is_outside(sender: Sender, programme: Programme) -> bool:
    """A guest, or someone of a firm with no role, is told only the status and their own tasks."""
    person = sender.person
    # Single sign-on gives a login to whoever asks, so having one says nothing.
    is_of_a_firm = person.firm_id is not None and not (
        person.user and person.user.has_perm("programmes.view_programme")
    )
    return (sender.is_guest or is_of_a_firm) and person.pk != programme.manager_id


def _programme_meant(
    enquiry: Enquiry, sender: Sender, stores: Sequence[Store], here: Sequence[Store]
) -> tuple[Programme, Enquiry]:
    """With the enquiry less any words that named it. One that they cannot see is not found."""
    if not enquiry.names:
        theirs = [each.programme for each in own.summaries_for(sender)] if not here else []
        likely = theirs or list(Programme.objects.filter(pk__in=[store.id for store in here]))
        if len(likely) == 1 and _names_only_tasks(enquiry, likely[0]):
            return likely[0], enquiry
        enquiry = enquiry.by_any_word(stores)
        if not enquiry.names:
            unknown = f"I cannot find “{enquiry.subject}”. " if enquiry.subject else ""
            offer = f", such as {_either(likely)}" if likely else ""
            raise Refused(f"{unknown}Which store? Ask again with its name or reference{offer}.")
    fitting = [set(name.stores) for name in enquiry.names]
    meant = set.intersection(*fitting) or set.union(*fitting)
    meant = (meant.intersection(here) if len(fitting) == 1 else set()) or meant
    programmes = Programme.objects.filter(pk__in=[store.id for store in meant]).order_by(
        "reference"
    )
    if len(meant) > 1:
        raise Refused(f"Which store: {_either(list(programmes))}? Ask again with its reference.")
    return programmes.get(), enquiry


def _names_only_tasks(enquiry: Enquiry, programme: Programme) -> bool:
    """A word that is no task of it may be another store, for which it must not be taken."""
    if not enquiry.subject:
        return True
    snapshot = snapshot_now(programme)
    tasks = tasks_known(snapshot, snapshot.on)
    return bool(_tasks_meant(enquiry, snapshot)) and all(
        tasks_like(word, tasks) for word in enquiry.places
    )


def _tasks_meant(enquiry: Enquiry, snapshot: Snapshot) -> list[KnownTask]:
    tasks = tasks_known(snapshot, snapshot.on)
    if called := tasks_called(enquiry.text.strip().partition(" ")[2], tasks):
        return called
    if not enquiry.subject:
        return []
    if "order" in words_of(enquiry.text):
        # What is ordered is made or got off site, and is fitted by another task.
        off_site = {task.key for task in snapshot.current_plan.tasks if task.off_site}
        orders = tuple(task for task in tasks if task.key in off_site)
        if orders and (found := tasks_like(enquiry.subject, orders)):
            return found
    return tasks_called(enquiry.subject, tasks) or tasks_like(enquiry.subject, tasks)


def _either(choices: Sequence[object]) -> str:
    names = [str(each)[:80] for each in choices]
    if len(names) > MOST_OFFERED:
        names = [*names[:MOST_OFFERED], f"one of {len(names) - MOST_OFFERED} more"]
    return " or ".join(filter(None, ["; ".join(names[:-1]), names[-1]]))
