"""Reading a response as its user would."""

from html.parser import HTMLParser

from django.contrib.messages import get_messages
from django.urls import reverse


def enter(client, programme, **data):
    return client.post(reverse("record-change", args=[programme.reference]), data)


def said(response):
    """The newest message that the user has been given."""
    return str(list(get_messages(response.wsgi_request))[-1])


def errors(response):
    return {name: list(causes) for name, causes in response.context["form"].errors.items()}


def typed(response):
    """What a browser would send from the page's form, as lists of values by name."""
    parser = _Inputs()
    parser.feed(response.text.partition("<main")[2])
    return parser.values


class _Inputs(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.within, self.in_template = {}, None, False

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.in_template |= tag == "template"
        if self.in_template:
            return
        name, value = attrs.get("name"), attrs.get("value") or ""
        if tag == "input" and attrs.get("type") in ("checkbox", "radio"):
            if "checked" in attrs:
                self.values.setdefault(name, []).append(value or "on")
        elif tag == "input":
            self.values.setdefault(name, []).append(value)
        elif tag in ("select", "textarea"):
            self.within = (tag, name)
        elif tag == "option" and self.within:
            first = self.values.setdefault(self.within[1], [value])
            self.values[self.within[1]] = [value] if "selected" in attrs else first

    def handle_data(self, data):
        if self.within and self.within[0] == "textarea":
            self.values[self.within[1]] = [data.removeprefix("\n")]

    def handle_endtag(self, tag):
        self.in_template &= tag != "template"
        if tag in ("select", "textarea"):
            self.within = None
