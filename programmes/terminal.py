"""What is printed. A terminal obeys control characters, so those in data are spelt out."""

import re
from collections.abc import Callable
from typing import Any, NoReturn, TextIO, cast

from django.core.management.base import BaseCommand, CommandParser, OutputWrapper

# All but the line feed, with the marks that end a line or turn its text round.
CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    r"""With each control character but the line feed written as Python would, such as `\x1b`."""
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """As `visible`, for a table's cell or a log's entry, where a line feed could forge another."""
    return visible(text).replace("\n", r"\n")


def stream_of(output: OutputWrapper) -> TextIO:
    """For a table or a bar that is drawn with escapes of its own, around `visible` text."""
    return cast(TextIO, output._out)


class Output(OutputWrapper):
    def write(  # type: ignore[override]
        self,
        msg: str = "",
        style_func: Callable[[str], str] | None = None,
        ending: str | None = None,
    ) -> None:
        super().write(visible(msg), style_func, ending)


class TerminalCommand(BaseCommand):
    """The base of every command. Its results, warnings and errors are all made `visible`."""

    def __setattr__(self, name: str, value: Any) -> None:
        # Django wraps the streams when a command is made, and again when it is run.
        if isinstance(value, OutputWrapper):
            style_func, value = value.style_func, Output(stream_of(value))
            value.style_func = style_func
        super().__setattr__(name, value)

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.__class__ = _Parser  # Django offers no way to choose it. Subcommands inherit it.
        return parser


class _Parser(CommandParser):
    def error(self, message: str) -> NoReturn:  # type: ignore[misc]
        """It repeats the arguments, which may be the names of files that someone else sent."""
        super().error(one_line(message))
