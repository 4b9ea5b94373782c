"""What a figure was measured on. Figures are differenced only where their guards agree."""

from collections.abc import Iterator, Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path

import reviews
from programmes.refusals import Refused
from reviews import rules
from reviews.reader import builtin, pretrained

# A guard that does not bear on an arm is left out.
Guards = Mapping[str, str]

CORPUS = "corpus"
# Any of these may be the thing under test. The corpus never is.
TESTABLE = ("rules", "reader", "pretrained", "prompt", "model")
ABSENT = "absent"
# It lies inside the reader, but has a guard of its own.
_LANGUAGE_MODEL = "reader/llm"


def rules_guards() -> dict[str, str]:
    return {"rules": f"{rules.VERSION} ({_fingerprint('rules', 'extracts')})"}


def reader_guards(model_dir: Path) -> dict[str, str]:
    model = Path(pretrained.REPOSITORY).name if pretrained.is_installed(model_dir) else ABSENT
    return {"reader": f"{builtin.NAME} ({_fingerprint('reader')})", "pretrained": model}


def prompt_guard(version: str) -> str:
    return f"{version} ({_fingerprint(_LANGUAGE_MODEL)})"


def changed(before: Guards, after: Guards) -> list[str]:
    return [name for name in (CORPUS, *TESTABLE) if before.get(name) != after.get(name)]


def describe_changes(before: Guards, after: Guards) -> str:
    return "; ".join(
        f"{name} was {before.get(name, 'unused')} and is {after.get(name, 'unused')}"
        for name in changed(before, after)
    )


def refuse_unless_comparable(before: Guards, after: Guards, testing: str | None) -> None:
    if [name for name in changed(before, after) if name != testing or name == CORPUS]:
        raise Refused(
            "These runs are not differenced, since they differ in more than the thing under test "
            f"({testing or 'none was named'}): {describe_changes(before, after)}."
        )


@cache
def _fingerprint(*packages: str) -> str:
    """Of the code and data, which shows a change that nobody raised the version for."""
    digest = sha256()
    for package in packages:
        for path in sorted(_files(package)):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:8]


def _files(package: str) -> Iterator[Path]:
    root = Path(reviews.__file__).parent
    for path in (root / package).rglob("*"):
        is_own = package == _LANGUAGE_MODEL or not path.is_relative_to(root / _LANGUAGE_MODEL)
        if is_own and path.is_file() and "__pycache__" not in path.parts:
            yield path
