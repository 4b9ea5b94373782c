"""Contact details, which never reach a model wherever they were typed."""

import re
import unicodedata

from reviews.reader.text import Span, fold

_MARK = r"(?:[ .\-/]|\) ?| ?\(| - )"
_CONTACT = re.compile(
    r"(?P<email><mailto:[^>\s]{1,320}>"
    r"|(?<![\w.+'%-])[\w.+'%-]{1,64}(?:@[\w-]+(?:\.[\w-]+)*"
    r"|(?: @ | ?[(\[]at[)\]] ?)[\w-]+(?:\.[a-z]{2,})+"
    r"| at [\w-]+(?: dot [a-z]{2,})+))"
    r"|(?P<link>(?:https?://|www\.)[^\s<>]*[^\s<>.,;)])"
    r"|(?P<person><@\w{1,30}(?:\|[^>]{0,80})?>)"
    rf"|(?P<phone><tel:[^>]{{1,60}}>|\+?\(?\d(?:{_MARK}?\d){{6,}}"
    r"(?: ?(?:x|ext\.?) ?\d{1,6})?|\bext(?:n|ension)?\.? ?\d{3,6}\b)"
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
    return [(match.lastgroup or "", Span(*match.span())) for match in _CONTACT.finditer(kept)]


def masked(text: str) -> str:
    """The text with a word such as "[phone]" in the place of each contact detail."""
    for sort, span in reversed(contact_details(text)):
        text = f"{text[: span.start]}[{sort}]{text[span.end :]}"
    return text
