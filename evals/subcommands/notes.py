"""Grade a reader on labelled notes alone, such as those from `evals export`."""

from argparse import ArgumentParser
from pathlib import Path

from django.conf import settings

from evals.arms.arm import Interrupted
from evals.arms.lineup import BUILTIN, MODEL, Contender, Lineup
from evals.confirmed import PLAYBOOKS_FILE
from evals.corpus.corpus import Corpus
from evals.grading import TITLES, figures, note_rates
from evals.subcommands import options as shared
from evals.subcommands.terminal import Terminal
from programmes.refusals import Refused
from reviews.reader.cases import Case, load_cases, load_playbooks
from reviews.reader.scoring import Grade, grade


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help=f"With {PLAYBOOKS_FILE} and .jsonl files.")
    shared.add_arm_arguments(parser, (BUILTIN, MODEL), BUILTIN)


def run(options: shared.Options, terminal: Terminal) -> None:
    arms, folder = shared.arms_of(options, [BUILTIN]), options["folder"]
    cases = _labelled_cases(folder)
    lineup = Lineup(Corpus(str(folder), ()), settings.READER_MODEL_DIR)
    contenders = [lineup.contender(arm, f"notes {folder.resolve()}") for arm in arms]
    for contender in contenders:
        shared.state_calls(terminal, contender, len(cases))
    if options["dry_run"]:
        return

    graded = {each.name: _grades(each, cases, terminal) for each in contenders}
    rates = {arm: note_rates(grades) for arm, grades in graded.items()}
    inexact = {
        arm: [case.id for case, got in zip(cases, grades, strict=True) if got != Grade.EXACT]
        for arm, grades in graded.items()
    }
    terminal.results(
        ({"arm": arm, **figures(rates[arm]), "inexact": inexact[arm]} for arm in arms),
        ["", *arms],
        ([TITLES[name], *(rates[arm][name] for arm in arms)] for name in rates[arms[0]]),
    )
    for arm in () if terminal.as_json else arms:
        terminal.say(f"Not exact for {arm}: {', '.join(inexact[arm]) or 'none'}.")


def _labelled_cases(folder: Path) -> list[Case]:
    playbooks = load_playbooks(folder / PLAYBOOKS_FILE)
    cases = [
        case for path in sorted(folder.glob("*.jsonl")) for case in load_cases(path, playbooks)
    ]
    if not cases:
        raise Refused(f"{folder} holds no .jsonl file of cases.")
    if unlabelled := [case.id for case in cases if case.changes is None]:
        raise Refused(f"Case {unlabelled[0]} has no `changes`, so it cannot be graded.")
    return cases


def _grades(contender: Contender, cases: list[Case], terminal: Terminal) -> list[Grade]:
    assert contender.reader
    grades = []
    try:
        with terminal.progress("Notes", len(cases)) as tick:
            for case in cases:
                grades.append(grade(case, contender.reader.read(case.note)))
                tick()
    except Interrupted as cause:
        raise Refused(f"Not finished. {cause} The same command resumes the run.") from None
    if contender.client:
        contender.client.finish()
    return grades
