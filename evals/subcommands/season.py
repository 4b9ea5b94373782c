"""Play a season with hidden true progress: how soon are slips known, and at what cost to people?"""

from argparse import ArgumentParser
from collections.abc import Sequence
from textwrap import indent

from evals.rates import Rate
from evals.scratch import scratch_database
from evals.season.figures import TABLES, Row
from evals.season.log import Message
from evals.season.play import ARMS, Season, play
from evals.season.world import Player, Size
from evals.subcommands.options import Options, whole_number
from evals.subcommands.terminal import Terminal
from programmes.refusals import Refused


def add_arguments(parser: ArgumentParser) -> None:
    ranges = {"seed": (0, 2**32), "programmes": (1, 200), "weeks": (3, 26)}
    for name, (least, most) in ranges.items():
        parser.add_argument(
            f"--{name}",
            type=whole_number(least, most),
            default=getattr(Size(), name),
            help="Default %(default)s.",
        )
    parser.add_argument(
        "--arm", action="append", choices=ARMS, help="May be repeated. Default: product."
    )
    parser.add_argument(
        "--transcript",
        action="append",
        metavar="NAME",
        help='Also print all that one person read and did, such as "Construction 1", "Manager 1" '
        'or "Head". May be repeated.',
    )


def run(options: Options, terminal: Terminal) -> None:
    size = Size(options["seed"], options["programmes"], options["weeks"])
    seasons = []
    with scratch_database():
        for name in dict.fromkeys(options["arm"] or ["product"]):
            with terminal.progress(name, len(size.days)) as advance:
                seasons.append(play(size, ARMS[name], advance))
    for table, title in TABLES.items():
        terminal.say(title)
        rows = [{"arm": each.arm.name, **row} for each in seasons for row in table(each)]
        _show(terminal, table.__name__, rows)
    for season in seasons:
        for name in options["transcript"] or ():
            _show_transcript(terminal, season, _player_named(name, season))


def _show(terminal: Terminal, table: str, rows: Sequence[Row]) -> None:
    headings = [name.replace("_", " ").capitalize() for name in (rows[0] if rows else ())]
    objects = ({"table": table, **_flattened(row)} for row in rows)
    terminal.results(objects, headings, (list(row.values()) for row in rows))


def _flattened(row: Row) -> Row:
    flat: Row = {}
    for name, value in row.items():
        flat |= value.figures(name) if isinstance(value, Rate) else {name: value}
    return flat


def _player_named(name: str, season: Season) -> Player:
    players = {each.person.name: each for each in season.world.players.values()}
    if name not in players:
        raise Refused(f"Nobody is called {name}. Choose from {', '.join(players)}.")
    return players[name]


def _show_transcript(terminal: Terminal, season: Season, player: Player) -> None:
    habit = f"{player.habit}{', promises' if player.promises else ''}"
    terminal.say(f"\n{player.person} ({habit}), in the {season.arm.name} arm")
    for entry in season.log.transcript(player.person.pk):
        what = entry.kind if isinstance(entry, Message) else f"they act, taps: {entry.taps}"
        terminal.say(f"{entry.at:%a %d %b %H:%M}  [{what}]\n{indent(entry.text, '    ')}")
