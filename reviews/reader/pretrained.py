"""The pretrained sentence model: fetching it, and checking that it is the one we tuned."""

import hashlib
from collections.abc import Callable
from pathlib import Path

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
NETWORK = "onnx/model_quantized.onnx"
VOCABULARY = "vocab.txt"
# Our weights are differences from these very bytes, so no other copy will do.
_CHECKSUMS = {
    NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    VOCABULARY: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
}


class ModelUnavailable(Exception):
    """The message says which file is missing or wrong."""


def read_file(model_dir: Path, name: str) -> bytes:
    return _checked(_home_of(model_dir, name), name)


def is_installed(model_dir: Path) -> bool:
    try:
        return all(read_file(model_dir, name) for name in _CHECKSUMS)
    except ModelUnavailable:
        return False


def install(model_dir: Path, locate: Callable[[str], Path]) -> None:
    """Copy in each file from where `locate` finds or downloads it. None is left half written."""
    for name in _CHECKSUMS:
        content, home = _checked(locate(name), name), _home_of(model_dir, name)
        home.parent.mkdir(parents=True, exist_ok=True)
        partial = home.with_suffix(".partial")
        partial.write_bytes(content)
        partial.replace(home)


def locate_in(folder: Path, name: str) -> Path:
    """A file in a copy of the hub's repository, of another model folder, or of the bare files."""
    places = (folder / name, _home_of(folder, name), folder / Path(name).name)
    return next((place for place in places if place.is_file()), places[0])


def _home_of(model_dir: Path, name: str) -> Path:
    return model_dir / Path(REPOSITORY).name / Path(name).name


def _checked(path: Path, name: str) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ModelUnavailable(f"{path} cannot be read: {error.strerror}.") from error
    if hashlib.sha256(content).hexdigest() != _CHECKSUMS[name]:
        raise ModelUnavailable(f"{path} is not {name} of {REPOSITORY}: its checksum differs.")
    return content
