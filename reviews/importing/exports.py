"""Playbooks and programmes as files that import back unchanged."""

from dataclasses import replace

from programmes.formats.export import write_plan
from programmes.models import Playbook, Programme
from programmes.plans import playbook_plan
from reviews.importing.progress import progress_of
from reviews.queries.summaries import snapshot_now, summary_of
from reviews.rules.plans import target_in_force


def export_playbook(playbook: Playbook, file_format: str) -> bytes:
    return write_plan(playbook_plan(playbook), playbook.name, file_format, kind=playbook.kind)


def export_programme(programme: Programme, file_format: str) -> bytes:
    """The plan as amended, with its progress and, for people to read, today's forecast."""
    snapshot, summary = snapshot_now(programme), summary_of(programme)
    plan = replace(
        snapshot.current_plan, target_date=target_in_force(snapshot.baseline_plan, snapshot.state)
    )
    return write_plan(
        plan,
        programme.store,
        file_format,
        progress=progress_of(snapshot.baseline_plan, snapshot.state),
        shown={
            "Calculated start": {each.key: each.start_date for each in snapshot.positions},
            "Calculated finish": {each.key: each.finish_date for each in snapshot.positions},
            "Calculated float": {each.key: each.float_days for each in snapshot.positions},
        },
        kind=programme.kind,
        confidential=programme.confidential,
        warnings=[*(f"{doubt}." for doubt in summary.doubts), *summary.caveat_lines],
    )
