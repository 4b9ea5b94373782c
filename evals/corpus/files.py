"""A corpus on disk: a folder of extracts, gold.jsonl, and perhaps typed.jsonl."""

import json
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, ValidationError

from evals.answers import IN_CAPITALS
from evals.corpus.corpus import Corpus, CorpusError, Key, KeyedExtract
from evals.corpus.typed import Typed, typed_in, with_typed
from evals.corpus.writing import CONTACT, lay_out, sections_of
from programmes.formats.limits import read_file
from programmes.formats.text import FormatError, decode
from programmes.scheduling.plan import SITE
from reviews.extracts import Extract
from reviews.extracts.files import find_extracts, rivals

KEY_FILE = "gold.jsonl"
TYPED_FILE = "typed.jsonl"
EXTRACTS_FOLDER = "corpus"
_INVENTED = ("Synthetic Record", ["Everything in this extract is invented."])
_CONTACT = (CONTACT, ["Mobile : 07700 900000", "Email : manager@example.com"])
Line = TypeVar("Line", bound=BaseModel)


class _TypedLine(Typed):
    programme: Annotated[str, IN_CAPITALS]
    review_date: date


def save_corpus(corpus: Corpus, folder: Path) -> None:
    (folder / EXTRACTS_FOLDER).mkdir(parents=True)
    for weeks in corpus.programmes():
        for number, week in enumerate(weeks, start=1):
            *read, site_notes = sections_of(with_typed(week.extract, ()))
            path = folder / EXTRACTS_FOLDER / f"{week.key.programme}-W{number}.txt"
            path.write_text(lay_out([_INVENTED, *read, _CONTACT, site_notes]), encoding="utf-8")
    keys = [each.key.model_dump(mode="json", exclude_none=True) for each in corpus.readings]
    lines = [json.dumps({"programme": None, "review_date": None} | key) + "\n" for key in keys]
    (folder / KEY_FILE).write_text("".join(lines), encoding="utf-8")
    typed = [
        _TypedLine(programme=each.key.programme, review_date=each.key.review_date, **dict(change))
        for each in corpus.readings
        for change in typed_in(each.extract)
    ]
    if typed:
        lines = [line.model_dump_json(exclude_defaults=True) + "\n" for line in typed]
        (folder / TYPED_FILE).write_text("".join(lines), encoding="utf-8")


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
    if (typed_path := key_path.with_name(TYPED_FILE)).is_file():
        _add_typed(extracts, typed_path, faults)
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


def _add_typed(extracts: dict[tuple[str, date], Extract], path: Path, faults: list[str]) -> None:
    for number, line in _parsed(_TypedLine, path, faults):
        which, place = (line.programme, line.review_date), f"{path}, line {number}"
        if (extract := extracts.get(which)) is None:
            faults.append(f"{place}: there is no extract for that programme and review date.")
        elif line.task not in ("", SITE) and not extract.plan.task(line.task):
            faults.append(f"{place}: {line.task} is not in the extract's table.")
        elif line.on > line.review_date:
            faults.append(f"{place}: it was reported after its review.")
        else:
            extracts[which] = with_typed(extract, [*typed_in(extract), line])


def _load_keys(path: Path, faults: list[str]) -> dict[tuple[str, date], Key]:
    keys: dict[tuple[str, date], Key] = {}
    for number, key in _parsed(Key, path, faults):
        if keys.setdefault((key.programme, key.review_date), key) != key:
            faults.append(f"{path}, line {number}: another key for the same programme and date.")
    if not keys and not faults:
        faults.append(f"{path}: the key is empty.")
    return keys


def _parsed(model: type[Line], path: Path, faults: list[str]) -> Iterator[tuple[int, Line]]:
    try:
        lines = decode(read_file(path)).split("\n")
    except FormatError as error:
        raise CorpusError(f"{path}: {error}") from None
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                yield number, model.model_validate_json(line.strip())
        except ValidationError as error:
            first = error.errors()[0]
            whole = (
                "the change" if first["type"] == "value_error" else "each line is one JSON object"
            )
            field = ".".join(map(str, first["loc"])) or whole
            faults.append(f"{path}, line {number}: {field}: {first['msg']}.")
