"""What a page says, as its reader sees it."""

import csv
import io
import re
from html import unescape

from django.urls import reverse

from reviews.actions.notes import post_facts, post_note, read_note
from reviews.models import Source
from reviews.reader.interface import Ask, Option, ReadNote, Unclear
from reviews.rules import Fact, Kind

ICON = re.compile(r'<span class="material-symbols-outlined"[^>]*>\w+</span>')
TOKENS = re.compile(r'(token|drawn_for)" value="[^"]+"')


def words(markup):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", ICON.sub("", markup))).split())


def without_tokens(response):
    """A form's tokens differ each time, and now and then spell a word."""
    return TOKENS.sub("", response.text)


def served(response):
    """Before saying what a page lacks, since an error page or a redirect would lack it too."""
    assert response.status_code == 200, response
    return response


def text_of(response):
    assert "<main" in response.text, response
    return words(response.text.partition("<main")[2].partition("</main>")[0].partition(">")[2])


def table_of(response, css_class):
    """The body of the first table with this class, as the words in each cell but the odds."""
    table = re.search(
        rf'<table class="[^"]*{css_class}.*?<tbody>(.*?)</tbody>', response.text, re.S
    )
    rows = re.findall(
        r"<tr.*?</tr>", re.sub(r'<td class="odds.*?</td>', "", table[1], flags=re.S), re.S
    )
    return [[words(cell) for cell in re.findall(r"<t[hd].*?</t[hd]>", row, re.S)] for row in rows]


def stores(response):
    return [row.programme.store for row in served(response).context.get("rows", [])]


def page(name, programme, **query):
    return reverse(name, args=[programme.reference], query=query)


def pack(client, **query):
    return client.get(reverse("board-pack"), query)


def lines(client, **query):
    content = served(pack(client, format="csv", **query)).content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(content)))


class Asking:
    """A reader that asks by how much a task has slipped."""

    def __init__(self, task):
        self.task = task

    def read(self, note):
        option = Option("3 days", (Fact(Kind.SLIP, note.written_date, self.task, 3),))
        return ReadNote((), (Ask(Unclear.AMOUNT, "How many days?", note.text, (option,)),), "test")


def ask(programme, task="UTIL", author=None):
    note = post_note(programme=programme, text="It is late", author=author, source=Source.SLACK)
    return read_note(note_id=note.pk, reader=Asking(task)).questions.get()


def report(programme, text, kind, task="", days=None, author=None):
    """A note that says one thing, whatever a reader would make of its words."""
    fact = Fact(Kind(kind), programme.today(), task, days, quote=text)
    return post_facts(
        programme=programme, facts=[fact], text=text, author=author, source=Source.SLACK
    )
