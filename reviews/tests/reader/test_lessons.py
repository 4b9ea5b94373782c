from random import Random

from django.conf import settings

from reviews.reader.cases import Case, Change, Part, load_playbooks
from reviews.reader.claims import Label, Prose
from reviews.reader.text import Span
from reviews.reader.training.lessons import lesson_of
from reviews.reader.training.patterns import Patterns
from reviews.tests.reader.notes import note

TEXT = "tills slip 4 days, not 2 days, and signs too"
CASE = Case(
    id="1",
    playbook="opening",
    note=note(TEXT),
    changes=frozenset(Change(kind="slip", task=task, days=4) for task in ("POS", "SIGN")),
    parts=(
        Part(text="tills slip 4 days, not 2 days", label="slip", task="POS", words="tills"),
        Part(text="and signs too", label="slip", task="SIGN", words="signs"),
    ),
)


def taught(lesson):
    text = lesson.note.text
    return [(m.label, m.span.of(text), m.subject.of(text)) for m in lesson.marks]


def test_a_label_lands_on_the_amount_that_the_change_has():
    assert taught(lesson_of(CASE)) == [
        (Label.SLIP, "4 days", "tills"),
        (Label.LIKEWISE, "and signs too", "signs"),
    ]


def test_marks_follow_their_words_when_a_lesson_is_rewritten():
    assert taught(lesson_of(CASE).rewritten(Span(0, 5), "the registers")) == [
        (Label.SLIP, "4 days", "the registers"),
        (Label.LIKEWISE, "and signs too", "signs"),
    ]


def test_composed_notes_teach_every_label_where_the_grammar_will_look():
    folder = settings.FIXTURES_DIR / "notes"
    patterns = Patterns(
        folder / "patterns", load_playbooks(folder / "playbooks.json"), [], Random(0)
    )

    lessons = patterns.compose(600)

    marks = [mark for lesson in lessons for mark in lesson.marks]
    placed = [m for x in lessons for found in x.answers(Prose(x.note)) for m in found]
    assert {mark.label for mark in marks} == set(Label) - {Label.NONE}
    assert len(set(marks) - set(placed)) <= len(marks) / 100
    assert not any(set("{}[]|") & set(lesson.note.text) for lesson in lessons)
