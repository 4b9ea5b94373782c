"""Which reader this installation uses, and what it is shown."""

from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path

from django.conf import settings

from programmes.models import PlaybookTask
from reviews.llm.journals import PrivateJournal, SharedJournal
from reviews.models import Note
from reviews.queries.lessons import lessons_of
from reviews.queries.snapshots import Snapshot
from reviews.reader import pretrained
from reviews.reader.builtin import NAME, NAME_WITHOUT_MODEL, BuiltinReader
from reviews.reader.interface import KnownTask, NoteToRead, Reader
from reviews.reader.known import blocked_on, known_tasks
from reviews.reader.llm.client import ModelClient, Observer
from reviews.reader.llm.reader import ModelReader
from reviews.reader.llm.server import Server
from reviews.rules import SITE


def builtin_reader() -> BuiltinReader:
    return _builtin_reader(settings.READER_MODEL_DIR)


def sentence_model_fault() -> str:
    """Why the built-in reader cannot use its sentence model, or "". It does not run the model."""
    folder = settings.READER_MODEL_DIR
    built = pretrained.built_file(folder)
    try:
        if not built.is_file() and any(built.parent.glob("encoder-*.onnx")):
            return f"The sentence model in {folder} was built for another release."
        if not pretrained.is_installed(folder):
            return f"There is no sentence model in {folder}."
        pretrained.read_file(folder, pretrained.VOCABULARY)
        pretrained.check_built_file(folder)
    except pretrained.ModelUnavailable as error:
        return str(error)
    except OSError as error:
        return f"The sentence model in {folder} cannot be read: {error.strerror}."
    return ""


def was_last_read_without_model() -> bool:
    """Whether some process lacks the model that is installed here, since each looks only once."""
    built = pretrained.built_file(settings.READER_MODEL_DIR)
    built_at = datetime.fromtimestamp(built.stat().st_mtime, UTC)
    latest = Note.objects.filter(reader__in=(NAME, NAME_WITHOUT_MODEL)).order_by("pk").last()
    return bool(
        latest
        and latest.reader == NAME_WITHOUT_MODEL
        and latest.read_at
        and latest.read_at > built_at
    )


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
