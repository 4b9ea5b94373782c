from importlib import import_module
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from programmes.terminal import TerminalCommand
from reviews.reader.builtin import WEIGHTS_DIR
from reviews.reader.cases import BadCases
from reviews.reader.pretrained import ModelUnavailable


class Command(TerminalCommand):
    help = "Rebuild the built-in reader's weights from fixtures/notes and fixtures/messages."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--notes", type=Path, default=settings.FIXTURES_DIR / "notes")
        parser.add_argument("--messages", type=Path, default=settings.FIXTURES_DIR / "messages")
        parser.add_argument("--output", type=Path, default=WEIGHTS_DIR)
        parser.add_argument("--passes", type=int, default=3, help="Passes over the notes.")
        parser.add_argument(
            "--hold-out",
            nargs="+",
            default=[],
            metavar="PLAYBOOK",
            help="Leave these playbooks' notes out, and score the new weights on them.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["passes"] < 1:
            raise CommandError("--passes must be at least 1.")
        try:
            recipe = import_module("reviews.reader.training.recipe")
        except ModuleNotFoundError as error:
            raise CommandError(f"Training needs {error.name}: pip install -e '.[train]'") from error
        try:
            recipe.train(
                notes_dir=options["notes"],
                messages_dir=options["messages"],
                model_dir=settings.READER_MODEL_DIR,
                weights_dir=options["output"],
                passes=options["passes"],
                held_out=options["hold_out"],
                report=self.stdout.write,
            )
        except ModelUnavailable as error:
            raise CommandError(f"{error} Run fetch_reader_model first.") from error
        except (BadCases, OSError) as error:
            raise CommandError(str(error)) from error
