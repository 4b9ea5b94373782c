"""Adding a person or a programme, when there is not yet a row to lock."""

from django.db import connection

LOCK_ID = 0x4F70656E  # Any number that no other program uses in this database.


def lock_register() -> None:
    """Wait for whoever else is adding one, and hold them off until this transaction ends.

    Look again afterwards. SQLite needs nothing, as it lets in one writer at a time.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [LOCK_ID])
