"""Telling a question put to the app from news, which must never be lost as one.

A message is a question only if every clause of it is one, or is a greeting or a store's name.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

from reviews.splitting.names import Fit, Name, Names, Store
from reviews.splitting.words import EMOJI, ORDINARY, PROGRESS, is_only_courtesy, words_of


class Topic(Enum):
    WHY = auto()
    WHEN = auto()
    STATUS = auto()
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Enquiry:
    topic: Topic
    names: tuple[Name, ...]
    # All but the stores' names, and the words of it that may name a task or an unknown store.
    text: str
    subject: str

    @property
    def places(self) -> list[str]:
        """The words of the subject that stand where a store's name would, as in "at Hull"."""
        pairs = pairwise(words_of(self.text))
        return [b for a, b in pairs if a in ("at", "for", "in") and b in self.subject.split()]

    def by_any_word(self, stores: Sequence[Store]) -> "Enquiry":
        """With the stores that a later word of a name fits, as "Trinity" does Leeds Trinity."""
        words = set(self.subject.split()) - ORDINARY
        shared = {store: words.intersection(words_of(store.name)) for store in stores}
        if not (most := max(map(len, shared.values()), default=0)):
            return self
        fitting = [store for store in stores if len(shared[store]) == most]
        fitting = [store for store in fitting if store.is_running] or fitting
        subject = _subject_of([w for w in self.subject.split() if w not in shared[fitting[0]]])
        return replace(self, names=(Name(0, 0, tuple(fitting), Fit.PART),), subject=subject)


# What stands for a store's name.
STORE = "§"
MOST_WORDS, MOST_TERSE, MOST_IN_A_FRAGMENT = 20, 12, 5

