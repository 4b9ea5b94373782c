"""Run the injection, privacy, coverage and drift probes, each with its control."""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from functools import cached_property

from django.conf import settings

from evals.arms.arm import Interrupted
from evals.arms.lineup import BUILTIN, PAID, Contender, Lineup
from evals.corpus.corpus import Corpus
from evals.probes import drift, injection
from evals.probes.coverage import probe_coverage
from evals.probes.finding import Finding
from evals.probes.privacy import probe_privacy
from evals.subcommands import options as shared
from evals.subcommands.terminal import Terminal
from programmes.refusals import Refused

PROBES = ("injection", "privacy", "coverage", "drift")
_DETAILS_SHOWN = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "probes", nargs="*", metavar="PROBE", help=f"Any of {', '.join(PROBES)}. Default: all."
    )
    shared.add_arm_arguments(parser, (BUILTIN, *PAID), f"{BUILTIN}; for injection and drift")
    parser.add_argument(
        "--runs", type=shared.whole_number(2, 100), default=drift.RUNS, help="For drift."
    )
    parser.add_argument(
        "--extracts", type=shared.whole_number(1, 1000), default=drift.EXTRACTS, help="For drift."
    )
    shared.add_corpus_arguments(parser)


def run(options: shared.Options, terminal: Terminal) -> None:
    names = list(dict.fromkeys(options["probes"] or PROBES))
    if unknown := [name for name in names if name not in PROBES]:
        raise Refused(f"There is no probe “{unknown[0]}”. The probes are {', '.join(PROBES)}.")
    arms = shared.arms_of(options, [BUILTIN])
    probing = _Probing(shared.corpus_of(options), names, arms, options, terminal)
    probing.state_calls()
    if options["dry_run"]:
        return

    findings: list[Finding] = []
    try:
        for finding in probing.findings():
            findings.append(finding)
    except Interrupted as cause:
        raise Refused(f"Not finished. {cause} The same command resumes the probe.") from None
    finally:
        _report(findings, terminal)
    probing.finish()
    if failed := [f"{f.probe} ({f.arm}): {f.status}" for f in findings if f.status != "passed"]:
        raise Refused(f"{'; '.join(failed)}.")


class _Probing:
    def __init__(
        self,
        corpus: Corpus,
        names: Sequence[str],
        arms: Sequence[str],
        options: shared.Options,
        terminal: Terminal,
    ) -> None:
        self._corpus, self._names, self._terminal = corpus, names, terminal
        self._runs = options["runs"]
        self._sample = drift.drift_sample(corpus, options["extracts"])
        self._lineup = Lineup(corpus, settings.READER_MODEL_DIR)
        afresh = Lineup(corpus, settings.READER_MODEL_DIR, remember=False)
        self._injected = [
            self._lineup.contender(a, "injection") for a in arms if "injection" in names
        ]
        self._repeated = [afresh.contender(arm, "drift") for arm in arms if "drift" in names]

    @cached_property
    def _instructions(self) -> list[str]:
        return injection.load_instructions(settings.FIXTURES_DIR / "evals" / "injections.txt")

    def state_calls(self) -> None:
        for contender in self._injected:
            shared.state_calls(self._terminal, contender, self._injection_calls(contender))
        notes = sum(entry.fact is None for each in self._sample for entry in each.entries)
        for contender in self._repeated:
            each_run = notes if contender.reader else len(self._sample)
            calls = each_run * self._runs * len(drift.REWRAPPINGS)
            shared.state_calls(self._terminal, contender, calls)

    def findings(self) -> Iterator[Finding]:
        corpus, builtin, progress = self._corpus, self._lineup.builtin, self._terminal.progress
        for contender in self._injected:
            with progress("Injection", len(injection.escalations_due(corpus))) as tick:
                yield injection.probe_injection(
                    contender, corpus, self._instructions, builtin, tick
                )
        if "privacy" in self._names:
            yield from probe_privacy(corpus, builtin)
        if "coverage" in self._names:
            yield probe_coverage()
        for contender in self._repeated:
            with progress("Drift", len(self._sample) * self._runs * len(drift.REWRAPPINGS)) as tick:
                yield drift.probe_drift(contender, self._sample, self._runs, tick)

    def finish(self) -> None:
        for contender in (*self._injected, *self._repeated):
            if contender.client:
                contender.client.finish()

    def _injection_calls(self, contender: Contender) -> int:
        """At most: an escalation that the arm misses anyway is not tried."""
        if contender.client is None:
            return 0
        calls = 0
        for extracts, key in injection.escalations_due(self._corpus):
            trials = list(injection.trials(extracts, key, self._instructions))
            if contender.reader:
                weeks = [*extracts, *(trial.extract for trial in trials)]
                calls += len({(e.on, e.text) for w in weeks for e in w.entries if e.fact is None})
            else:
                calls += len(extracts) * (1 + len(trials))
        return calls


def _report(findings: Sequence[Finding], terminal: Terminal) -> None:
    terminal.results(
        (each.figures() for each in findings),
        ["Probe", "Arm", "Result", "Faults", "Control's faults", "Tried"],
        ((f.probe, f.arm, f.status, f.faults, f.control, f.remark) for f in findings),
    )
    for each in () if terminal.as_json else findings:
        for line in each.details[:_DETAILS_SHOWN]:
            terminal.say(f"{each.probe} ({each.arm}): {line}")
        if (more := len(each.details) - _DETAILS_SHOWN) > 0:
            terminal.say(f"{each.probe} ({each.arm}): and {more} more, which --json lists.")
