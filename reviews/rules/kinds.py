"""What each kind of change is: its fields, its checks, its words and who may give it.

Forms, API schemas, Slack's forms, wording and the language model's schema are built from these
specs. A new kind is added here, and counted in `allowance.py` and `network/changes.py`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, assert_never, get_args

from programmes.scheduling.plan import SITE as SITE

if TYPE_CHECKING:
    from typing_extensions import TypeIs


class Kind(StrEnum):
    SLIP = "slip"
    RECOVERY = "recovery"
    BEHIND = "behind"
    FORECAST = "forecast"
    DONE = "done"
    STARTED = "started"
    WILL_START = "will_start"
    REMAINING = "remaining"
    PERCENT = "percent"
    BLOCKED = "blocked"
    UNBLOCKED = "unblocked"
    RISK = "risk"
    RISK_CLOSED = "risk_closed"
    DATE_MOVED = "date_moved"
    COMPLETE = "complete"
    MANAGER = "manager"
    PLAN_AMENDED = "plan_amended"


# The kinds that each float method counts in its own way. `changes.py` counts the others.
Movement = Literal[
    Kind.SLIP,
    Kind.RECOVERY,
    Kind.BEHIND,
    Kind.FORECAST,
    Kind.DONE,
    Kind.STARTED,
    Kind.WILL_START,
    Kind.REMAINING,
    Kind.PERCENT,
]
_MOVEMENTS = frozenset(get_args(Movement))


def is_movement(kind: Kind) -> "TypeIs[Movement]":
    return kind in _MOVEMENTS


class Reason(StrEnum):
    AUTHORITY = "authority"
    LANDLORD = "landlord"
    UTILITY = "utility"
    SUPPLIER = "supplier"
    CONTRACTOR = "contractor"
    DESIGN = "design"
    COMPANY = "company"
    SITE = "site"
    REWORK = "rework"
    WEATHER = "weather"


REASONS: Mapping[str, str] = {
    Reason.AUTHORITY: "Authority: a council, inspector or licensing body",
    Reason.LANDLORD: "Landlord: access, consent or their works",
    Reason.UTILITY: "Utility: power, water, gas or telecoms",
    Reason.SUPPLIER: "Supplier: goods late, short or damaged",
    Reason.CONTRACTOR: "Contractor: no crew, slow or insolvent",
    Reason.DESIGN: "Design: drawings or information missing or wrong",
    Reason.COMPANY: "Company: our own decision, payment or staffing",
    Reason.SITE: "Site: something found, broken or stolen there",
    Reason.REWORK: "Rework: a failed test, or work to be done again",
    Reason.WEATHER: "Weather",
}


class Field(StrEnum):
    """What a change may carry. Each has this name in a `Fact` and in the API."""

    TASK = "task"
    DAYS = "days"
    UNIT = "unit"
    DATE = "date"
    PERCENT = "percent"
    REASON = "reason"
    NAME = "name"
    AMENDMENT = "amendment"


class About(StrEnum):
    TASK = "A task's progress"
    PROGRAMME = "The programme"
    PLAN = "The plan"


@dataclass(frozen=True, slots=True)
class Words:
    """A change's fields as they are written in a sentence. One that it lacks is ""."""

    task: str
    days: int | None
    amount: str
    date: str
    percent: str
    name: str
    amendment: str


@dataclass(frozen=True, slots=True)
class SaidAs:
    """A name by which a language model reports a kind, so that it gives no number or sign."""

    name: str
    meaning: str
    days: int | None = None
    sign: int = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class KindSpec:
    about: About
    label: str
    help: str
    describe: Callable[[Words], str]
    # Each field that it cannot do without, and what to say when that is missing.
    needs: Mapping[Field, str] = field(default_factory=dict)
    may_have: tuple[Field, ...] = ()
    # Signed days may be given in place of the date.
    days_for_date: bool = False
    # If its date cannot be after the report: what happened on it, as in "finished".
    happened: str = ""
    # Its task may be `SITE`.
    whole_site: bool = False
    # It shows that the task has begun, or that its block is over.
    shows_start: bool = False
    clears_block: bool = False
    # It may bring work forward, so on a network it is kept from putting any in the past.
    guarded: bool = False
    # It says where the task stands, so from a site note an earlier place is asked about first.
    restates: bool = False
    # It silences or redirects the watch, so from a site note it is only a proposal.
    needs_authority: bool = False
    # With none, no language model is asked for it.
    said_as: tuple[SaidAs, ...] = ()

    @property
    def fields(self) -> tuple[Field, ...]:
        return *self.needs, *self.may_have, *([Field.DAYS] if self.days_for_date else [])


