"""Bytes, as people's programs save them, into text."""

import codecs
import math
import re
import unicodedata

from charset_normalizer import from_bytes

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1b-\x1d]")
# A byte-order mark as it reads when the rest of the file does not bear it out.
BROKEN_MARKS = ("ï»¿", "ÿþ", "þÿ")
SAMPLE_CHARACTERS = 65_536


class FormatError(ValueError):
    """A file cannot be read. Each of `problems` is a sentence for the person who sent it."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


def decode(data: bytes) -> str:
    """The text of a file in Unicode or Windows-1252, with every line ending as a line feed."""
    return decoded(data)[0]


def decoded(data: bytes, encoding: str = "") -> tuple[str, str]:
    """That text, and Python's name for its encoding. A named `encoding` is the only one tried."""
    # Judged by how its words look, a name in UTF-8 can pass for Windows-1252 or for Chinese. A
    # sample of one byte leaves only the mark, and which encodings the whole file is valid in.
    match = from_bytes(
        data,
        cp_isolation=[encoding] if encoding else ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None or not _is_text(text := str(match)):
        raise FormatError(
            f"The file is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}, or is cut "
            "short or damaged. Save it again as UTF-8."
        )
    text = text.replace("\x00", "").replace("\ufeff", "").removesuffix("\x1a")
    # A Mac may store an accent apart from its letter, and the name must still match.
    text = unicodedata.normalize("NFC", text)
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"), match.encoding


def storable(text: str) -> str:
    """PostgreSQL can store neither a NUL nor the half characters of a name that is not UTF-8."""
    return text.replace("\0", "").encode(errors="replace").decode()


def _is_text(text: str) -> bool:
    """NULs alone are only padding."""
    sample = text[:SAMPLE_CHARACTERS].rstrip("\x00")
    controls = CONTROLS.findall(sample)
    is_binary = len(controls) > len(sample) // 100 and set(controls) != {"\x00"}
    return not (is_binary or text.startswith(BROKEN_MARKS))


# Released names.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
OTHER_ALPHABETS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "big5"]
FOREIGN_WORD, NOT_ASCII = re.compile(rb"[\x80-\xff]{4,}"), re.compile(rb"[\x80-\xff]")
SAMPLE_BYTES, FEW_WORDS, CYRILLIC_A = SAMPLE_CHARACTERS, 20, 0xC0