_WH = r"(?:why|when|what|where|who|whose|which|how)"
_BE = r"(?:is|are|was|were|am)"
_AUX = rf"(?:{_BE}|do|does|did|has|have|had|will|would|can|could|should|shall|must|might)(?:n'?t)?"
_PERSON = r"(?:i|we|you|they|he|she|it|there)"
_SUBJECT = rf"(?:{STORE}|{_PERSON}|this|that|everything|anything|anyone|anybody|someone|somebody)"
_OPENING = re.compile(
    r"^(?:(?:hi|hiya|hey|hello|good|morning|afternoon|evening|ok|okay|so|and|also|please|pls|sorry"
    rf"|just|openclose|quick (?:q|question|one)|question|{STORE})\s+)+"
)
# After one of these the question is indirect, so its words are in the order of a statement.
_ASKING = re.compile(
    r"(?:(?:can|could|would|will) (?:you|u|someone|anyone) (?:please )?)?"
    r"(?:tell (?:me|us)|remind me|show me|let me know|explain)\b"
    rf"(?= (?:to me )?(?:{_WH}|if|whether|the|about|{STORE})(?!\w))"
    r"|(?:(?:can|could|may) (?:(?:i|we) (?:get|have)|(?:you|u) give (?:me|us))|give (?:me|us))"
    r"(?= (?:an? |the )?(?:update|status|latest|forecast|odds)\b)"
    r"|do you know(?= the (?:\w+ )?(?:date|forecast|target|odds|deadline)(?:$| for | of ))"
    rf"|(?:chances?|odds) (?:of|for)\b(?=(?: [\w{STORE}]+){{0,2}} on time(?: (?:for|at) \S+)?$)"
    r"|(?:(?:do (?:you|we)|does anyone|anyone|i'?d like to|(?:i )?(?:want|need|would like) to) know"
    r"|any idea|(?:i was |i'?m )?wondering|i wonder"
    rf"|(?:can|could) you (?:check|confirm)) (?=(?:{_WH}|if|whether)\b)"
)
_DIRECT = re.compile(
    rf"(?:(?:by|until|till|on|for|at) )?(?:{_WH}(?:'?s|'re|'ll|'d| (?:exactly |else )?{_AUX}"
    r"| won'?t)(?!\w)"
    rf"|how (?:come|long|late|soon|far|much|many|likely|bad|big|close|behind|about|to)\b"
    rf"|(?:what|which|whose)(?: (?!{_PERSON}\b)[\w{STORE}-]+){{1,3}} {_AUX}\b"
    r"|(?:what|who|which tasks?) (?:\w+ed|went|owns|manages|runs|drives|needs|made|held|about)\b"
    r"|why (?:so|the|not|late|behind)\b"
    rf"|{_AUX} {_SUBJECT}(?!\w)|won'?t {_SUBJECT}(?!\w)|(?:is|are|does|will) (?:the|my|our)\b"
    r"|(?:did|has|have) the (?:\w+ )?(?:date|forecast|target)\b(?!.*\d)"
    r"|any (?:news|updates?|ways?|chance|word|eta|delays?|progress)\b)"
)
# "Is flooring done" asks, where "Is running late" and "Has slipped" tell.
_OF_A_TASK = re.compile(
    r"(?:is|are|does|has|will) (?!(?:not|now|be|been|being|going|running|looking|still|also|all"
    r"|just"
    r"|only|about|on|in|at|to|a|an|due|done|late|behind|\w+ed|\w+ly|\d\w*)\b)"
    r"(?:[\w-]+ ){1,4}(?:on (?:track|time|schedule)|late|due|done|ready|started|finished"
    r"|critical)\b"
)
_FIGURE = re.compile(
    r"\d|\b(?:\w+days?|days?|weeks?|wks?|fortnight|months?|mon|tues?|weds?|thur?s?|fri|tomorrow"
    r"|jan|feb|march|april|june|july|aug|sept?|oct|nov|dec)\b"
)
# Asking for something to be done or known, which is how news is often put.
_REQUEST = re.compile(
    rf"(?:(?:can|could|shall|should) (?:{STORE}|the)"
    rf"|(?:can|could|would|will|shall|should|do|did|have|are|were) (?!{STORE})(?:{_SUBJECT}|u)"
    r"|any chance|how about|what about|why (?:not|don'?t))\b.*?"
    r"\b(?:record|note|log|mark|put|add|moved?|push|pushed|change|set|update|know|aware|hear|heard"
    r"|see that|realise|realize|believe|chase|call|ring|sort|cancel|tick|flag|say|tell|send|mention"
    r"|(?:make it|close)(?!$| [io]n time))\b"
)
# A supposed slip has not happened, so it must not be read as one.
_SUPPOSING = re.compile(
    r"(?:what (?:happens |would happen |about )?if (?!i )[^.?!;:,]+\??"
    r"|(?:would (?:an?|\d+) |(?:can|could) (?=.* without ))[^.?!;:,]+ the (?:date|opening)\??"
    rf"|if (?!any|it helps|you |i )[^.?!;:,]+,? (?:{_WH} )?{_AUX} (?:{_SUBJECT}|the) [^.?!;:,]+\?)"
)
# News that is put inside a question's words.
_TAKEN_FOR_GRANTED = re.compile(
    r"^what(?:'?s| is| has)? (?:left|remaining|happened|changed|\w+ing)\b"
    r"(?!.*\b(?:and|which|that|who|when|why)\b).* (?:is|was|are) \w"
    r"|\bbeing (?:\w+ed|late|\d)|n'?t\b.* (?:until|till) "
    rf"|\b(?:tell|told) (?:me|us|you) (?:the|that)\b.* (?:{_AUX}|came)\b"
)
_A_PROPOSAL = re.compile(
    r"(?:is (?:it|that)|are (?:you|we)|would it be) (?:ok\w*|alright|fine|happy|an? \w+) (?:if|that"
    r"|to|with)\b"
)
_A_REASON = re.compile(
    r"\b(?:because|cos|coz|cause of it|but|given|seeing|although|though|unless|due to"
    r"|now(?! (?:for|at) \S+$)|(?:since|after)(?! (?:the |last )?\S+$)|as(?! (?:late|done)$)"
    r"|so (?!late|far|behind|long|slow|much|.* [io]n time$))\b(?! (?:of|things|it stands)\b|$)"
)
_A_STATEMENT = re.compile(
    rf"\b(?:{_PERSON}|site|work)(?:'(?:s|re|ve|m|ll|d)| (?:{_AUX}|can'?t|won'?t|found|lost|got))\b"
    r"|\b(?:im|ive|weve|theyre|theyve|can'?t|cannot)\b"
)
# "What is the latest we can start" is one question, and "when is it due we are stuck" is not.
_PART_OF_THE_QUESTION = re.compile(
    rf"\b(?:{_AUX}|latest|earliest|day|date|way|chances?|anything|how come|think|likely)"
    rf"(?: that)? (?:{_PERSON}|(?:the )?site|(?:the )?work)\b"
)
_A_VERB = re.compile(rf"\b(?:{_AUX}|{_PERSON}|can'?t|won'?t)\b")
_CLAUSE = re.compile(r"(.+?)([?!;\n]+|[.,:]+(?!\d)|\s[-–—]+\s|[–—(]|$)", re.DOTALL)

