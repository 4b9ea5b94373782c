"""Which reader this installation uses, and what it is shown."""

from datetime import date
from functools import cache
from pathlib import Path

from django.conf import settings

from programmes.models import PlaybookTask
from reviews.llm.journals import PrivateJournal, SharedJournal
from reviews.models import Note
from reviews.queries.lessons import lessons_of
from reviews.queries.snapshots import Snapshot
from reviews.reader.builtin import BuiltinReader
from reviews.reader.interface import KnownTask, NoteToRead, Reader
from reviews.reader.known import blocked_on, known_tasks
from reviews.reader.llm.client import ModelClient, Observer
from reviews.reader.llm.reader import ModelReader
from reviews.reader.llm.server import Server
from reviews.rules import SITE


def builtin_reader() -> BuiltinReader:
    return _builtin_reader(settings.READER_MODEL_DIR)


def configured_client(
    *, has_database: bool = True, observer: Observer | None = None
) -> ModelClient | None:
    """The language model of the settings, if any. With no database its calls are not traced."""
    if not settings.LLM_PROVIDER:
        return None
    server = Server(
        provider=settings.LLM_PROVIDER,
        model=settings.LLM_MODEL,
        base_url=settings.LLM_BASE_URL,
        key=settings.LLM_API_KEY,
        max_tokens=settings.LLM_MAX_TOKENS,
    )
    cap = settings.LLM_DAILY_CALLS
    return ModelClient(
        server,
        SharedJournal(cap, settings.LLM_TRACE_DAYS) if has_database else PrivateJournal(cap),
        timeout_seconds=settings.LLM_TIMEOUT_SECONDS,
        budget_seconds=settings.LLM_BUDGET_SECONDS,
        observer=observer,
    )


def configured_reader(*, has_database: bool = True) -> Reader:
    client = configured_client(has_database=has_database)
    return ModelReader(client, builtin_reader()) if client else builtin_reader()


def reading_is_quick() -> bool:
    """Whether a note can be read while someone waits, as it can without a language model."""
    return not settings.LLM_PROVIDER


def note_to_read(note: Note, ledger: Snapshot) -> NoteToRead:
    """The note, with the programme's tasks as they stood and the playbook's latest aliases."""
    return NoteToRead(
        text=note.text,
        written_date=note.written_date,
        tasks=tasks_known(ledger, note.written_date),
        author=note.author.name if note.author else "",
        store=ledger.programme.store,
        day_first=settings.DAY_FIRST,
        is_site_blocked=SITE in blocked_on(ledger.state, note.written_date),
        reference=ledger.programme.reference,
        lessons=lessons_of(ledger.programme),
    )


def tasks_known(snapshot: Snapshot, on: date) -> tuple[KnownTask, ...]:
    playbook_tasks = PlaybookTask.objects.filter(playbook=snapshot.programme.playbook_id)
    aliases = dict(playbook_tasks.values_list("key", "aliases"))
    return known_tasks(snapshot.current_plan, snapshot.state, on, aliases)


@cache
def _builtin_reader(model_dir: Path) -> BuiltinReader:
    return BuiltinReader(model_dir)
