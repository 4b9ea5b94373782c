"""A corpus on disk: a folder of extracts, and gold.jsonl."""

import json
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from pydantic import ValidationError

from evals.corpus.corpus import Corpus, CorpusError, Key, KeyedExtract
from evals.corpus.writing import CONTACT, lay_out, sections_of
from programmes.formats.limits import read_file
from programmes.formats.text import FormatError, decode
from reviews.extracts.files import find_extracts, rivals

KEY_FILE = "gold.jsonl"
EXTRACTS_FOLDER = "corpus"
_INVENTED = ("Synthetic Record", ["Everything in this extract is invented."])
_CONTACT = (CONTACT, ["Mobile : 07700 900000", "Email : manager@example.com"])


def save_corpus(corpus: Corpus, folder: Path) -> None:
    (folder / EXTRACTS_FOLDER).mkdir(parents=True)
    for weeks in corpus.programmes():
        for number, week in enumerate(weeks, start=1):
            *read, site_notes = sections_of(week.extract)
            path = folder / EXTRACTS_FOLDER / f"{week.key.programme}-W{number}.txt"
            path.write_text(lay_out([_INVENTED, *read, _CONTACT, site_notes]), encoding="utf-8")
    keys = [each.key.model_dump(mode="json", exclude_none=True) for each in corpus.readings]
    lines = [json.dumps({"programme": None, "review_date": None} | key) + "\n" for key in keys]
    (folder / KEY_FILE).write_text("".join(lines), encoding="utf-8")


def load_corpus(path: Path, key_path: Path | None = None) -> Corpus:
    """Raises `CorpusError` unless every extract is read and has exactly one line of the key."""
    if not path.exists():
        raise CorpusError(f"{path}: there is no such folder.")
    folder = path / EXTRACTS_FOLDER if (path / EXTRACTS_FOLDER).is_dir() else path
    key_path = key_path or _key_beside(folder)
    found = find_extracts([folder])
    faults = found.refusals + [
        f"{one}: it contradicts {other}, which is for the same review."
        for one, other in rivals(found.extracts).items()
    ]
    keys = _load_keys(key_path, faults)
    extracts = {(each.reference, each.review_date): each for _, each in found.extracts}
    if not faults:
        faults += [f"{p} {on}: {key_path} has no line for it." for p, on in extracts.keys() - keys]
        faults += [f"{p} {on}: {folder} has no extract for it." for p, on in keys.keys() - extracts]
        faults.sort()
    if faults:
        raise CorpusError(*faults)
    readings = (KeyedExtract(extracts[which], keys[which]) for which in sorted(keys))
    return Corpus(str(path), tuple(readings))


def _key_beside(folder: Path) -> Path:
    for path in (folder / KEY_FILE, folder.absolute().parent / KEY_FILE):
        if path.is_file():
            return path
    raise CorpusError(f"There is no {KEY_FILE} in or beside {folder}. Name the key with --key.")


def _load_keys(path: Path, faults: list[str]) -> dict[tuple[str, date], Key]:
    try:
        lines = decode(read_file(path)).split("\n")
    except FormatError as error:
        raise CorpusError(f"{path}: {error}") from None
    keys: dict[tuple[str, date], Key] = {}
    for number, key in _parsed(lines, path, faults):
        if keys.setdefault((key.programme, key.review_date), key) != key:
            faults.append(f"{path}, line {number}: another key for the same programme and date.")
    if not keys and not faults:
        faults.append(f"{path}: the key is empty.")
    return keys


def _parsed(lines: list[str], path: Path, faults: list[str]) -> Iterator[tuple[int, Key]]:
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                yield number, Key.model_validate_json(line.strip())
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"])) or "each line is one JSON object"
            faults.append(f"{path}, line {number}: {field}: {first['msg']}.")