_TASK = {Field.TASK: "Say which task it is."}
_TASK_OR_SITE = {Field.TASK: "Say which task it is, or that it is the whole site."}
_AMOUNT = _TASK | {Field.DAYS: "Say by how many days."}
_MOVED = "the opening, reopening or closing date has been formally moved"


def _spec(kind: Kind) -> KindSpec:
    match kind:
        case Kind.SLIP:
            meaning = "it moved later by an amount (slipped, lost, pushed, needs another)"
            return KindSpec(
                about=About.TASK,
                label="It has slipped",
                help="Adds to any earlier delay. For the whole site, the days just lost.",
                needs=_AMOUNT,
                may_have=(Field.UNIT, Field.REASON),
                whole_site=True,
                describe=lambda w: f"{w.task} +{w.amount}",
                said_as=(SaidAs(kind, meaning),),
            )
        case Kind.RECOVERY:
            meaning = "it moved earlier by an amount (pulled back, made up, brought forward)"
            return KindSpec(
                about=About.TASK,
                label="It has recovered days",
                help="Gives back delay.",
                needs=_AMOUNT,
                may_have=(Field.UNIT,),
                guarded=True,
                describe=lambda w: f"{w.task} -{w.amount}",
                said_as=(SaidAs(kind, meaning),),
            )
        case Kind.BEHIND:
            return KindSpec(
                about=About.TASK,
                label="It is so many days behind in all",
                help="Replaces its earlier slips and recoveries.",
                needs=_AMOUNT,
                may_have=(Field.UNIT, Field.REASON),
                guarded=True,
                restates=True,
                describe=lambda w: (
                    f"{w.task} {'back on its baseline' if w.days == 0 else f'{w.amount} behind'}"
                ),
                said_as=(
                    SaidAs(kind, "where it stands in all (is 6 days behind, will be a week late)"),
                    SaidAs("back_on_plan", "it has fully caught up", days=0),
                ),
            )
        case Kind.FORECAST:
            return KindSpec(
                about=About.TASK,
                label="It has a new finish date",
                help="The day it will now finish.",
                needs=_TASK | {Field.DATE: "Give the new finish date."},
                may_have=(Field.REASON,),
                clears_block=True,
                guarded=True,
                restates=True,
                describe=lambda w: f"{w.task} finishes on {w.date or 'a new date'}",
                said_as=(SaidAs(kind, "it has a new finish or delivery date"),),
            )
        case Kind.DONE:
            return KindSpec(
                about=About.TASK,
                label="It is done",
                help="With no date, it finished as forecast, "
                "or on the day of the report if that is earlier.",
                needs=_TASK,
                may_have=(Field.DATE,),
                happened="finished",
                clears_block=True,
                describe=lambda w: f"{w.task} done{w.date and f' on {w.date}'}",
                said_as=(
                    SaidAs(kind, "the whole task is finished (value: the day, if one is named)"),
                ),
            )
        case Kind.STARTED:
            return KindSpec(
                about=About.TASK,
                label="It has started",
                help="With no date, it started as forecast, "
                "or on the day of the report if that is earlier.",
                needs=_TASK,
                may_have=(Field.DATE, Field.REASON),
                happened="started",
                shows_start=True,
                clears_block=True,
                describe=lambda w: f"{w.task} started{w.date and f' on {w.date}'}",
                said_as=(SaidAs(kind, "work on it has begun (value: the day, if one is named)"),),
            )
        case Kind.WILL_START:
            return KindSpec(
                about=About.TASK,
                label="It has a date to start",
                help="It starts no earlier than that day, and keeps its length.",
                needs=_TASK | {Field.DATE: "Give the day on which it will start."},
                may_have=(Field.REASON,),
                clears_block=True,
                guarded=True,
                restates=True,
                describe=lambda w: f"{w.task} will start on {w.date or 'a new date'}",
                said_as=(SaidAs(kind, "the day on which work on it will begin or go on"),),
            )
        case Kind.REMAINING:
            return KindSpec(
                about=About.TASK,
                label="It has days of work left",
                help="It finishes that many of its own days after the day of the report.",
                needs=_TASK | {Field.DAYS: "Say how many days of work are left."},
                may_have=(Field.REASON,),
                shows_start=True,
                guarded=True,
                restates=True,
                describe=lambda w: f"{w.task} has {w.amount} left{w.date and f' from {w.date}'}",
                said_as=(SaidAs(kind, "the work left (2 days left; half done, need 4 more days)"),),
            )
        case Kind.PERCENT:
            return KindSpec(
                about=About.TASK,
                label="It is partly done",
                help="The unfinished share of its duration is left. "
                "It never brings the finish forward.",
                needs=_TASK | {Field.PERCENT: "Say what per cent is done."},
                may_have=(Field.REASON,),
                shows_start=True,
                describe=lambda w: f"{w.task} is {w.percent or '?'}% done",
                said_as=(SaidAs(kind, "how much of it is done (about 60%, half way)"),),
            )
        case Kind.BLOCKED:
            return KindSpec(
                about=About.TASK,
                label="It is blocked",
                help="Work has stopped or cannot begin, with no end known. "
                "It loses each day until it is cleared. Give a date if it stopped earlier.",
                needs=_TASK_OR_SITE,
                may_have=(Field.DATE, Field.REASON),
                happened="stopped",
                whole_site=True,
                describe=lambda w: f"{w.task} blocked{w.date and f' since {w.date}'}",
                said_as=(SaidAs(kind, "it has stopped or cannot begin, with no date or amount"),),
            )
        case Kind.UNBLOCKED:
            return KindSpec(
                about=About.TASK,
                label="It is no longer blocked",
                help="Work goes on from the day of the report. Give a date if it went on earlier.",
                needs=_TASK_OR_SITE,
                may_have=(Field.DATE,),
                happened="gone on",
                whole_site=True,
                describe=lambda w: f"{w.task} no longer blocked{w.date and f' from {w.date}'}",
                said_as=(SaidAs(kind, "it was blocked, and is free to go on"),),
            )
        case Kind.RISK:
            return KindSpec(
                about=About.TASK,
                label="It may slip",
                help="Moves no date. Stays open until the task has other news, or for four weeks.",
                needs=_TASK,
                may_have=(Field.REASON,),
                describe=lambda w: f"{w.task} at risk",
                said_as=(SaidAs(kind, "it may slip, or will unless something happens"),),
            )
        case Kind.RISK_CLOSED:
            return KindSpec(
                about=About.TASK,
                label="It is no longer at risk",
                help="Closes its open risk.",
                needs=_TASK,
                describe=lambda w: f"{w.task} no longer at risk",
            )
        case Kind.DATE_MOVED:
            return KindSpec(
                about=About.PROGRAMME,
                label="The target date has moved",
                help="A formal decision. A task that runs late is a slip.",
                needs={Field.DATE: "Give the new target date, or the days by which it moves."},
                days_for_date=True,
                needs_authority=True,
                describe=lambda w: (
                    f"Target date moved to {w.date}"
                    if w.date
                    else f"Target date moved {w.amount} "
                    + ("earlier" if (w.days or 0) < 0 else "later")
                ),
                said_as=(SaidAs("target_later", _MOVED), SaidAs("target_earlier", _MOVED, sign=-1)),
            )
        case Kind.COMPLETE:
            return KindSpec(
                about=About.PROGRAMME,
                label="The programme is complete",
                help="The store has opened or reopened, or the unit is handed back. "
                "With no date, on the day of the report.",
                may_have=(Field.DATE,),
                needs_authority=True,
                describe=lambda w: "Programme complete",
                said_as=(
                    SaidAs(
                        kind, "the shop has opened or reopened, or the unit has been handed back"
                    ),
                ),
            )
        case Kind.MANAGER:
            meaning = "the programme has a new programme manager (not cover, not a site manager)"
            return KindSpec(
                about=About.PROGRAMME,
                label="It has a new manager",
                help="The old manager can then no longer change it.",
                needs={Field.NAME: "Name the new programme manager."},
                needs_authority=True,
                describe=lambda w: f"Programme manager is now {w.name or 'someone else'}",
                said_as=(SaidAs(kind, meaning),),
            )
        case Kind.PLAN_AMENDED:
            return KindSpec(
                about=About.PLAN,
                label="The plan is amended",
                help="The baseline stays as it is.",
                needs={Field.AMENDMENT: "Say what changes in the plan."},
                guarded=True,
                describe=lambda w: w.amendment or "Plan amended",
                said_as=(SaidAs("replan", "a plan to win time back (double shifts, more crew)"),),
            )
        case _:
            assert_never(kind)


SPECS: Mapping[Kind, KindSpec] = {kind: _spec(kind) for kind in Kind}
