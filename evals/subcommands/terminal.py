"""Standard output holds results, as tables or as JSON lines. The rest goes to standard error."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from django.core.management.base import OutputWrapper
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from evals.rates import shown
from programmes.terminal import one_line, stream_of, visible
from reviews.report import PIPED_WIDTH

_ROOMY_WIDTH = 150


@dataclass(frozen=True)
class Terminal:
    out: OutputWrapper
    err: OutputWrapper
    as_json: bool

    def tell(self, text: str) -> None:
        self.err.write(text, style_func=str)

    def say(self, text: str) -> None:
        """Words that go with a table."""
        if self.as_json:
            self.tell(text)
        else:
            self.out.write(text)

    def results(
        self,
        objects: Iterable[Mapping[str, object]],
        headings: Sequence[str],
        rows: Iterable[Sequence[object]],
    ) -> None:
        """The same results in both forms, of which one is printed."""
        if self.as_json:
            for each in objects:
                self.out.write(json.dumps(each, default=str))
            return
        width = None if self.out.isatty() else PIPED_WIDTH
        console = Console(file=stream_of(self.out), width=width, highlight=False)
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for heading in headings:
            # Rich breaks lines only at spaces, and would cut an arm's name in mid-word.
            broken = heading.replace("-", "-\n") if console.width < _ROOMY_WIDTH else heading
            table.add_column(Text(visible(broken)), overflow="fold")
        for row in rows:
            # Text, so that brackets are not taken for markup.
            table.add_row(*(Text(visible(shown(cell))) for cell in row))
        console.print(table)

    @contextmanager
    def progress(self, title: str, total: int) -> Iterator[Callable[[], None]]:
        """Gives the function that moves the bar on by one. A log gets only the finished bar."""
        console = Console(file=stream_of(self.err))
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, redirect_stdout=False) as bar:
            task = bar.add_task(one_line(title), total=total)
            yield lambda: bar.advance(task)
