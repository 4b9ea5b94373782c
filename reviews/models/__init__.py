from reviews.models.changes import Change, ReasonEdit
from reviews.models.column_choices import ColumnChoice
from reviews.models.delays import DelayRow, StoredLog
from reviews.models.deliveries import CheckInRound, Delivery, Medium, Outbox
from reviews.models.escalations import Escalation
from reviews.models.extracts import StoredExtract
from reviews.models.known_dates import KnownDates, MovedStart
from reviews.models.lessons import Lesson
from reviews.models.model_calls import ModelCall, ModelDay, ModelSeat
from reviews.models.notes import AliasSuggestion, Note, Question, Source
from reviews.models.odds import PlaybookOdds
from reviews.models.readings import CarriedState, OpeningState, Reading
from reviews.models.runs import ReviewRun, RunEntry
from reviews.models.summaries import Summary

__all__ = [
    "AliasSuggestion",
    "CarriedState",
    "Change",
    "CheckInRound",
    "ColumnChoice",
    "DelayRow",
    "Delivery",
    "Escalation",
    "KnownDates",
    "Lesson",
    "Medium",
    "ModelCall",
    "ModelDay",
    "ModelSeat",
    "MovedStart",
    "Note",
    "OpeningState",
    "Outbox",
    "PlaybookOdds",
    "Question",
    "Reading",
    "ReasonEdit",
    "ReviewRun",
    "RunEntry",
    "Source",
    "StoredExtract",
    "StoredLog",
    "Summary",
]
