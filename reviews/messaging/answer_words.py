"""What a reply to an escalation amounts to: mere assent, or a promise with a day."""

import re
from datetime import date

from reviews.reader.dates import find_dates
from reviews.splitting.words import is_only_courtesy

_ASSENT = re.compile(
    r"\b(?:(?:i|we)(?:['’]?(?:m|re)| am| are)? )?"
    r"(?:on (?:it|this|the case)|looking(?: into)?|aware)\b"
    r"|\b(?:(?:i|we)(?:['’]?ll| will)|will) (?:do|check|see|(?:take a |have a )?look(?: into)?)\b"
    r"|\b(?:no (?:problem|probs|worries)|leave it with (?:me|us)|all right|sure thing)\b"
    r"|\b(?:k+|o\.k|okey|oki|yes|yep|yup|yeah|sure|alright|right|fine|ack|acknowledged"
    r"|understood|received|roger|copy|seen|gotcha|now)\b"
    r"|:(?:ok|ok_hand|eyes|saluting_face|raised_hands):",
    re.IGNORECASE,
)
_COMMITMENT = re.compile(
    r"\b(?:on (?:it|this|the case)|leave it with (?:me|us)|chasing|looking into|sorting"
    r"|(?:i|we)(?:['’]ll| will| can| shall)|(?:i|we)(?:['’]m|['’]re| am| are) going to)\b"
    r"|(?:^|[,.;] *)will \w+",
    re.IGNORECASE,
)
_REFUSAL = re.compile(r"\?|\b(?:not|never|cannot|unable|no way)\b|n['’]t\b", re.IGNORECASE)
_BY = re.compile(r"\b(?:by|before)(?: (?:the )?(?:end of|eod|cob|close of play|noon))?(?: on)? $")


def is_only_assent(text: str) -> bool:
    """Whether it says that the message was seen, and nothing of what happens next."""
    return is_only_courtesy(_ASSENT.sub(" ", text))


def promised_date(text: str, written_date: date, *, day_first: bool) -> date | None:
    """The day in "on it, by Friday". With any doubt there is none, and the reply is an update."""
    if _REFUSAL.search(text) or not _COMMITMENT.search(text):
        return None
    named = find_dates(text, written_date=written_date, day_first=day_first)
    deadlines = [each for each in named if _BY.search(text[: each.span.start].lower())]
    days = {each.date for each in deadlines or named}
    by_date = days.pop() if len(days) == 1 else None
    return by_date if by_date and by_date >= written_date else None
