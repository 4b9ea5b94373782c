"""Putting a corpus to an arm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evals.arms.arm import Interrupted, Reply
from evals.arms.lineup import Contender
from evals.corpus.corpus import Corpus, KeyedExtract


@dataclass(frozen=True, slots=True)
class Attempt:
    """One reading, with the arm's reply and what the reply cost."""

    reading: KeyedExtract
    reply: Reply
    # None where the arm was interrupted before it could reply.
    seconds: float | None = None
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


def attempts(contender: Contender, corpus: Corpus) -> Iterator[Attempt]:
    """One for every reading, whatever becomes of the model."""
    for weeks in corpus.programmes():
        yield from _attempts(contender, weeks)


def _attempts(contender: Contender, weeks: Sequence[KeyedExtract]) -> Iterator[Attempt]:
    meter = contender.meter
    replies = contender.arm([week.extract for week in weeks])
    for at, week in enumerate(weeks):
        before, started = replace(meter), meter.clock()
        try:
            reply = next(replies)
        except Interrupted as cause:
            yield from (Attempt(left, Reply(None, remark=str(cause))) for left in weeks[at:])
            return
        yield Attempt(
            week,
            reply,
            seconds=meter.clock() - started,
            calls=meter.calls - before.calls,
            input_tokens=meter.input_tokens - before.input_tokens,
            output_tokens=meter.output_tokens - before.output_tokens,
        )
