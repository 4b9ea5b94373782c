"""How a late programme could win its date back."""

from datetime import date
from typing import Any

from ninja import Field, Schema

from openclose_site.api.schemas.changes import Step
from programmes.access import AnyUser
from programmes.money import cost_of
from reviews.queries.snapshots import Snapshot
from reviews.rules import State, advice_words, whatif

WORTH = "The cost of the days won. Null if none is on file, or you may not see costs."


class WayBack(Schema):
    description: str
    days_won: int
    forecast_date: date | None
    change: dict[str, Any] = Field(description="Ready to try, or to record.")
    cost_saved: int | None = Field(description=WORTH)


class TaskToAsk(Schema):
    key: str
    name: str
    owner: str


class Advice(Schema):
    """The fewest changes that together win the date back, or as much of it as can be won."""

    summary: str
    changes: list[dict[str, Any]] = Field(description="Ready to try, or to record, in this order.")
    descriptions: list[str]
    days_won: int
    forecast_date: date | None = Field(description="With the changes, if there are any.")
    cost_saved: int | None = Field(description=WORTH)
    wins_date_back: bool
    proved: bool = Field(description="That no set wins more, and no smaller one as much.")
    assumes_work_resumes: bool = Field(description="Work is blocked, and is taken to resume today.")
    tasks_to_ask: list[TaskToAsk] = Field(description="They drive the date, and have no shortest.")


def ways_of(snapshot: Snapshot, state: State, user: AnyUser) -> dict[str, Any]:
    """The `ways_back` and `advice` of a what-if."""
    plan, on, programme = snapshot.baseline_plan, snapshot.on, snapshot.programme
    ways = [
        {
            "description": way.description,
            "days_won": way.days_won,
            "forecast_date": way.forecast_date,
            "change": Step.of(way.fact).as_sent(),
            "cost_saved": cost_of(way.days_won, programme, user),
        }
        for way in whatif.ways_back(plan, state, on)
    ]
    if (advice := whatif.advice_for(plan, state, on)) is None:
        return {"ways_back": ways, "advice": None}
    said = [advice_words.finding(advice, on), *advice_words.cautions(advice)]
    return {
        "ways_back": ways,
        "advice": {
            "summary": " ".join([*said, advice_words.question(advice)]).strip(),
            "changes": [Step.of(fact).as_sent() for fact, _ in advice.changes],
            "descriptions": [description for _, description in advice.changes],
            "days_won": advice.days_won,
            "forecast_date": advice.forecast_date,
            "cost_saved": cost_of(advice.days_won, programme, user),
            "wins_date_back": advice.is_enough,
            "proved": advice.is_most and advice.is_fewest,
            "assumes_work_resumes": advice.is_blocked,
            "tasks_to_ask": advice.to_ask,
        },
    }
