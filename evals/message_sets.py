"""The labelled updates, lists and emails that are shipped."""

from pathlib import Path

from django.conf import settings

from reviews.reader.cases import Case, load_cases, load_playbooks

SETS = {"unseen": "test/unseen.jsonl", "tuning": "test/tuning.jsonl", "dev": "dev.jsonl"}


def messages_folder() -> Path:
    return settings.FIXTURES_DIR / "messages"


def cases_of(name: str) -> list[Case]:
    folder = messages_folder()
    playbooks = load_playbooks(folder / "playbooks.json", *sorted(folder.glob("test/*.json")))
    return load_cases(folder / SETS[name], playbooks)
