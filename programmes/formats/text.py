"""Bytes, as people's programs save them, into text."""

import codecs
import re

from charset_normalizer import from_bytes

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
OTHER_ALPHABETS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "big5"]
CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1b]")
FOREIGN_WORD = re.compile(rb"[\x80-\xff]{4,}")
NOT_ASCII = re.compile(rb"[\x80-\xff]")
SAMPLE_BYTES = 65_536
FEW_WORDS = 20
CYRILLIC_A = 0xC0


class FormatError(ValueError):
    """A file cannot be read. Each of `problems` is a sentence for the person who sent it."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


def decode(data: bytes) -> str:
    """The text of a file in any common encoding, with every line ending as a line feed."""
    try:
        text = _in_its_encoding(data)
    except UnicodeDecodeError as error:
        raise FormatError(
            f"The file is not text, or is cut short or damaged near byte {error.start:,}."
        ) from None
    sample = text[:SAMPLE_BYTES].rstrip("\x00")
    if len(CONTROLS.findall(sample)) > len(sample) // 100:
        raise FormatError("The file is not text.")
    text = text.replace("\x00", "").replace("\ufeff", "").removesuffix("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def storable(text: str) -> str:
    """PostgreSQL can store neither a NUL nor the half characters of a name that is not UTF-8."""
    return text.replace("\0", "").encode(errors="replace").decode()


def _in_its_encoding(data: bytes) -> str:
    for mark, encoding in MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    if unmarked := _utf16_without_mark(data[:SAMPLE_BYTES]):
        return data.decode(unmarked)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return _in_a_code_page(data)


def _utf16_without_mark(sample: bytes) -> str:
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) * 8 < len(sample) or min(even, odd) * 4 >= max(even, odd):
        return ""
    return "utf-16-le" if odd > even else "utf-16-be"


def _in_a_code_page(data: bytes) -> str:
    """Windows-1252 has accents among plain letters; other alphabets have whole words of them."""
    words = FOREIGN_WORD.findall(data)
    if sum(map(len, words)) * 2 > len(NOT_ASCII.findall(data)):
        sample = b"\n".join([line for line in data.splitlines() if not line.isascii()][:200])
        # A word or two is too little to judge by, and Cyrillic is by far the likeliest.
        if len(set(words)) < FEW_WORDS and min(b"".join(words)) >= CYRILLIC_A:
            return data.decode("cp1251", errors="replace")
        if guess := from_bytes(sample, cp_isolation=OTHER_ALPHABETS).best():
            return data.decode(guess.encoding, errors="replace")
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError:
        # Only Excel for Mac uses the five bytes that Windows leaves out.
        return data.decode("mac_roman")
