"""XML as a tree, refused as soon as it passes a limit."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from programmes.formats.limits import (
    MAX_ELEMENTS,
    MAX_NESTING,
    MAX_TAG_LENGTH,
    check_count,
)
from programmes.formats.text import FormatError

CHUNK = 65_536
# By tag: how many there may be, and what to call them.
Limits = Mapping[str, tuple[int, str]]
# No lower than what Excel itself allows. Each of these takes a kilobyte once it is read.
WORKBOOK_LIMITS: Limits = {"xf": (140_000, "cell formats"), "c": (16_384, "cells in one row")}


def read_xml(text: str, limits: Limits) -> Element:
    """The root, with no namespaces, attributes or padding. The declared encoding is not used."""
    tree = TreeBuilder()
    try:
        _parse(text.lstrip(), _Counting(limits, tree))
    except ParseError as error:
        raise FormatError(f"The XML is damaged or cut short: {error}.") from None
    root = tree.close()
    for element in root.iter():
        element.text = (element.text or "").strip()
    return root


def check_xml(parts: Iterable[bytes]) -> None:
    """For the parts of a workbook, which a library is about to read. Not all of them are XML."""
    target = _Counting(WORKBOOK_LIMITS, None)
    for data in parts:
        target.depth = target.unread = 0
        with suppress(ParseError):
            _parse(data, target)


class _Counting:
    def __init__(self, limits: Limits, tree: TreeBuilder | None) -> None:
        self.limits, self.tree = limits, tree
        self.counts: Counter[str] = Counter()
        self.depth = self.elements = self.unread = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        self.elements += 1
        self.unread = 0
        check_count(self.depth, MAX_NESTING, "levels of XML")
        check_count(self.elements, MAX_ELEMENTS, "XML elements")
        name = tag.rpartition("}")[2]
        if name == "row":
            self.counts["c"] = 0
        if name in self.limits:
            self.counts[name] += 1
            check_count(self.counts[name], *self.limits[name])
        if self.tree:
            self.tree.start(name, {})

    def data(self, text: str) -> None:
        self.unread = 0
        if self.tree:
            self.tree.data(text)

    def end(self, tag: str) -> None:
        self.depth -= 1
        if self.tree:
            self.tree.end(tag.rpartition("}")[2])


def _parse(source: str | bytes, target: _Counting) -> None:
    parser = XMLParser(target=target)
    try:
        for at in range(0, len(source), CHUNK):
            # The parser holds a tag and all its attributes in memory until the tag closes.
            check_count(target.unread, MAX_TAG_LENGTH, "characters in one XML tag")
            target.unread += CHUNK
            parser.feed(source[at : at + CHUNK])
        parser.close()
    except DefusedXmlException:
        raise FormatError("The file declares XML entities, which are never expanded.") from None
