"""A finish that the next words take back, as in "Signs are up. Wrong colour, though."

The models label a clause much by itself, and a wrong finish silences the watch on its task.
"""

from collections.abc import Iterable

from reviews.reader.claims import Prose
from reviews.reader.lexicon import phrases
from reviews.reader.text import Clause, Span

_MOST_SENTENCES, _SHORT_NOTE_WORDS = 3, 40


def is_taken_back(finish: Clause, prose: Prose, *, other_news: Iterable[Clause]) -> bool:
    """`other_news` are the note's clauses about other tasks, whose troubles are their own."""
    others = set(other_news) - {finish}
    said = phrases("setbacks.txt")
    words = said["harmless"].sub("", _aftermath(finish, prose, others).of(prose.text))
    words = said["settled"].split(words)[-1]
    if said["fault"].search(words):
        return True
    is_about_one_thing = not others and len(prose.text.split()) <= _SHORT_NOTE_WORDS
    return is_about_one_thing and bool(said["reserve"].search(words))


def _aftermath(finish: Clause, prose: Prose, others: set[Clause]) -> Span:
    """Its own clause and those that follow, up to the end of the line or the next subject."""
    span, sentences = finish.span, {finish.sentence}
    for clause in prose.clauses[prose.clauses.index(finish) + 1 :]:
        sentences.add(clause.sentence)
        longer = span.joined(clause.span)
        if clause in others or len(sentences) > _MOST_SENTENCES or "\n" in longer.of(prose.text):
            break
        span = longer
    return span
