"""Put a corpus to each arm, and print the arms side by side."""

from argparse import ArgumentParser
from collections.abc import Sequence

from django.conf import settings

from evals import guards, history
from evals.arms.lineup import BLIND_TO_TYPED, FREE, PAID, Contender, Lineup
from evals.corpus.corpus import Corpus
from evals.grading import Result, figures, grade_attempts
from evals.running import attempts
from evals.scorecard import LEGEND, scorecard
from evals.subcommands import options as shared
from evals.subcommands.terminal import Terminal
from programmes.refusals import Refused


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_arm_arguments(parser, (*FREE, *PAID), "the five free arms")
    shared.add_corpus_arguments(parser)
    shared.add_typed_argument(parser)


def run(options: shared.Options, terminal: Terminal) -> None:
    arms = shared.arms_of(options, FREE)
    corpus = shared.corpus_of(options)
    if corpus.typed and (blind := [arm for arm in arms if arm in BLIND_TO_TYPED]):
        cause = f"This corpus has typed changes, which {' and '.join(blind)} cannot see"
        if options["arm"]:
            raise Refused(f"{cause}.")
        terminal.tell(f"{cause}, so they are left out.")
        arms = [arm for arm in arms if arm not in blind]
    contenders = list(map(Lineup(corpus, settings.READER_MODEL_DIR).contender, arms))
    notes = sum(len(each.prose) for each in corpus.readings)
    for contender in contenders:
        shared.state_calls(terminal, contender, notes if contender.reader else len(corpus.readings))
    if options["dry_run"]:
        return

    results = _results(contenders, corpus, terminal)
    run_ids: Sequence[int | None] = [None] * len(results)
    if history.is_kept():
        run_ids = [each.pk for each in history.record_runs(corpus=corpus, results=results)]
    else:
        terminal.tell(f"This run is not kept. {shared.NEEDS_TABLES} to keep a history.")
    _report(corpus, results, run_ids, terminal)

    if causes := dict.fromkeys(result.interruption for result in results if result.interruption):
        raise Refused(f"Not finished. {' '.join(causes)} The same command resumes the run.")
    # Only now, or resuming one arm would pay for the other again.
    for contender in contenders:
        if contender.client:
            contender.client.finish()


def _results(contenders: Sequence[Contender], corpus: Corpus, terminal: Terminal) -> list[Result]:
    results = []
    with terminal.progress("Readings", len(contenders) * len(corpus.readings)) as tick:
        for contender in contenders:
            made = []
            for attempt in attempts(contender, corpus):
                made.append(attempt)
                tick()
            results.append(grade_attempts(contender, made))
    return results


def _report(
    corpus: Corpus, results: Sequence[Result], run_ids: Sequence[int | None], terminal: Terminal
) -> None:
    objects = [
        {"arm": result.arm, **figures(result.rates), **result.spend}
        | {"readings": len(result.attempts), "finished": not result.interruption}
        | {"run": run_id, "guards": result.guards}
        for result, run_id in zip(results, run_ids, strict=True)
    ]
    cards = [scorecard(result.rates, result.spend) for result in results]
    rows: list[list[object]] = [[title, *(card[title] for card in cards)] for title in cards[0]]
    terminal.results(objects, ["", *(result.arm for result in results)], [*rows, ["Run", *run_ids]])
    known = {name: value for result in results for name, value in result.guards.items()}
    terminal.say(f"Corpus {corpus.digest} ({corpus.name}), readings: {len(corpus.readings)}.")
    if "reader" in known:
        terminal.say(f"Reader {known['reader']}; its pretrained model: {known['pretrained']}.")
    if known.get("pretrained") == guards.ABSENT:
        terminal.tell(
            "The reader is weaker without it. `manage.py fetch_reader_model` installs it."
        )
    if not terminal.as_json:
        terminal.say(f"{LEGEND}\n`evals show RUN` lists a run's failures.")
