"""List the latest runs, or one run's failures, or open one failure."""

import json
from argparse import ArgumentParser

from evals import history
from evals.models import Failure, Run
from evals.subcommands import options as shared
from evals.subcommands.terminal import Terminal
from programmes.refusals import Refused

ROW_ID = shared.whole_number(1, 2**62)
_RUNS_LISTED = 50


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", type=ROW_ID, metavar="RUN")
    parser.add_argument("failure", nargs="?", type=ROW_ID, metavar="FAILURE")


def run(options: shared.Options, terminal: Terminal) -> None:
    if options["run"] is None:
        return _list_runs(terminal)
    failures = stored_run(options["run"]).failures.select_related("extract")
    if options["failure"] is None:
        return terminal.results(
            map(_as_json, failures),
            ["Failure", "Reading", "Wrong"],
            ((str(each.pk), each.extract, each.fault) for each in failures),
        )
    if failure := failures.filter(pk=options["failure"]).first():
        return _open(failure, terminal)
    raise Refused(f"Run {options['run']} has no failure {options['failure']}.")


def stored_run(pk: int) -> Run:
    if found := history.is_kept() and Run.objects.filter(pk=pk).first():
        return found
    raise Refused(f"There is no run {pk}. `evals show` lists those that are kept.")


def _list_runs(terminal: Terminal) -> None:
    if not history.is_kept():
        raise Refused(f"No history is kept. {shared.NEEDS_TABLES}.")
    objects = [
        {
            "run": each.pk,
            "ran_at": each.created_at.isoformat(timespec="minutes"),
            "arm": each.arm,
            "verdict_pct": each.rates["verdict"].pct,
            "finished": not each.interruption,
            "guards": each.guards,
            "verdict": str(each.rates["verdict"]) + (" unfinished" if each.interruption else ""),
        }
        for each in Run.objects.all()[:_RUNS_LISTED]
    ]
    terminal.results(
        objects,
        ["Run", "Ran at", "Arm", "Verdict", "Guards"],
        (
            (str(o["run"]), o["ran_at"], o["arm"], o["verdict"], json.dumps(o["guards"]))
            for o in objects
        ),
    )


def _open(failure: Failure, terminal: Terminal) -> None:
    texts = [each.text for each in (*failure.extract.earlier(), failure.extract)]
    if not terminal.as_json:
        terminal.say("\n".join(texts))
    terminal.results(
        [_as_json(failure) | {"extracts": texts}], ["", "Key", "Answer"], failure.side_by_side()
    )
    if failure.remark:
        terminal.say(failure.remark)


def _as_json(failure: Failure) -> dict[str, object]:
    return {
        "failure": failure.pk,
        "programme": failure.extract.programme,
        "review_date": failure.extract.review_date,
        "fault": failure.fault,
        "key": failure.key,
        "answer": failure.answer,
        "remark": failure.remark,
    }
