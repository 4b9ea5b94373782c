"""The manual's links lead somewhere, and its settings are the ones that are read."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
DOCS = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [README, *DOCS, *sorted(ROOT.glob("fixtures/*/README.md"))]

FENCED = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
LINK = re.compile(r'(?:\]\(|\b(?:src|href)=")(?![a-z]+:)([^\s)"]+)')
SETTING = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")


def links(text):
    return LINK.findall(re.sub(r"`[^`\n]*`", "", FENCED.sub("", text)))


def anchors(text):
    """As GitHub makes them, with a number on each repeat of a heading."""
    headings = re.findall(r"^#+ (.+)", FENCED.sub("", text), re.MULTILINE)
    slugs = Counter(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def broken_links(page):
    for link in links(page.read_text("utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target.read_text("utf-8"))):
            yield link


def settings_read():
    """The names in each module that reads the environment. Running them would miss branches."""
    for path in (ROOT / "openclose_site").rglob("*.py"):
        source = path.read_text("utf-8")
        is_reader = path.name == "environment.py" or "import environment as env" in source
        if is_reader and {"tests", "commands"}.isdisjoint(path.relative_to(ROOT).parts):
            nodes = list(ast.walk(ast.parse(source)))
            # A name is a call's first argument, or a constant that is kept for one.
            values = [x.value for x in nodes if isinstance(x, ast.Assign)]
            values += [x.args[0] for x in nodes if isinstance(x, ast.Call) and reads(x)]
            texts = (str(x.value) for x in values if isinstance(x, ast.Constant))
            yield from filter(SETTING.fullmatch, texts)


def reads(call):
    return call.args and not ast.unparse(call.func).startswith("os.")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_anchor_resolves(page):
    assert list(broken_links(page)) == []


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# What-if: `schedule`\n```sh\n# A comment\n```\n"
        "[a](#what-if-schedule) [b](page.md) [c](https://example.com) `[d](code.md)`\n"
        '[e](page.md#a-comment) [`f`](gone.md) <img src="gone.png">\n'
    )

    assert list(broken_links(page)) == ["page.md#a-comment", "gone.md", "gone.png"]


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(README.read_text("utf-8"))}

    assert ROOT / "docs/settings.md" in DOCS
    assert [page for page in DOCS if page not in linked] == []


def test_the_settings_page_has_exactly_the_settings_that_are_read():
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))

    assert "SECRET_KEY" in first_cells
    assert sorted(SETTING.findall(first_cells)) == sorted(set(settings_read()))
