"""The tasks that a file says are stopped or at risk, as blocks and risks."""

from programmes.formats.imported import ImportedPlan, Notes
from reviews.rules import Fact, Kind, Trial


def troubles(imported: ImportedPlan, trial: Trial, notes: Notes) -> list[Fact]:
    """Those that are not on record yet. They come after the file's other news, which clears both.

    A status does not say since when, so a block counts from the day of the import.
    """
    state, facts = trial.state, []
    has_statuses = any(each.field in ("status", "blocked") for each in imported.columns)
    for key in (task.key for task in imported.plan.tasks if task.key not in state.done):
        if state.open_block(key):
            if has_statuses and key not in imported.stopped:
                notes.assumed("Tasks reported blocked stay so until someone clears the block", key)
        elif key in imported.stopped:
            notes.assumed("These are stopped in the file, so they are blocked from today", key)
            facts.append(Fact(Kind.BLOCKED, trial.on, key))
        elif key in imported.at_risk and key not in state.risks:
            notes.assumed("These are late or at risk in the file, so each has a risk", key)
            facts.append(Fact(Kind.RISK, trial.on, key))
    return facts
