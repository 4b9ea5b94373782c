"""How a plan stands against its file's own dates, once the file's progress has been counted."""

from collections.abc import Iterable
from datetime import date

from programmes.formats.fitting import FOLLOWING, STATUS_DATE
from programmes.formats.imported import FileDates, ImportedPlan, Notes, Progress
from reviews import rules
from reviews.importing.report import refuse
from reviews.rules import Fact, Kind, TaskPosition, Trial, Verdict, phrases


def note_other_dates(
    imported: ImportedPlan,
    positions: Iterable[TaskPosition],
    notes: Notes,
    *,
    newer_copy: bool = False,
) -> None:
    """Name each task that is on other dates than its file shows, with the cause."""
    progress = {each.key: each for each in imported.progress}
    links = {task.key: task.links for task in imported.plan.tasks}
    differing = {
        now.key: (now, imported.file_dates[now.key])
        for now in positions
        if now.key in imported.file_dates and _difference(now, imported.file_dates[now.key])
    }
    for key, (now, shown) in differing.items():
        before = {link.predecessor for link in links[key]}
        cause = (
            _own_progress(imported, now, shown, progress.get(key, Progress(key)))
            or shown.cause
            or (FOLLOWING if any(each in differing for each in before) else "")
            or ("of what is already recorded on the programme" if newer_copy else "")
            or (
                FOLLOWING
                if any(each in progress for each in before)
                else "the rest of the plan holds them"
            )
        )
        end, dates = _difference(now, shown) or ("", "")
        text = f"Durations and links give other {end} dates than the file, because {cause}"
        notes.approximated(text, f"{key} ({dates})")


def completion(trial: Trial, notes: Notes) -> list[Fact]:
    """A plan that finished late is complete. It has nothing left to slip, and nobody to chase."""
    positions = rules.positions(trial.baseline_plan, trial.state)
    if not (positions and all(each.done for each in positions)):
        return []
    if trial.outcome().verdict in (Verdict.ON_TRACK, Verdict.COMPLETE):
        return []
    notes.assumed("Every task is finished, so the programme is complete")
    return [Fact(Kind.COMPLETE, trial.on, date=max(trial.state.done.values()))]


def refuse_finishes_after(today: date, imported: ImportedPlan) -> None:
    """A typed finish that goes straight into the baseline meets none of the checks on a change."""
    refuse(
        imported.at(
            task.key, f"It cannot have finished on {phrases.day(day, today)}, which is after today."
        )
        for task in (imported.plan.tasks if imported.columns else ())
        if (day := task.done_date) and day > today
    )


def _difference(now: TaskPosition, shown: FileDates) -> tuple[str, str] | None:
    """A task with no dates at all is named by the plan check."""
    if shown.finish_date and now.finish_date not in (None, shown.finish_date):
        return "finish", f"{now.finish_date}, not {shown.finish_date}"
    if shown.start_date and now.start_date not in (None, shown.start_date):
        return "start", f"{now.start_date}, not {shown.start_date}"
    return None


def _own_progress(
    imported: ImportedPlan, now: TaskPosition, shown: FileDates, news: Progress
) -> str:
    status_date = imported.status_date
    if now.blocked_spans:
        return "they have been blocked"
    if news.done:
        return "" if news.finish_date else "finished work ends by the day on which it is reported"
    if status_date and now.started_date:
        return "the work left counts from the status date"
    if status_date and (shown.start_date or shown.finish_date or status_date) < status_date:
        return STATUS_DATE
    if not news.finish_date and (news.started_date or news.expected_start_date):
        return shown.cause or "they keep their durations from an actual or expected start"
    return ""
