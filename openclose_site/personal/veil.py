"""Taking other people's tasks out of sentences that were written for those who see the plan."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from programmes.models import Person
from reviews.queries.snapshots import Snapshot

ANOTHER_TASK, SOMEONE_ELSE = "another task", "someone else"
SENTENCE_END = re.compile(r"(?<=[.?]) ")


@dataclass(frozen=True)
class Veil:
    snapshot: Snapshot
    person: Person
    # The keys of the tasks that they own or were asked about.
    tasks: frozenset[str]
    # What they wrote, or were sent. A name in it is no news to them.
    words: str = ""

    def knowing(self, words: str) -> "Veil":
        return replace(self, words=words)

    def over(self, text: str) -> str:
        """With a stand-in for each task and owner that is not theirs to see."""
        return self._names.sub(self._stand_in, text) if text else ""

    def sentences(self, text: str) -> str:
        """Without the sentences that tell of another task."""
        said = SENTENCE_END.split(self.over(text))
        return " ".join(each for each in said if ANOTHER_TASK not in each.lower())

    @cached_property
    def _stand_ins(self) -> dict[str, str]:
        # A stored question may use the name that a task had before it was renamed.
        tasks = (*self.snapshot.baseline_plan.tasks, *self.snapshot.current_plan.tasks)
        hidden = {task.owner: SOMEONE_ELSE for task in tasks}
        hidden |= {task.name or task.key: ANOTHER_TASK for task in tasks}
        shown = [self.person.name, self.snapshot.programme.manager.name, self.words]
        shown += [task.name or task.key for task in tasks if task.key in self.tasks]
        shown += [task.owner for task in self.snapshot.current_plan.tasks if task.key in self.tasks]
        shown += [name for name in hidden if name.casefold() in self.words.casefold()]
        return {name: to for name, to in (hidden | {each: each for each in shown}).items() if name}

    @cached_property
    def _names(self) -> re.Pattern[str]:
        """Longest first, since one task's name may be part of another's."""
        names = sorted(self._stand_ins, key=len, reverse=True)
        return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")

    def _stand_in(self, match: re.Match[str]) -> str:
        said, before = self._stand_ins[match[0]], match.string[: match.start()]
        opens_sentence = not before or before.endswith((". ", "? ", ".” "))
        return said.capitalize() if said != match[0] and opens_sentence else said
