from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from huggingface_hub import hf_hub_download

from programmes.terminal import TerminalCommand
from reviews.reader import pretrained
from reviews.readers import sentence_model_fault


class Command(TerminalCommand):
    help = f"Install the built-in reader's sentence model, {pretrained.REPOSITORY} (438 MB)."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--from",
            dest="folder",
            type=Path,
            help="A folder that holds the model's files, in place of the Hugging Face hub.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        model_dir = settings.READER_MODEL_DIR
        if options["folder"]:
            self._copy(options["folder"], model_dir)
        elif sentence_model_fault() and not self._download(model_dir):
            return
        self.stdout.write(f"The sentence model is in {model_dir}.")

    def _copy(self, folder: Path, model_dir: Path) -> None:
        try:
            pretrained.install(model_dir, partial(pretrained.locate_in, folder))
        except (pretrained.ModelUnavailable, OSError) as error:
            raise CommandError(str(error)) from error

    def _download(self, model_dir: Path) -> bool:
        try:
            with TemporaryDirectory() as scratch:
                fetch = partial(hf_hub_download, pretrained.REPOSITORY, cache_dir=scratch)
                pretrained.install(model_dir, lambda name: Path(fetch(name)))
        # The hub's client has no one kind of error, and no failure here may stop an installation.
        except Exception as error:
            self.stderr.write(
                f"The sentence model was not fetched: {error}\n"
                "The reader works without it, but is weaker. Run fetch_reader_model again later, "
                "or with --from FOLDER.",
                style_func=self.style.WARNING,
            )
            return False
        return True
