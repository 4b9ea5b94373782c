"""Export the notes that staff confirmed or corrected, as cases for `read_notes`."""

from argparse import ArgumentParser
from pathlib import Path

from evals.confirmed import export_cases, settled_notes
from evals.subcommands import options as shared
from evals.subcommands.terminal import Terminal
from programmes.refusals import Refused


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="A new or empty folder.")
    parser.add_argument(
        "--include-confidential", action="store_true", help="Export confidential programmes too."
    )


def run(options: shared.Options, terminal: Terminal) -> None:
    shared.refuse_unless_empty(options["folder"])
    every = settled_notes()
    notes = (
        every if options["include_confidential"] else every.filter(programme__confidential=False)
    )
    exported = notes.count()
    left_out = every.count() - exported
    if left_out:
        terminal.tell(f"Left out as confidential: {left_out}. --include-confidential adds them.")
    if not exported:
        raise Refused("There is no confirmed or corrected note to export.")
    export_cases(notes, options["folder"])
    row = {"folder": options["folder"], "notes": exported, "confidential_left_out": left_out}
    terminal.results([row], ["Folder", "Notes"], [(options["folder"], exported)])
