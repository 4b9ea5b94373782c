"""Which steps are done, from what is on file."""

from collections.abc import Sequence
from dataclasses import dataclass

from programmes.scheduling.words import counted
from reviews.rules.phrases import listed

MOST_NAMES = 4
ADMINISTRATOR = "An administrator"


@dataclass(frozen=True, slots=True)
class Facts:
    calendars: Sequence[str] = ()
    # How many people have an email or a Slack id. Whoever is setting up does not count alone.
    reachable: int = 0
    # Owners and managers who have neither.
    without_email: Sequence[str] = ()
    playbooks: Sequence[str] = ()
    # Those that have been set live, and those that have not.
    started: int = 0
    drafts: int = 0
    has_channel: bool = False
    # Who had the latest test message or, failing that, escalation.
    delivered_to: str = ""


@dataclass(frozen=True, slots=True)
class Step:
    key: str
    title: str
    who: str
    is_done: bool
    # How it stands, or "" if there is nothing to say.
    state: str

    @property
    def template(self) -> str:
        return f"first_run/steps/{self.key}.html"


@dataclass(frozen=True, slots=True)
class Checklist:
    steps: Sequence[Step]

    @property
    def done_count(self) -> int:
        return sum(step.is_done for step in self.steps)

    @property
    def can_escalate(self) -> bool:
        """A plan that was imported as a programme needs neither a calendar nor a playbook."""
        return all(step.is_done for step in self.steps if step.key not in ("calendar", "playbook"))

    @property
    def next_step(self) -> Step | None:
        return next((step for step in self.steps if not step.is_done), None)


def checklist_of(facts: Facts) -> Checklist:
    editor, manager = "A playbook editor", "A programme manager"
    operator = "Whoever runs the server"
    told = facts.delivered_to and f"A message has gone to {facts.delivered_to}."
    return Checklist(
        [
            _naming("calendar", "Pick a calendar", ADMINISTRATOR, facts.calendars),
            Step("people", "Add your people", ADMINISTRATOR, *_people(facts)),
            _naming("playbook", "Add a playbook", f"{editor} or an administrator", facts.playbooks),
            Step(
                "programme",
                "Start a programme",
                f"{manager} or an administrator",
                *_programmes(facts),
            ),
            Step("channel", "Connect Slack or email", operator, facts.has_channel, ""),
            Step("test", "Send a test message", ADMINISTRATOR, bool(told), told),
        ]
    )


def _naming(key: str, title: str, who: str, names: Sequence[str]) -> Step:
    return Step(key, title, who, bool(names), f"{listed(names, MOST_NAMES)}." if names else "")


def _people(facts: Facts) -> tuple[bool, str]:
    if names := facts.without_email:
        has = "has" if len(names) == 1 else "have"
        return False, f"{listed(names, MOST_NAMES)} {has} no email, so cannot be told of a slip."
    if count := facts.reachable:
        return True, f"{count:,} {'person' if count == 1 else 'people'} can be messaged."
    return False, ""


def _programmes(facts: Facts) -> tuple[bool, str]:
    if facts.started:
        return True, f"{counted(facts.started, 'programme')} started."
    if facts.drafts:
        return False, f"{counted(facts.drafts, 'draft')}. A draft sends nothing until it is live."
    return False, ""
