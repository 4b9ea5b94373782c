"""The pretrained sentence model: fetching it, checking it, and building it for ONNX Runtime."""

import hashlib
import os
import shutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

REPOSITORY = "sentence-transformers/all-mpnet-base-v2"
NETWORK = "model.safetensors"
VOCABULARY = "vocab.txt"
# Our adapters were tuned on these very bytes, so no other copy will do.
_CHECKSUMS = {
    NETWORK: "78c0197b6159d92658e319bc1d72e4c73a9a03dd03815e70e555c5ef05615658",
    VOCABULARY: "dbd90cb94e2247bd4d4ccaecbf616d2290e66691d7d5e5bb81f063c2d0649ada",
    "config.json": "d46a3e04ded82bba22528424480697d394eeda6a27484e08c5bb2bdf5906cfa0",
}
# The encoder with no weights, as training exports it.
GRAPH = Path(__file__).parent / "weights" / "encoder.onnx"


class ModelUnavailable(Exception):
    """The message says which file is missing or wrong."""


def runtime() -> ModuleType:
    """ONNX Runtime, imported late so that a process that reads no prose never pays for it."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    onnxruntime = import_module("onnxruntime")
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def read_file(model_dir: Path, name: str) -> bytes:
    return _checked(_home_of(model_dir, name), name).read_bytes()


def checked_folder(model_dir: Path) -> Path:
    for name in _CHECKSUMS:
        _checked(_home_of(model_dir, name), name)
    return built_file(model_dir).parent


def built_file(model_dir: Path) -> Path:
    """It is named after the graph, so that one built for another release is not taken."""
    return _home_of(model_dir, f"encoder-{_graph_digest()}.onnx")


def is_installed(model_dir: Path) -> bool:
    return built_file(model_dir).is_file() and _home_of(model_dir, VOCABULARY).is_file()


def check_built_file(model_dir: Path) -> None:
    """It has no checksum, since its bytes depend on the library that built it."""
    path = built_file(model_dir)
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
    if not _is_whole_model(path, status.st_size, status.st_mtime_ns):
        raise ModelUnavailable(f"{path} is cut short or damaged.")


def install(model_dir: Path, locate: Callable[[str], Path]) -> None:
    """Copy in each file from where `locate` finds or downloads it. None is left half written."""
    sources = {name: _checked(locate(name), name) for name in _CHECKSUMS}
    home = built_file(model_dir).parent
    home.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=home) as scratch:
        files = [Path(shutil.copyfile(path, Path(scratch, name))) for name, path in sources.items()]
        built = Path(scratch, built_file(model_dir).name)
        import_module("reviews.reader.building").build(GRAPH, sources[NETWORK], built)
        for file in [*files, built]:
            file.replace(home / file.name)


def locate_in(folder: Path, name: str) -> Path:
    """A file in a copy of the hub's repository, or in another model folder."""
    return _home_of(folder, name) if _home_of(folder, name).is_file() else folder / name


def _home_of(model_dir: Path, name: str) -> Path:
    return model_dir / Path(REPOSITORY).name / name


def _checked(path: Path, name: str) -> Path:
    try:
        digest = _digest_of(path)
    except OSError as error:
        raise ModelUnavailable(f"{path} cannot be read: {error.strerror}.") from error
    if digest != _CHECKSUMS[name]:
        raise ModelUnavailable(f"{path} is not {name} of {REPOSITORY}: its checksum differs.")
    return path


@cache
def _is_whole_model(path: Path, *version: int) -> bool:
    """This reads the whole file, so a process does it once for each `version`."""
    checker = import_module("onnx.checker")
    try:
        checker.check_model(path)
    except checker.ValidationError:
        return False
    return True


def _digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _graph_digest() -> str:
    return _digest_of(GRAPH)[:12]
