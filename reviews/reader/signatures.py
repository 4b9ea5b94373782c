"""The lines of an email that are its signature or its small print."""

import re
from collections.abc import Sequence

_SIGN_OFF = re.compile(
    r"(?:--|(?i:(?:(?:with |very )?(?:kind(?:est)?|best|warm(?:est)?|many|thanks (?:and|&)) ){0,2}"
    r"(?:regards|rgds|wishes|thanks(?: again| all)?|thank you|thx|cheers|best|br|kr|ta|all the best"
    r"|(?:yours )?(?:sincerely|faithfully|truly)|yours|respectfully|v/r)))"
    r"[,.!]?(?P<name>(?: [A-Z][\w'.-]*){0,3})"
)
_CONTACT = re.compile(r"\w@[\w-]+\.\w|\bwww\.|\(?\b\d{3,5}\)?[ .-]?\d{3,4}[ .-]?\d{3,4}\b")
_POSTSCRIPT = re.compile(r"\W*(?:p\.? ?(?:p\.? ?)?s|n\.?b|btw|also|oh|edit|update)\b", re.I)
_NEWS = re.compile(
    r"\b(?:done|finish\w*|complete[ds]?|start\w*|beg[aiu]n\w*|late|behind|delay\w*|slip\w*|push\w*"
    r"|moved?|stuck|stop\w*|block\w*|hold|held|wait\w*|pass(?:ed)?|fail\w*|left|lost|los(?:e|ing)"
    r"|approved|granted|issued|refused|signed|delivered|arriv\w+|installed|fitted|\w*booked|due|eta"
    r"|(?:ca|wo|has|have|is|did)n['’]?t|cannot|another|more|extra|ahead|early|back|now|still|ready"
    r"|today|tomorrow|yesterday|(?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|\d\d?(?:st|nd|rd|th)|\d\d?/\d\d?|\d\d? (?:MONTH)|(?:MONTH) \d\d?|tag)\b"
    r"|\d ?%|[✅✔✓☑→]|->|:\w+:".replace(
        "MONTH", "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
    ),
    re.I,
)
# Wherever it stands.
_NOTICE = re.compile(
    r"\W*(?:sent from my \w+(?: \w+){0,3}\W*$|get outlook for|confidentiality notice|disclaimer:"
    r"|(?:caution|warning|external)\W+this e-?mail|please consider the environment"
    r"|this (?:e-?mail|message|communication)\b.{0,80}\b(?:privileged|intended (?:solely|only|for)"
    r"|confidential (?:and|information)))",
    re.I,
)
# Only under a signature.
_SMALL_PRINT = re.compile(
    r"\b(?:confidential|privileged|liab(?:le|ility)|terms|subject to (?:a|our|change)|valid for"
    r"|registered (?:in|office)|(?:are|be) charged|are (?:estimates|approximate)|unsubscribe"
    r"|our offices?|(?:office|opening|working) hours|my working days|out of (?:the )?office"
    r"|(?:standard|typical|normal|current) lead|days without|ask us|annual leave"
    r"|without prejudice|public record|we aim to|24/7)\b",
    re.I,
)
_JOINING_WORDS = frozenset({"and", "of", "for", "the", "de", "van", "von", "at", "on", "behalf"})
_LONGEST_CONTACT_LINE = 3


def signature_lines(lines: Sequence[str]) -> set[int]:
    """Which of one writer's lines say nothing. A postscript, or other news down there, stays."""
    silent = {at for at, line in enumerate(lines) if _NOTICE.match(line)}
    start = next((at for at in range(1, len(lines)) if _opens_signature(lines, at)), len(lines))
    is_postscript = False
    for at, line in enumerate(lines[start:], start):
        is_postscript = is_postscript or bool(_POSTSCRIPT.match(line))
        if _SMALL_PRINT.search(line):
            if not _POSTSCRIPT.match(line):
                silent.add(at)
        elif not is_postscript and not _NEWS.search(line) and _is_signature(line):
            silent.add(at)
    return silent


def _opens_signature(lines: Sequence[str], at: int) -> bool:
    if sign_off := _SIGN_OFF.fullmatch(lines[at]):
        return bool(sign_off["name"]) or all(map(_is_name, lines[at + 1 : at + 2]))
    for line in lines[at : at + 5]:
        if _is_contact(line):
            return _is_name(lines[at]) or "|" in lines[at]
        if not _is_name(line):
            break
    return False


def _is_signature(line: str) -> bool:
    return bool(_SIGN_OFF.fullmatch(line)) or _is_contact(line) or not _plain_words(line)


def _is_name(line: str) -> bool:
    """A person, a post or a firm."""
    return not (_plain_words(line) or _NEWS.search(line) or re.search(r"\d|^[-*•]+ ", line))


def _is_contact(line: str) -> bool:
    is_short = len(_plain_words(line)) <= _LONGEST_CONTACT_LINE
    return is_short and bool(_CONTACT.search(line)) and not _NEWS.search(line)


def _plain_words(line: str) -> list[str]:
    """Its words in lower case, which a name would not have."""
    found = re.findall(r"(?<!\S)[a-z][a-z'’]+(?=[,.!?]?(?:\s|$))", line)
    return [word for word in found if word not in _JOINING_WORDS]
