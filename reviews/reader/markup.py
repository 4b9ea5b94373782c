"""Slack's mark-up, links and addresses, which become spaces so that no offset changes."""

import re

# A tilde before a figure means "about", so the closing one must end a word.
_STRUCK = re.compile(r"(?<![\w~])~~?(?=[^\s~])[^~\n]*(?<![\s(\[/~-])~~?(?![\w£$€~])")
_ADDRESS = re.compile(
    r"<[@#!][^<>\s|]{1,60}(?:\|[^<>\n]*)?>|<(?:mailto|tel):[^<>\n]*>|<https?://[^<>\s|]*>"
    r"|(?<![\w.+-])<?[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+>?"
    r"|(?<!<)\b(?:https?://|(?<!/)www\.)[^\s<>]*[^\s<>.,;:!?)]"
)
_LABELLED_LINK = re.compile(r"(<https?://[^<>\s|]*\|)([^<>\n]*)(>)")
_EMPHASIS = [
    re.compile(rf"(?<![^\W_])({mark}{{1,2}})(?=[^\s{mark}])([^\n]*?[^\s{mark}])(\1)(?![^\W_])")
    for mark in (r"\*", "_")
]
# Between letters it is an apostrophe.
_BACKTICK = re.compile(r"(?<![^\W\d])`|`(?![^\W\d])")


def without_markup(text: str) -> str:
    """Struck-out words go with their marks. Emphasised words and a link's label stay."""
    text = _LABELLED_LINK.sub(_inside, text)
    for pattern in (_ADDRESS, _BACKTICK):
        text = pattern.sub(_spaces, text)
    for pattern in _EMPHASIS:
        text = pattern.sub(_inside, text)
    return _STRUCK.sub(_spaces, text)


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _inside(match: re.Match[str]) -> str:
    return " " * len(match[1]) + match[2] + " " * len(match[3])
