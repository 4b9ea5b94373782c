"""Times that count from the target or from the plan's start: `T-8`, `6 weeks before`, `Week 3`."""

import re
from fractions import Fraction

from programmes.folding import fold
from programmes.formats.languages import words, words_in
from programmes.formats.spelling import UNITS, parse_length, unit_in

EVENT = (
    r"(?:the |store |grand )*(?:open(?:ing)?|launch|go[ -]?live|target|clos(?:e|ing|ure)|handover)"
)
THE_DAY = re.compile(rf"(?:on |day of |week of )?{EVENT}(?: day| week| date)?|t|d[ -]day|jour j")
MARKED = re.compile(r"([a-z]{1,9})? ?(-|\+|minus|plus) ?(\d.*)")
WORDED = re.compile(r"(?:(\d{1,3}) ?(?:-|to) ?)?(\d[\d.,]* ?[a-z]+)\.? (to go|[a-z]+)\b.*")
COUNTDOWN = re.compile(rf"\b(?:to|till) {EVENT}|\bt ?minus\b|^t ?-(?! ?[a-z]{{5}})|countdown")
OFFSET = re.compile(rf"\b(?:from|vs) {EVENT}|\brelative\b|\boffset\b")
WEEKS = re.compile(
    r"([a-z]+)?\.? ?(\d{1,3})(?:\.0)?(?: ?(?:-|to|&) ?(?:[a-z]+)?\.? ?(\d{1,3}))?",
)


def is_lead_header(header: str) -> bool:
    said, text = set(words_in(header)), _tidy(header)
    has_unit = any(len(word) > 2 and word in UNITS for word in said)
    sided = said & (words("before") | words("after"))
    return bool((has_unit and sided) or COUNTDOWN.search(text) or OFFSET.search(text))


def is_relative(text: str) -> bool:
    """Whether it says of itself that it counts from the target."""
    try:
        return _stated(_tidy(text), "d") is not None
    except ValueError:
        return False


def counts_down(header: str) -> bool:
    """Whether a plain number under it is before the target."""
    said = set(words_in(header))
    return bool(said & words("before") or COUNTDOWN.search(_tidy(header)) or "lead" in said)


def parse_lead(text: str, *, unit: str, counting_down: bool) -> Fraction:
    """Calendar days before the target. `unit` and `counting_down` are for a plain number."""
    tidy = _tidy(text)
    if tidy[:1] not in "-+" and (days := _stated(tidy, unit)) is not None:
        return days
    try:
        days = _days(tidy.lstrip("-+ "), unit)
    except ValueError:
        raise ValueError(f"“{text}” is not a time such as 8 weeks before, or T-10d") from None
    return days if tidy.startswith("-") != counting_down else -days


def names_a_week(text: str) -> bool:
    found = WEEKS.fullmatch(_tidy(text))
    return bool(found and UNITS.get(found[1] or "") == "week")


def parse_weeks(text: str) -> tuple[int, int]:
    """The first and the last of `3`, `Wk 3` or `Weeks 3-5`."""
    found = WEEKS.fullmatch(_tidy(text))
    if not found or UNITS.get(found[1] or "w") != "week":
        raise ValueError(f"“{text}” is not a week of the plan, such as Week 3")
    return int(found[2]), int(found[3] or found[2])


def _stated(text: str, unit: str) -> Fraction | None:
    if THE_DAY.fullmatch(text):
        return Fraction(0)
    if marked := MARKED.fullmatch(text):
        # T stands for the target here, and not for a German day.
        letter = marked[1] if marked[1] != "t" and marked[1] in UNITS else ""
        days = _days(marked[3], "mo" if letter == "m" else letter or unit)
        return days if marked[2] in ("-", "minus") else -days
    if worded := WORDED.fullmatch(text):
        side = worded[3].replace(" ", "")
        if side in words("before") | words("after"):
            sign, unit = 1 if side in words("before") else -1, unit_in(worded[2]) or unit
            # Work that is given a span is due at the end of it.
            return min(sign * _days(each, unit) for each in worded.groups()[:2] if each)
    return None


def _days(amount: str, unit: str) -> Fraction:
    return parse_length(f"e{amount}", bare_unit=unit).days


def _tidy(text: str) -> str:
    return re.sub("[–—−]", "-", " ".join(fold(text[:100]).split()))
