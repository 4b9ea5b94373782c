from reviews.models.changes import Change, ReasonEdit
from reviews.models.escalations import Escalation
from reviews.models.extracts import StoredExtract
from reviews.models.lessons import Lesson
from reviews.models.model_calls import ModelCall, ModelDay, ModelSeat
from reviews.models.notes import AliasSuggestion, Note, Question, Source
from reviews.models.readings import CarriedState, OpeningState, Reading
from reviews.models.runs import ReviewRun, RunEntry
from reviews.models.summaries import Summary

__all__ = [
    "AliasSuggestion",
    "CarriedState",
    "Change",
    "Escalation",
    "Lesson",
    "ModelCall",
    "ModelDay",
    "ModelSeat",
    "Note",
    "OpeningState",
    "Question",
    "Reading",
    "ReasonEdit",
    "ReviewRun",
    "RunEntry",
    "Source",
    "StoredExtract",
    "Summary",
]
