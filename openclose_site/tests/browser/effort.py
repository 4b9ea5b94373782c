"""What a walk took. It is printed, and never asserted."""

import time
from contextlib import contextmanager
from dataclasses import dataclass

# A choice from a list is two clicks, and a chosen file two more than the one that asks for it.
LISTEN = """
addEventListener("click", () => spent(1, 0), true);
addEventListener("input", ({ target }) => {
  if (target.matches("select, [type=file]")) spent(2, 0);
  else if (!target.matches("[type=checkbox]")) spent(1, target.value.length);
}, true);
"""


@dataclass
class Effort:
    pages: int = 0
    clicks: int = 0
    characters: int = 0

    def spend(self, clicks, characters):
        self.clicks += clicks
        self.characters += characters

    def load(self, page):
        self.pages += 1


@contextmanager
def measured(visitor):
    """The time leaves out the checks of each page, which no user makes."""
    effort, page = Effort(), visitor.page
    page.expose_function("spent", effort.spend)
    page.add_init_script(LISTEN)
    page.on("load", effort.load)
    started = time.monotonic() - visitor.seconds_inspecting
    yield
    print(f"\n{effort} in {time.monotonic() - visitor.seconds_inspecting - started:.0f} s")
