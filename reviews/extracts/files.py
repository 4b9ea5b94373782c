"""Finding and parsing the extracts in files and folders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from programmes.formats.limits import MAX_BYTES
from reviews.extracts.extract import Extract, ExtractError
from reviews.extracts.parse import parse_extract


@dataclass
class Found:
    # In review-date order, whatever the files are called.
    extracts: list[tuple[Path, Extract]] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    # Files in a folder that are neither text files nor anything like an extract.
    passed_over: list[Path] = field(default_factory=list)


def find_extracts(paths: Iterable[Path]) -> Found:
    found = Found()
    for path, named in dict(_files(paths, found)).items():
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
            found.extracts.append((path, parse_extract(data, str(path))))
        except OSError as error:
            found.refusals.append(f"{path}: {error.strerror}")
        except ExtractError as error:
            mentions = b"programme reference" in data.replace(b"\0", b"").lower()
            if named or mentions or path.suffix.lower() == ".txt":
                found.refusals.append(str(error))
            else:
                found.passed_over.append(path)
    found.extracts.sort(key=lambda each: (each[1].review_date, each[1].reference.casefold()))
    return found


def rivals(extracts: Iterable[tuple[Path, Extract]]) -> dict[Path, Path]:
    """For each file that another contradicts, about one programme and date, that other file."""
    by_review = defaultdict(list)
    for path, extract in extracts:
        by_review[extract.reference.casefold(), extract.review_date].append((path, extract))
    return {
        path: other_path
        for files in by_review.values()
        if len(files) > 1
        for path, extract in files
        for other_path, other in files
        if other.digest != extract.digest
    }


def _files(paths: Iterable[Path], found: Found) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it was named rather than met in a folder."""
    for path in paths:
        if not _is_folder(path):
            yield path, True
            continue
        inside = [
            each
            for each in sorted(path.rglob("*"))
            if each.is_file() and not any(p.startswith(".") for p in each.relative_to(path).parts)
        ]
        if not inside:
            found.refusals.append(f"{path}: the folder holds no files")
        yield from ((each, False) for each in inside)


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:
        return False  # Opening it gives the cause.
