"""Random things happening to a programme, and what a replay of its changes alone says of it."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from random import Random

from programmes.actions.programmes import set_status
from programmes.models import Programme
from programmes.plans import baseline_plan
from programmes.refusals import Refused
from programmes.scheduling.amendments import SetDuration, SetOffSite, SetOwner
from reviews import rules
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import confirm_proposal, reject_proposal, void_change
from reviews.actions.notes import post_facts, post_note, read_note
from reviews.actions.weekly import review_programme, run_review
from reviews.models import Source
from reviews.queries.snapshots import opening_state
from reviews.rules import SITE, Fact, Kind, Told
from reviews.tests.recording import record

REASON = "contractor"


def replay(programme):
    """The state and the outcome today, from the baseline and its changes alone."""
    baseline, on = programme.baselines.get(is_current=True), programme.today()
    plan = baseline_plan(baseline)
    facts = [change.as_fact() for change in baseline.changes.filter(status="accepted")]
    state = rules.advance(plan, opening_state(baseline, plan), facts)
    # A new baseline keeps a block without its reason, which here is always the same.
    state = replace(state, blocks=tuple(replace(each, reason=REASON) for each in state.blocks))
    return state, rules.judge(plan, state, Told(), on)


class History:
    """Each `step` does one thing that is not refused, and says what."""

    WEIGHTS = {
        "move": 6,
        "finish": 3,
        "progress": 4,
        "block": 3,
        "unblock": 4,
        "risk": 2,
        "amend": 1,
        "move_date": 1,
        "complete": 1,
        "void": 3,
        "write": 1,
        "propose": 1,
        "settle": 2,
        "hold": 2,
        "rebaseline": 1,
        "review": 3,
        "wait": 5,
    }

    def __init__(self, programme, clock, seed):
        self.pk, self.clock, self.random = programme.pk, clock, Random(seed)
        self.keys = list(programme.baselines.get().tasks.values_list("key", flat=True))

    @property
    def programme(self):
        return Programme.objects.get(pk=self.pk)

    def step(self):
        while True:
            [name] = self.random.choices(list(self.WEIGHTS), list(self.WEIGHTS.values()))
            programme = self.programme
            if replay(programme)[0].complete_date and self.random.random() < 0.4:
                name = "reopen"
            with suppress(Refused):
                getattr(self, name)(programme)
                return name

    def move(self, programme):
        kind = self.random.choice(["slip", "slip", "recovery", "behind"])
        record(programme, kind, self._task(), self.random.randint(1, 6), on=self._day(-9, 0))

    def finish(self, programme):
        if self.random.random() < 0.5:
            record(programme, "done", self._task())
        else:
            record(programme, "forecast", self._task(), date=self._day(1, 30))

    def progress(self, programme):
        kind, more = self.random.choice(
            [
                ("started", {}),
                ("started", {"date": self._day(-5, 0)}),
                ("will_start", {"date": self._day(0, 12)}),
                ("will_start", {"date": self._day(10, 40)}),
                ("remaining", {"days": self.random.randint(1, 25)}),
                ("percent", {"percent": self.random.randint(1, 99)}),
            ]
        )
        record(programme, kind, self._task(), **more)

    def block(self, programme):
        if self.random.random() < 0.2:
            record(programme, "slip", SITE, self.random.randint(1, 4))
        else:
            task = self.random.choice([SITE, *self.keys])
            record(programme, "blocked", task, date=self._day(-3, 0), reason=REASON)

    def unblock(self, programme):
        record(programme, "unblocked", self._one_of(replay(programme)[0].open_blocks).task)

    def risk(self, programme):
        record(programme, self.random.choice(["risk", "risk", "risk_closed"]), self._task())

    def amend(self, programme):
        task = self._task()
        edits = [SetDuration(task, 8), SetOwner(task, "Priya Nair"), SetOffSite(task, True)]
        record(programme, "plan_amended", amendment=self.random.choice(edits))

    def move_date(self, programme):
        record(programme, "date_moved", days=self.random.randint(3, 20))

    def complete(self, programme):
        record(programme, "complete")

    def reopen(self, programme):
        self._void(programme.changes.filter(kind="complete", status="accepted").first())

    def void(self, programme):
        self._void(self._one_of(programme.changes.filter(status="accepted")))

    def write(self, programme):
        text = f"TAG: SLIP {self._task()} {self.random.randint(7, 30)}d"
        post_note(programme=programme, text=text, author=None, source=Source.WEB)

    def propose(self, programme):
        facts = [Fact(Kind.DATE_MOVED, programme.today(), days=7)]
        post_facts(programme=programme, facts=facts, text="Later", author=None, source=Source.WEB)

    def settle(self, programme):
        if note := programme.notes.filter(status="unread").last():
            read_note(note_id=note.pk)
        else:
            decide = self.random.choice([confirm_proposal, reject_proposal])
            change = self._one_of(programme.changes.filter(status="proposed"))
            decide(change=change, person=programme.manager)

    def hold(self, programme):
        status = "on_hold" if programme.status == "live" else "live"
        set_status(programme=programme, status=status, author=None)

    def rebaseline(self, programme):
        rebaseline(programme=programme, author=programme.manager, reason="Agreed")

    def review(self, programme):
        review_programme(programme=programme)

    def wait(self, programme):
        """Days pass. The worker is usually there to review, and never turns the day."""
        self.clock.shift(timedelta(hours=self.random.randint(10, 200)))
        if self.random.random() < 0.7:
            run_review()

    def _void(self, change):
        void_change(change=change, person=change.programme.manager, reason="Wrong store")

    def _one_of(self, rows):
        if not rows:
            raise Refused("There is none.")
        return self.random.choice(rows)

    def _task(self):
        return self.random.choice(self.keys)

    def _day(self, earliest, latest):
        return self.programme.today() + timedelta(self.random.randint(earliest, latest))
