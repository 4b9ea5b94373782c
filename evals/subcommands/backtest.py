"""Show how the odds in this estate's past readings came out."""

from argparse import ArgumentParser
from dataclasses import asdict

from evals.subcommands.options import Options
from evals.subcommands.terminal import Terminal
from programmes.models import Playbook, Programme
from programmes.refusals import Refused
from reviews.odds_words import findings, too_little_history
from reviews.queries.track_record import calls_of
from reviews.rules.odds.scoring import score


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--playbook", help="Only the programmes of the playbook with this name.")


def run(options: Options, terminal: Terminal) -> None:
    programmes = Programme.objects.all()
    if name := options["playbook"]:
        if not (playbook := Playbook.objects.filter(name__iexact=name).first()):
            raise Refused(f"There is no playbook called “{name}”.")
        programmes = playbook.programmes.all()
    found = score(calls_of(programmes))
    if found.is_enough or terminal.as_json:
        terminal.results(
            [{"enough_history": found.is_enough, **asdict(found)}],
            ["Chance given", "Odds", "Programmes", "Mean chance", "On time"],
            (
                (
                    f"{b.low} to {b.high}%",
                    b.calls,
                    b.programmes,
                    f"{b.said:.0%}",
                    f"{b.came_true:.0%}",
                )
                for b in found.bands
            ),
        )
    if not found.is_enough:
        terminal.say(too_little_history(found))
        return
    terminal.say(
        f"{found.calls} odds on {found.programmes} programmes, {found.still_open} of them not "
        f"finished. {' '.join(findings(found))}"
    )
