"""How often each step of the reader is right, given that the steps before it were."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from reviews.reader.builtin import BuiltinReader
from reviews.reader.claims import ABOUT_THE_PROGRAMME, Prose
from reviews.reader.labelling import DOUBT
from reviews.reader.measures import Share
from reviews.reader.training.lessons import Lesson
from reviews.rules.kinds import SITE


def measure_parts(reader: BuiltinReader, lessons: Iterable[Lesson]) -> dict[str, Share]:
    marks: dict[str, list[bool]] = defaultdict(list)
    for lesson in lessons:
        for part, is_right in _steps(reader, lesson):
            marks[part].append(is_right)
    return {part: Share(sum(found), len(found)) for part, found in marks.items()}


def _steps(reader: BuiltinReader, lesson: Lesson) -> Iterator[tuple[str, bool]]:
    prose = Prose(lesson.note)
    if not prose.places:
        return
    _, claims, matcher = reader.claims_in(prose)
    claims = [claim for claim in claims if claim.chance >= DOUBT]
    for mark in lesson.marks:
        there = [
            claim
            for claim in claims
            if claim.place.span.overlaps(mark.span)
            and bool(claim.place.quantity) == mark.is_quantity
        ]
        yield "News found", bool(there)
        alike = [claim for claim in there if claim.label is mark.label]
        if there:
            yield "Kind right", bool(alike)
        if not alike or mark.label in ABOUT_THE_PROGRAMME:
            continue
        if mark.reason:
            yield "Reason right", matcher.reason_for(alike[0].place) == mark.reason
        matches = matcher.matches(alike[0].place, mark.label)
        if mark.task == SITE:
            yield "Whole site told", matches[0].key == SITE
        elif mark.subject:
            named = [
                match for match in matches if match.words and match.words.overlaps(mark.subject)
            ]
            yield "Task's words found", bool(named)
            if named and mark.task:
                yield "Task right", named[0].key == mark.task
            elif named:
                yield "Unlisted or unclear work given no task", not named[0].key
