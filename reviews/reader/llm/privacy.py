"""Contact details, which never reach a model wherever they were typed."""

import re
import unicodedata
from functools import reduce

from reviews.reader.text import Span, fold

_MARK = r"(?:[ .\-/]|\) ?| ?\(| - )"
_CONTACT = re.compile(
    r"(?P<email><mailto:[^>\s]{1,320}>"
    r"|(?<![\w.+'%-])[\w.+'%-]{1,64}(?:@[\w-]+(?:\.[\w-]+)*"
    r"|(?: @ | ?[(\[]at[)\]] ?)[\w-]+(?:\.[a-z]{2,})+"
    r"| at [\w-]+(?: dot [a-z]{2,})+))"
    r"|(?P<link>(?:https?://|www\.)[^\s<>]*[^\s<>.,;)])"
    r"|(?P<person><(?:@|!subteam\^)\w{1,30}(?:\|[^>]{0,80})?>)"
    r"|(?P<channel><#\w{1,30}(?:\|[^>]{0,80})?>)"
    rf"|(?P<phone><tel:[^>]{{1,60}}>|\+?\(?\d(?:{_MARK}?\d){{6,}}"
    r"(?: ?(?:x|ext\.?) ?\d{1,6})?|\bext(?:n|ension)?\.? ?\d{3,6}\b)"
)
# A mention that has lost its brackets on the way in, or an id that stands for a nameless person.
_SLACK_ID = re.compile(
    r"(?<![^\W_])(?:[@#][UWBCDGS][A-Z0-9]{8,12}"
    r"|(?:[UW]\d|[BCDGST]0|[UW](?=[A-Z]{1,9}\d{1,9}[A-Z])[A-Z])[A-Z0-9]{7,11})(?![^\W_])"
)
# Dates and amounts are set aside first, or their digits would be taken for a telephone number's.
_NEWS = re.compile(
    r"(?<![\w+])(?<!\d[./-])(?:(?:20\d\d[-/][01]?\d[-/][0-3]?\d"
    r"|[0-3]?\d(?P<mark>[/.-])[0-3]?\d(?P=mark)(?:20)?\d\d|[0-3]?\d/[0-3]?\d)(?![./-]?\d)"
    r"|\d\d?(?:-\d\d?)?(?= ?(?:d|w|days?|weeks?|wks?|hours?|hrs?|working|st|nd|rd|th)\b))"
)


def contact_details(text: str) -> list[tuple[str, Span]]:
    """Each email address, telephone number, link and Slack id: its sort, and where it stands."""
    folded = "".join(str(unicodedata.decimal(each, each)) for each in fold(text))
    kept = _NEWS.sub(lambda match: "_" * len(match[0]), folded)
    found = [(match.lastgroup or "", Span(*match.span())) for match in _CONTACT.finditer(kept)]
    for match in _SLACK_ID.finditer(text):
        span = Span(*match.span())
        if not any(other.holds(span) for _, other in found):
            # Its digits may have passed for a telephone number.
            met = [other for _, other in found if other.overlaps(span)]
            found = [each for each in found if each[1] not in met]
            found.append(("person", reduce(Span.joined, met, span)))
    return sorted(found, key=lambda each: each[1])


def masked(text: str) -> str:
    """The text with a word such as "[phone]" in the place of each contact detail."""
    for sort, span in reversed(contact_details(text)):
        text = f"{text[: span.start]}[{sort}]{text[span.end :]}"
    return text
