"""The five answers of a reading, as a key gives them and as an arm gives them."""

import unicodedata
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

from reviews.extracts import Extract
from reviews.rules import Outcome, Verdict

NONE = "NONE"
YesOrNo = Literal["YES", "NO"]


def _tidied(value: Any) -> Any:
    """Text as the extract parser would leave it."""
    if not isinstance(value, str):
        return value
    return " ".join(unicodedata.normalize("NFC", value.replace("\0", "")).split())


def _in_capitals(value: Any) -> Any:
    if isinstance(value, bool):
        return yes_or_no(value)
    return _tidied(value.upper()) if isinstance(value, str) else value


TIDIED = BeforeValidator(_tidied)
IN_CAPITALS = BeforeValidator(_in_capitals)


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    verdict: Annotated[Verdict, IN_CAPITALS]
    binding_task: Annotated[str, IN_CAPITALS]
    owner: Annotated[str, TIDIED]
    date_impact_days: int
    escalate_now: Annotated[YesOrNo, IN_CAPITALS]

    @classmethod
    def of(cls, outcome: Outcome) -> "Answer":
        return Answer(
            verdict=outcome.verdict,
            binding_task=outcome.binding_task or NONE,
            owner=outcome.owner,
            date_impact_days=outcome.impact_days,
            escalate_now=yes_or_no(outcome.escalate_now),
        )

    @property
    def escalates(self) -> bool:
        return self.escalate_now == "YES"

    @property
    def is_moving(self) -> bool:
        """A date that has been formally moved is already known, so it is not moving."""
        return self.verdict == Verdict.CRITICAL_PATH_SLIP

    def five(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(FIELDS))


FIELDS = tuple(Answer.model_fields)


def yes_or_no(is_so: bool) -> YesOrNo:
    return "YES" if is_so else "NO"


def differing(one: Answer, other: Answer | None) -> list[str]:
    """The fields on which they differ. No answer differs on all five."""
    return [f for f in FIELDS if other is None or getattr(one, f) != getattr(other, f)]


def illegalities(answer: Answer, extract: Extract) -> Iterator[str]:
    """Why the verdict table could not give this answer for this extract, whatever had happened."""
    task = extract.plan.task(answer.binding_task)
    if answer.verdict not in (Verdict.CRITICAL_PATH_SLIP, Verdict.FLOAT_EXHAUSTED):
        if answer.binding_task != NONE:
            yield f"{answer.verdict} has no binding task, so it should be {NONE}"
    elif task is None:
        yield f"{answer.verdict} needs a task of the table, not {answer.binding_task}"
    elif task.owner and task.owner != answer.owner:
        yield f"{task.key} is owned by {task.owner}, not {answer.owner}"

    if answer.is_moving and answer.date_impact_days < 1:
        yield f"{answer.verdict} moves the date by at least a day"
    if answer.date_impact_days and not answer.is_moving and answer.verdict != Verdict.DATE_MOVED:
        yield f"{answer.verdict} has an impact of 0"
    if answer.escalates and not answer.is_moving:
        yield f"{answer.verdict} is never escalated (R-9)"
    if not answer.owner:
        yield "it names no owner"
