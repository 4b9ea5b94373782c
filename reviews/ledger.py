"""Released names."""

from reviews.queries import snapshots
from reviews.queries.snapshots import *  # noqa: F403

Ledger, ledger_of, ledgers_of = snapshots.Snapshot, snapshots.snapshot_of, snapshots.snapshots_of
