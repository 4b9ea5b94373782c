"""What one person does on one store or message, through the actions that a channel would call."""

from dataclasses import dataclass
from datetime import date

from django.utils import timezone

from evals.season import knowledge, taps
from evals.season.log import Log
from evals.season.world import CALENDAR, Player, Store, World
from programmes.models import Person
from reviews import rules
from reviews.actions.answers import answer_with_note
from reviews.actions.check_ins import confirm_check_in
from reviews.actions.escalations import answer_escalation
from reviews.actions.notes import FORM, post_facts, post_note, read_note
from reviews.actions.questions import answer_question
from reviews.messaging.briefs import CheckIn, Letter
from reviews.messaging.routing import subject_of
from reviews.models import Delivery, Escalation, Note, Source
from reviews.queries.snapshots import snapshot_of
from reviews.reader.interface import NoteToRead, ReadNote
from reviews.rules import Kind

PROMISE_WORKING_DAYS = 3
# A stoppage's end, the task's own block's end, and then its date.
MOST_REPORTS = 3


class NoNews:
    """The reader of words that are known to report nothing."""

    def read(self, note: NoteToRead) -> ReadNote:
        return ReadNote((), (), FORM)


@dataclass(frozen=True)
class Effort:
    """The taps that something took, and those that it takes by a task's own buttons."""

    taps: int = 0
    with_buttons: int = 0

    def __add__(self, other: "Effort") -> "Effort":
        return Effort(self.taps + other.taps, self.with_buttons + other.with_buttons)


@dataclass(frozen=True)
class Turn:
    world: World
    log: Log
    player: Player
    today: date

    @property
    def person(self) -> Person:
        return self.player.person

    def report(self, store: Store, key: str, *, has_buttons: bool = True) -> Effort:
        """Put the record of a task, or of the site, right."""
        effort, programme = Effort(), store.programme
        for _ in range(MOST_REPORTS):
            programme.refresh_from_db()
            snapshot = snapshot_of(programme)
            if (fact := knowledge.news_of(key, store.site, snapshot)) is None:
                break
            due_date = next((t.finish_date for t in snapshot.positions if t.key == key), None)
            least = taps.with_buttons(fact, due_date)
            taken = least if has_buttons else taps.with_the_form(fact)
            text = rules.describe(fact, snapshot.current_plan)
            self.log.did(self.person.pk, f"{programme}: {text}", taken)
            note = post_facts(
                programme=programme,
                facts=[fact],
                text=text,
                author=self.person,
                source=Source.SLACK,
                actor=self.person,
            )
            effort += Effort(taken, least) + self._answer_questions(note)
            self.log.replied(self.person.pk, programme)
            if fact.kind != Kind.UNBLOCKED:
                break
        return effort

    def answer_check_in(self, delivery: Delivery, brief: CheckIn) -> None:
        """The exceptions first, and then one tap for the rest."""
        use, effort = self.log.check_ins[delivery.pk], Effort()
        has_buttons = len(brief.rows) <= taps.MOST_ROWS_WITH_BUTTONS
        for row in brief.rows:
            programme_id, key = row.task.key
            store = self.world.stores[programme_id]
            if knowledge.is_as_planned(row, store.site, self.today):
                effort += Effort(with_buttons=taps.as_planned_alone(row, self.today))
            else:
                use.exceptions += 1
                effort += self.report(store, key, has_buttons=has_buttons)
        if use.exceptions < use.rows:
            self.log.did(self.person.pk, "All as planned", taps.BUTTON)
            effort += Effort(taps.BUTTON)
            confirmed = confirm_check_in(delivery=delivery, source=Source.SLACK, actor=self.person)
            effort = sum(map(self._answer_questions, confirmed.notes), effort)
        use.answered_at = timezone.localtime()
        use.taps, use.taps_one_by_one = effort.taps, effort.with_buttons

    def answer_letter(self, delivery: Delivery, letter: Letter) -> None:
        assert letter.programme
        store, escalation = self.world.stores[letter.programme.pk], letter.escalation
        if escalation:
            key = subject_of(escalation.notice)
        else:
            key = letter.task.position.key if letter.task else rules.SITE
        has_reported = self.report(store, key).taps > 0
        if escalation and self.player.promises and delivery.kind == Delivery.Kind.ESCALATION:
            self._promise(escalation)
        elif not has_reported:
            self._say_no_change(store, key, escalation)

    def _promise(self, escalation: Escalation) -> None:
        by_date = CALENDAR.add_working_days(self.today, PROMISE_WORKING_DAYS)
        self.log.did(self.person.pk, f"{escalation.programme}: on it by {by_date}", taps.PROMISE)
        answer_escalation(
            escalation=escalation,
            person=self.person,
            answer=Escalation.Answer.ON_IT,
            promise="I will get more people on it.",
            promise_date=by_date,
            actor=self.person,
        )

    def _say_no_change(self, store: Store, key: str, escalation: Escalation | None) -> None:
        text = "It stands as reported, and we are doing what we can."
        self.log.did(self.person.pk, f"{store.programme}: “{text}”", taps.WORDS)
        note = post_note(
            programme=store.programme,
            text=text,
            author=self.person,
            source=Source.SLACK,
            about_task=key,
            actor=self.person,
        )
        raised = [escalation] if escalation else []
        answer_with_note(escalations=raised, note=note, actor=self.person)
        read_note(note_id=note.pk, reader=NoNews())

    def _answer_questions(self, note: Note) -> Effort:
        site, effort = self.world.stores[note.programme_id].site, Effort()
        while question := note.questions.waiting().first():
            option = knowledge.answer_to(question, site, self.today)
            question = answer_question(
                question=question, person=self.person, option=option, actor=self.person
            )
            self.log.did(self.person.pk, f"Asked “{question}”: {question.answer}", taps.BUTTON)
            effort += Effort(taps.BUTTON, taps.BUTTON)
        return effort
