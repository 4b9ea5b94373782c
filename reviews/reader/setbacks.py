"""A finish that the next words take back, as in "Signs are up. Wrong colour, though."

The models label a clause much by itself, and a wrong finish silences the watch on its task.
"""

from collections.abc import Iterable

from reviews.reader.claims import Prose
from reviews.reader.lexicon import phrases
from reviews.reader.text import Clause, Span

_MOST_SENTENCES, _SHORT_NOTE_WORDS = 3, 40


def setback_to(finish: Clause, prose: Prose, *, other_news: Iterable[Clause]) -> Span | None:
    """The words that may undo it. The troubles in `other_news` are those of other tasks."""
    others = set(other_news) - {finish}
    said, aftermath = phrases("setbacks.txt"), _aftermath(finish, prose, others)
    words = said["settled"].split(said["harmless"].sub("", aftermath.of(prose.text)))[-1]
    is_about_one_thing = not others and len(prose.text.split()) <= _SHORT_NOTE_WORDS
    is_undone = said["fault"].search(words) or (
        is_about_one_thing and said["reserve"].search(words)
    )
    return aftermath if is_undone else None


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
