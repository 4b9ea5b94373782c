"""Text that a workbook can hold. One character that XML forbids makes it all unreadable."""

import re

# All that XML 1.0 leaves out: most controls, halves of surrogate pairs, U+FFFE and U+FFFF.
FORBIDDEN = re.compile(r"[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
NOT_IN_A_TITLE = re.compile(r"[\\/*?:\[\]\t\n\r]")
TITLE_LENGTH = 31


def cell_text(text: str) -> str:
    return FORBIDDEN.sub("", text)


def sheet_title(text: str) -> str:
    """Excel also refuses a title that is empty, or begins or ends with an apostrophe."""
    return NOT_IN_A_TITLE.sub(" ", cell_text(text))[:TITLE_LENGTH].strip("' ") or "Sheet"
