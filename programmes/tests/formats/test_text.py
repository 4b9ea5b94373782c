import pytest

from programmes.formats.text import FormatError, decode, decoded

WESTERN = ["Zoë", "É", "£500", "€5", "O’Neil", "ÅÄÖ", "½", "m²", "a\xa0b", "Café – Zoë’s"]
LAYOUTS = ["{}", "{}\n", "Name\n{}\n", "Name,Email\n{},a@example.com\n", "x,y\n" * 900 + "{}"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_one_accent_is_read_in_a_file_of_any_length(encoding):
    texts = [layout.format(name) for layout in LAYOUTS for name in WESTERN]
    assert [decode(text.encode(encoding)) for text in texts] == texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_unicode_holds_any_alphabet(encoding):
    texts = [layout.format(name) for layout in LAYOUTS for name in ("Задача", "北京", "🎉", "→")]
    assert [decode(f"\ufeff{text}".encode(encoding)) for text in texts] == texts
    assert [decode(text.encode()) for text in texts] == texts


def test_every_line_ends_with_a_line_feed():
    assert decode(b"a\r\nb\rc\r\r\nd\n\x1a") == "a\nb\nc\nd\n"


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_an_empty_file_is_empty_text(data):
    assert decode(data) == ""


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Задача", "cp1251"), ("てんぽの工事", "cp932"), ("Zoë’s", "utf-16-be"), ("é", "mac_roman")],
)
def test_any_other_encoding_is_read_when_it_is_named(name, encoding):
    text = f"Name,Duration\n{name},5\n"
    assert decoded(text.encode(encoding), encoding)[0] == text


@pytest.mark.parametrize(
    "data",
    [
        bytes(range(256)) * 4,
        "Name\nZoë".encode("utf-16")[:-1],
        "Name\nZoë".encode("utf-8-sig")[:-1],
        "Name\nZoë’s".encode("utf-16-le"),
    ],
    ids=["binary", "UTF-16 cut short", "UTF-8 cut short", "UTF-16 with no mark"],
)
def test_what_would_be_garbled_is_refused(data):
    with pytest.raises(FormatError, match=r"not text.*Save it again as UTF-8"):
        decode(data)


def test_an_accent_stored_apart_joins_its_letter():
    assert decode("Zoe\u0308".encode()) == "Zo\xeb"
