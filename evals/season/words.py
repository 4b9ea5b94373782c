"""A brief as plain text, for a transcript. A manager's digest has only its groups and doubts."""

from collections.abc import Iterator, Sequence

from reviews.messaging import digests
from reviews.messaging.briefs import Brief, CheckIn, Digest, Letter, Part


def words_of(brief: Brief) -> str:
    return "\n".join(filter(None, _lines(brief)))


def _lines(brief: Brief) -> Iterator[str]:
    match brief:
        case Letter():
            yield f"{brief.programme}: {brief.headline}" if brief.programme else brief.headline
            yield from (brief.passed_because, brief.text)
            yield "; ".join(f"{label}: {value}" for label, value in brief.facts)
            yield from _parts(brief.parts)
            yield brief.footnote
        case CheckIn():
            yield brief.headline
            for row in brief.rows:
                yield f"- {row.task.snapshot.programme}: {row.task.name} {row.planned}"
            yield from _parts(brief.moved)
        case Digest():
            groups = digests.grouped(brief.summaries)
            yield digests.tally(groups)
            for group, summaries in groups.items():
                for each in summaries if group != digests.QUIET else ():
                    doubts = ", ".join(each.doubts)
                    yield f"- {group}: {each.programme}. {each.explanation} {doubts}"
        case _:
            yield type(brief).__name__


def _parts(parts: Sequence[Part]) -> Iterator[str]:
    for part in parts:
        yield f"{part.heading}:"
        for line in part.lines:
            yield f"- {line.programme}: {line.text}" if line.programme else f"- {line.text}"