_TOPICS = {
    Topic.WHY: r"^why|\bwhy\b|how come|\bexplain|\breason|\bcaus(?:e|ed|ing)\b|\bfault\b|\bblame"
    r"|\bh[eo]ld(?:ing|s)? (?:\S+ )?(?:up|back)|\b(?:driv|block|delay|stopp|slow)(?:ing|es)\b"
    r"|critical path|\bwrong\b|speed up|\bpushing|(?:for|behind) the (?:delay|slip)|\bhappened"
    r"|\blos[et]\b|\brecover|catch up|\boptions\b"
    r"|\b(?:get|win|claw|pull|ways?)\b.*\bback\b|how (?:late|far behind) (?:is|are)"
    r"|\bmaking\b.*\blate",
    Topic.WHEN: r"\bwhen|\bdates?\b|\bon (?:time|track|schedule|target|course)|\bdue\b|\beta\b"
    r"|what (?:day|time|week|month)|\bearliest|\bopen(?:s|ing)?\b|deadline"
    r"|\blatest (?:we|i|that|start|finish)|last (?:safe )?day|how (?:long|late|soon|likely)"
    r"|(?:much|any) (?:float|slack)|\bforecast|\bchances?\b|\bodds\b|^will\b|\bstill\b"
    r"|\bmake it\b"
    r"|^(?:is|are|has|have|does|did)\b.*\b(?:late|behind|delayed|done|ready|started|finished|open)",
    Topic.STATUS: r"^how(?:'?s| is| are)\b|\bstatus\b|\bnews\b|\bupdates?\b|\bprogress\b"
    r"|\blatest\b"
    rf"|^where (?:are we|is {STORE}|does)|(?:which|what) (?:stores|programmes|sites)|happening",
}
_A_DATE = re.compile(r"(?<![\w-])\d[\d/]*(?:st|nd|rd|th)?\b")
_OF_MONEY = re.compile(r"\bcost|\bbudget|\bprice|\bmoney")
# The words of asking, which name no task.
_PLAIN = frozenset(
    words_of(
        """why when what whats whens whys where who whos whose which how hows come is are was
        were am do does did has have had will would can could should shall must might s t d ll
        re m isn won i we you u they it its there this that the a an my our us me to of for at
        in on by with from until till up back and or so not be been get going still yet any if
        whether about please pls hi hey hello morning afternoon thanks thank cheers quick
        question tell remind show let know like want need needs idea wondering check confirm
        explain exactly late later behind running slip slipped slipping delay delayed delays
        delaying moved moving holding held causing caused cause reason fault driving blocking
        happened went wrong lose lost days day weeks week date dates time track schedule target
        course due eta deadline latest last safe long soon likely much many far float slack
        forecast chance chances odds start starts started starting begin finish finishes
        finished finishing done ready complete completed order ordered place leave make making
        hit meet ok okay good fine earliest wonder expected expect supposed planned now today
        currently critical path task options recover win claw catch way ways red status news
        update progress doing things stores programmes programme project store site happening
        pull anyone one got look looking ordering blocked give since changed change move showing
        after as marked
        january february march april may june july august september october november december"""
    )
)
_THE_END = frozenset(
    words_of(
        """open opens opening reopen reopens reopening close closes closing hand handback launch
        relaunch end"""
    )
)


