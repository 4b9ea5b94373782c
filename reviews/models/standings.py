from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from django.db import models
from pydantic import TypeAdapter

from programmes.models import Person, Programme
from programmes.scheduling.plan import KEY_LENGTH, NAME_LENGTH
from reviews import odds_words, wording
from reviews.badges import VERDICT_LABELS, Badge, badge_of
from reviews.rules.outcome import OpenBlock, OpenRisk, Unconfirmed, Verdict

# A risk on a task with no more float than this casts doubt on the programme.
LITTLE_FLOAT_DAYS = 10


@dataclass(frozen=True, slots=True)
class Delay:
    """A task that has delay of its own, rather than inherited."""

    task: str
    name: str
    owner: str
    days: int
    in_working_days: bool
    done: bool


BLOCKS_JSON = TypeAdapter(tuple[OpenBlock, ...])
RISKS_JSON = TypeAdapter(tuple[OpenRisk, ...])
DELAYS_JSON = TypeAdapter(tuple[Delay, ...])
UNCONFIRMED_JSON = TypeAdapter(tuple[Unconfirmed, ...])


class Standing(models.Model):
    """How one programme stands on one day. Every page, sheet and message renders one of these."""

    verdict = models.CharField(max_length=20, choices=list(VERDICT_LABELS.items()))
    binding_task = models.CharField(max_length=KEY_LENGTH, blank=True)
    binding_task_name = models.CharField(max_length=NAME_LENGTH, blank=True)
    owner = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    owner_name = models.CharField(max_length=200)
    manager_name = models.CharField(max_length=200, blank=True)
    impact_days = models.IntegerField()
    escalate_now = models.BooleanField()
    rationale = models.TextField()

    target_date = models.DateField(null=True, blank=True)
    first_target_date = models.DateField(null=True, blank=True)
    forecast_date = models.DateField(null=True, blank=True)
    cause = models.CharField(max_length=KEY_LENGTH, blank=True)
    cause_name = models.CharField(max_length=NAME_LENGTH, blank=True)
    late_count = models.PositiveIntegerField("late tasks")
    delayed = models.JSONField(default=list)
    # Open tasks that are late with no delay of their own. Unknown in the first release's readings.
    waiting_count = models.PositiveIntegerField(null=True, blank=True)
    # Tasks that have lost days with the whole site, which are nobody's own delay.
    stopped_count = models.PositiveIntegerField(default=0)
    least_float_days = models.IntegerField(null=True, blank=True)
    driving_path = models.JSONField(default=list)
    next_task = models.CharField(max_length=KEY_LENGTH, blank=True)
    missing = models.JSONField(default=list)
    unconfirmed = models.JSONField(default=list)
    blocks = models.JSONField(default=list)
    risks = models.JSONField(default=list)
    # A block is on the site or holds the date.
    blocked = models.BooleanField(default=False)
    # It is blocked, or an unconfirmed task would move the target, so it is ranked with the slips.
    flagged = models.BooleanField(default=False)
    rank = models.PositiveSmallIntegerField(help_text="0 is the worst.")
    # What it could not count or has corrected, as {"kind": ..., "text": ...}. A question on
    # what may be bad news also has "is_bad_news".
    caveats = models.JSONField(default=list)
    rules_version = models.CharField(max_length=20)

    chance_on_time = models.FloatField(null=True, blank=True)
    p80_date = models.DateField("80% date", null=True, blank=True)
    # What the odds looked at, in words, and how many of the playbook's programmes had finished.
    odds_signs = models.CharField(max_length=200, blank=True)
    odds_finished = models.PositiveIntegerField(default=0)

    if TYPE_CHECKING:  # What each kind of standing supplies, as a field or a property.
        baseline_id: int

        @property
        def programme(self) -> Programme: ...
        @property
        def status(self) -> str: ...
        @property
        def as_of_date(self) -> date: ...
        @property
        def complete_date(self) -> date | None: ...

    class Meta:
        abstract = True

    @property
    def verdict_badge(self) -> Badge:
        """What it would show if it were being watched."""
        return badge_of(self.verdict, flagged=self.flagged, blocked=self.blocked)

    @property
    def is_queried(self) -> bool:
        return wording.is_queried(self.caveats)

    @property
    def plain_badge(self) -> Badge:
        return badge_of(
            self.verdict, flagged=self.flagged, blocked=self.blocked, queried=self.is_queried
        )

    @property
    def explanation(self) -> str:
        """The rationale as every surface shows it."""
        return wording.in_question(self.rationale) if self.is_queried else self.rationale

    @property
    def badge(self) -> Badge:
        """What every surface shows. It is never green while anything is in doubt."""
        return self.plain_badge.doubted() if self.doubts else self.plain_badge

    @property
    def is_judged(self) -> bool:
        """Whether its impact and its count of late tasks are known, rather than zero for want."""
        return self.verdict != Verdict.CONTEXT_INCOMPLETE

    @property
    def drift_days(self) -> int | None:
        return _days_between(self.first_target_date, self.target_date)

    @property
    def costly_days(self) -> int | None:
        return costly_days(
            self.status, self.first_target_date, self.target_date, self.forecast_date
        )

    @property
    def days_late(self) -> int | None:
        """Calendar days from the target in force to the day on which it was completed."""
        return _days_between(self.target_date, self.complete_date)

    @property
    def unconfirmed_tasks(self) -> tuple[Unconfirmed, ...]:
        return UNCONFIRMED_JSON.validate_python(self.unconfirmed)

    @property
    def open_blocks(self) -> tuple[OpenBlock, ...]:
        return BLOCKS_JSON.validate_python(self.blocks)

    @property
    def open_risks(self) -> tuple[OpenRisk, ...]:
        return RISKS_JSON.validate_python(self.risks)

    @property
    def tight_risks(self) -> list[OpenRisk]:
        """Those on tasks with little float, or whose float is not on file."""
        return [
            risk
            for risk in self.open_risks
            if not self.is_judged
            or (risk.float_days is not None and risk.float_days <= LITTLE_FLOAT_DAYS)
        ]

    @property
    def no_earlier_than(self) -> bool:
        """Whether the forecast assumes that blocked work resumes on the day judged."""
        return self.blocked and self.forecast_date is not None

    @property
    def delayed_tasks(self) -> tuple[Delay, ...]:
        return DELAYS_JSON.validate_python(self.delayed)

    @property
    def binding_task_done(self) -> bool:
        return any(each.done and each.task == self.binding_task for each in self.delayed_tasks)

    @property
    def odds_line(self) -> str:
        """The odds in a sentence, with what they rest on, or else why there are none."""
        return odds_words.of_a_standing(self)

    @property
    def why_no_odds(self) -> str:
        return odds_words.why_none(self, self.status)

    @property
    def has_own_odds(self) -> bool:
        """Whether they rest on its playbook's history, rather than on other firms' projects."""
        return self.chance_on_time is not None and self.odds_finished >= odds_words.OWN_HISTORY

    @property
    def doubts(self) -> list[str]:
        return wording.doubts(self)

    @property
    def remarks(self) -> list[str]:
        return wording.remarks(self)

    @property
    def caveat_lines(self) -> list[str]:
        return wording.caveat_lines(self)

    @property
    def lateness(self) -> str:
        return wording.lateness(self)

    @property
    def completion(self) -> str:
        return wording.completion(self)


def costly_days(
    status: str, first_target_date: date | None, target_date: date | None, end_date: date | None
) -> int | None:
    """Past the first target, since moving it saves nothing, or past an earlier one in force."""
    if status == Programme.Status.CANCELLED or not (target_date and end_date):
        return None
    return max(0, (end_date - min(target_date, first_target_date or target_date)).days)


def _days_between(earlier: date | None, later: date | None) -> int | None:
    return (later - earlier).days if earlier and later else None
