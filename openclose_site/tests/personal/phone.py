"""Using the personal page as its reader would: by its words and its buttons."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from django.test import Client

from openclose_site.personal.links import path_for


@dataclass
class Form:
    heading: str
    label: str = ""
    values: dict[str, str] = field(default_factory=dict)


class Page(HTMLParser):
    """`forms` are under their nearest heading, and named by what is tapped first."""

    def __init__(self, client, response):
        super().__init__()
        self.client, self.response, self.status = client, response, response.status_code
        self.address = response.wsgi_request.get_full_path()
        self.forms, self.headings, self.notices, self.links, self.boxes = [], [], [], {}, []
        self._words, self._opened, self._summary = [], [], ""
        self.feed(response.text)
        self.text = self._since(0)

    def buttons(self, under):
        return [form.label for form in self.forms if under in form.heading]

    def tap(self, label, under="", **typed):
        form = next(f for f in self.forms if f.label == label and under in f.heading)
        data = form.values | typed
        return Page(self.client, self.client.post(self.address, data, follow=True))

    def follow(self, words):
        href = next(href for text, href in self.links.items() if words in text)
        return Page(self.client, self.client.get(self.address.partition("?")[0] + href))

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self.forms.append(Form(self.headings[-1], self._summary))
        elif tag == "details":
            self._summary = ""
        if tag == "input":
            self.forms[-1].values[attrs["name"]] = attrs.get("value") or ""
        elif tag not in ("meta", "link"):
            self._opened.append((len(self._words), attrs))

    def handle_data(self, data):
        self._words.append(data)

    def handle_endtag(self, tag):
        start, attrs = self._opened.pop()
        text = self._since(start)
        if tag in ("h1", "h2", "h3"):
            self.headings.append(text)
        if tag in ("summary", "h3", "form"):
            self._summary = text if tag == "summary" else ""
        elif tag == "button":
            self.forms[-1].label = self.forms[-1].label or text
        elif tag == "a":
            self.links[text] = attrs["href"]
        elif tag == "textarea" and text:
            self.boxes.append(text)
        if attrs.get("role") in ("alert", "status") or "errorlist" in attrs.get("class", ""):
            self.notices.append(text)

    def _since(self, start):
        return " ".join("".join(self._words[start:]).split())


def open_page(person, query=""):
    page = open_link(path_for(person) + query)
    assert page.status == 200
    return page


def open_link(path):
    client = Client(enforce_csrf_checks=True)
    return Page(client, client.get(path))