def enquiry_in(text: str, stores: Sequence[Store]) -> Enquiry | None:
    """None for anything that may hold news."""
    if len(text) > 400:
        return None
    names = [name for name in Names(text, stores).found if _is_meant(name, text)]
    marked = text
    for name in reversed(names):
        marked = f"{marked[: name.start]}{STORE}{marked[name.end :]}"
    plain = re.sub(r"[*_`\"“”]", "", EMOJI.sub(" ", marked).lower().replace("’", "'"))
    plain = re.sub(rf"{STORE}'s\b", STORE, plain)
    if _supposes(plain):
        return Enquiry(Topic.OTHER, tuple(names), marked.replace(STORE, " "), "")
    if not (questions := _questions_in(plain)):
        return None
    subject = _subject_of(words_of(_A_DATE.sub(" ", plain)))
    return Enquiry(_topic_of(questions[0]), tuple(names), marked.replace(STORE, " "), subject)


def _supposes(text: str) -> bool:
    whole = _OPENING.sub("", text.strip())
    goes_on = _A_REASON.search(whole) or re.search(r"\n|\s-\s|[–—(]|\balready\b", whole)
    return not goes_on and bool(_SUPPOSING.fullmatch(whole))


def _subject_of(words: Sequence[str]) -> str:
    telling = [word for word in words if word not in _PLAIN]
    return "" if _THE_END.issuperset(telling) else " ".join(telling)


def _is_meant(name: Name, text: str) -> bool:
    """A store's first word may be any word, as in "The Oracle"."""
    words = words_of(text[name.start : name.end])
    return name.fit != Fit.PART or not all(word in ORDINARY or word in _PLAIN for word in words)


def _questions_in(text: str) -> list[str]:
    if _is_terse(whole := " ".join(text.split()).rstrip("?. ")):
        return [whole]
    questions = []
    for found in _CLAUSE.finditer(text):
        said = " ".join(found[1].split()).strip("?!.,) ")
        clause = _OPENING.sub("", f"{said} ").strip()
        if "?" not in found[2] and (not clause or is_only_courtesy(said.replace(STORE, ""))):
            continue
        if not clause:
            return []
        if not (_asks(clause, is_marked="?" in found[2]) or _is_terse(clause)):
            return []
        questions.append(clause)
    return questions


def _is_terse(text: str) -> bool:
    """As a command is typed: "why Leeds", or "when York chillers"."""
    verb, _, rest = text.partition(" ")
    if (
        verb not in ("why", "when")
        or _A_VERB.search(rest)
        or re.search(r"[:;!?.]\s|\s[-–—]\s", rest)
    ):
        return False
    words = words_of(rest)
    has_news = not PROGRESS.isdisjoint(words) or re.search(r"\d ?(?:d|days?|w|wks?|weeks?)\b", rest)
    if rest.startswith(STORE):
        return len(words) <= MOST_TERSE and (not has_news or len(words) == 1)
    return len(words) <= MOST_IN_A_FRAGMENT and not has_news and "," not in rest


def _asks(clause: str, *, is_marked: bool) -> bool:
    if len(clause.split()) > MOST_WORDS or _A_REASON.search(clause):
        return False
    if _ASKING.match(clause):
        return not _FIGURE.search(clause)
    if _REQUEST.match(clause) or _A_PROPOSAL.match(clause) or _TAKEN_FOR_GRANTED.search(clause):
        return False
    if _DIRECT.match(clause) or _OF_A_TASK.match(clause):
        return not _A_STATEMENT.search(_PART_OF_THE_QUESTION.sub("", clause))
    if not is_marked or _A_STATEMENT.search(clause):
        return False
    is_turned = re.match(rf"{_WH}\b|(?:{_AUX}) the\b", clause)
    return not _FIGURE.search(clause) and bool(
        is_turned or len(clause.split()) <= MOST_IN_A_FRAGMENT
    )


def _topic_of(question: str) -> Topic:
    if re.match(r"(?:by )?when", question):
        return Topic.WHEN
    found = (topic for topic, pattern in _TOPICS.items() if re.search(pattern, question))
    return Topic.OTHER if _OF_MONEY.search(question) else next(found, Topic.OTHER)
