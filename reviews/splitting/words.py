"""The words that show how a store's name is being used."""

import re

from programmes import folding

TOKEN = re.compile(r"[^\W\d_]+|\d+")
EMOJI = re.compile(r":[a-z][a-z0-9_+-]*:")
STRUCK = re.compile(r"(?<![\w~])~(?=\S)[^~\n]+(?<=\S)~(?![\w~])")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# What may follow a name in a heading, as in "Leeds weekly update".
TITLE = _set("update updates weekly daily status report progress news note notes site store")
GREETING = TITLE | _set(
    "hi hello hey good morning afternoon evening all team everyone folks quick a my the s here is"
    " this week fyi fw fwd subject sites stores round up roundup"
)
# What may come before the name of the store that a sentence is about.
LEAD_IN = GREETING | _set(
    "also and but meanwhile finally lastly then ok so oh btw over at in on for from re regarding"
    " about"
)
SMALL_TALK = LEAD_IN | _set(
    "thanks thank you cheers regards kind best many have great nice weekend see below above"
    " attached please pls just got that it one two three both of"
)
POINTERS = _set("fyi fwd forwarding from below see")
PROGRESS = _set(
    "tag late behind slip slips slipped slipping pushed delay delayed lost recovered done finished"
    " complete completed started starts starting stopped blocked waiting failed passed track quiet"
)
NEWS = PROGRESS | _set("day days week weeks fine due")
# These head a line or begin a sentence far more often than they name a store.
ORDINARY = (SMALL_TALK | NEWS) | _set(
    "i we no not to cc sent date notice disclaimer confidentiality ps nb"
    " next last today tomorrow yesterday monday tuesday wednesday"
    " thursday friday saturday sunday mon tue tues wed weds thu thur thurs fri sat sun issue issues"
    " risk risks problem problems blocker blockers stuck action actions plan planned summary"
    " overall general other reason cause impact eta outstanding ongoing upcoming coming safety"
    " health weather labour labor deliveries delivery materials photos snags snagging rag red amber"
    " green good bad correction edit sorry question landlord council client contractor supplier"
    " sparks sparkies electrics electrical electricians chippies joiners joinery plumbers plumbing"
    " painters paint painting decorators tilers tiling flooring floor floors ceiling ceilings walls"
    " roof doors glazing signs signage lighting lights hvac m e fire water gas power meter data"
    " tills stock staff rfi po vo si co wk covid cat old new high north south east west upper lower"
    " great little central city town main st saint station market park mill church bridge retail"
    " shop unit first second one"
)

EMAIL_HEADER = re.compile(r"^(?:From|To|Cc|Sent|Date):.*$", re.MULTILINE)
_DAY = (
    r"(?:\w+day )?\d{1,2}(?:[/.]\d{1,2}(?:[/.]\d{2,4})?"
    r"|(?:st|nd|rd|th)? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*(?: 20\d\d)?)"
)
# Titles and greetings whose own words could be anything: a date, or someone's name.
_TITLE_PHRASE = re.compile(
    rf"\b(?:\w+day(?:['’]s)? (?=update|report|round)|as (?=for\b)|(?:week|wk) \d\d?\b(?! days?)"
    rf"|(?:w/[ce]|week (?:ending|commencing|of)|(?:update|report)\W+(?:for )?) ?{_DAY}"
    r"|quick one|(?:two|three|few|couple of) things"
    r"|(?:hi|hello|hey|dear|morning|afternoon) (?-i:[A-Z][a-z]+)(?=[,!]|$))",
    re.IGNORECASE | re.MULTILINE,
)
_ASSENT = _set("okay ta thx ty noted cool lovely perfect brilliant much very lot mate bye")
_FRIENDLY = re.compile(r":(?:\+1|thumbsup|pray|wave|(?:slightly_)?smil\w+|skin-tone-\d):")
_STATUS_MARK = re.compile("[✅✔✓☑❌✖✗✘⛔🚫🛑⚠🔴🟠🟡🟢]")
_BULLET = re.compile(r"^\W*\d{1,2}[.)]")


def fold(word: str) -> str:
    """Without case, accents or leading zeros."""
    return (word.lower().lstrip("0") or "0") if word.isascii() else folding.fold(word)


def words_of(text: str) -> list[str]:
    return [fold(word) for word in TOKEN.findall(text)]


def is_lead_in(text: str) -> bool:
    words = _spoken(_BULLET.sub("", STRUCK.sub(" ", EMOJI.sub(" ", text))))
    return LEAD_IN.issuperset(words) and words != ["from"]


def is_small_talk(text: str) -> bool:
    """Whether it is only a greeting, a title or a sign-off. An emoji may be a tick, so is not."""
    return SMALL_TALK.issuperset(_spoken(EMAIL_HEADER.sub("", text)))


def is_only_courtesy(text: str) -> bool:
    """Whether a whole message is small talk, with nothing in it that could be news."""
    rest = _FRIENDLY.sub(" ", text)
    return not _STATUS_MARK.search(rest) and (SMALL_TALK | _ASSENT).issuperset(_spoken(rest))


def is_a_cover(text: str) -> bool:
    """Whether it only points at what is forwarded, as "this just in from the landlord" does."""
    words = words_of(text)
    has_news = any(word in NEWS or word.isdecimal() for word in words)
    return not words or (len(words) <= 8 and not has_news and not POINTERS.isdisjoint(words))


def _spoken(text: str) -> list[str]:
    return words_of(_TITLE_PHRASE.sub("", text))
