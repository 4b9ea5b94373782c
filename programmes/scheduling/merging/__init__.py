"""Carry what changed between two revisions of a playbook into a programme's own plan."""

from programmes.scheduling.merging.merge import merge
from programmes.scheduling.merging.values import Merge, Remark, Running

__all__ = ["Merge", "Remark", "Running", "merge"]
