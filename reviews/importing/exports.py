"""Playbooks and programmes as files that import back unchanged."""

from dataclasses import replace

from programmes.formats.export import write_plan
from programmes.models import Playbook, Programme
from programmes.plans import playbook_plan
from reviews.importing.progress import progress_of
from reviews.ledger import ledger_of
from reviews.rules.plans import target_in_force


def export_playbook(playbook: Playbook, file_format: str) -> bytes:
    return write_plan(playbook_plan(playbook), playbook.name, file_format)


def export_programme(programme: Programme, file_format: str) -> bytes:
    """The plan as amended, with its progress and, for people to read, today's forecast."""
    ledger = ledger_of(programme)
    plan = replace(ledger.current_plan, target_date=target_in_force(ledger.plan, ledger.state))
    return write_plan(
        plan,
        programme.store,
        file_format,
        progress=progress_of(ledger.plan, ledger.state),
        shown={
            "Calculated start": {each.key: each.start_date for each in ledger.positions},
            "Calculated finish": {each.key: each.finish_date for each in ledger.positions},
            "Calculated float": {each.key: each.float_days for each in ledger.positions},
        },
    )
