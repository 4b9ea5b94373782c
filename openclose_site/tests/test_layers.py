"""The apps beneath the site do not name its routes, as import-linter cannot see a string."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest
from django.apps import apps

from openclose_site.tests.promises.names import routes

LOWER_APPS = ("programmes", "reviews", "slackbot")
# What takes the name of a route.
LINKERS = {"link", "redirect", "reverse", "reverse_lazy", "to"}
URL_TAG = re.compile(r"""{% url ["']([^"']+)""")


@cache
def site_routes():
    names = (route.split()[0] for route in routes())
    return {name for name in names if not name.startswith(("admin:", "slack-"))}


def routes_named(source, suffix):
    if suffix == ".html":
        return set(URL_TAG.findall(source)) & site_routes()
    return site_routes() & {
        argument.value
        for call in ast.walk(ast.parse(source))
        if isinstance(call, ast.Call) and ast.unparse(call.func).split(".")[-1] in LINKERS
        for argument in call.args
        if isinstance(argument, ast.Constant)
    }


@pytest.mark.parametrize("app", LOWER_APPS)
def test_a_lower_app_names_none_of_the_sites_routes(app):
    paths = [
        path
        for path in Path(apps.get_app_config(app).path).rglob("*")
        if path.suffix in (".py", ".html") and "tests" not in path.parts
    ]
    assert paths
    named = {path: routes_named(path.read_text(), path.suffix) for path in paths}
    assert {path: names for path, names in named.items() if names} == {}


@pytest.mark.parametrize(
    ("source", "suffix", "named"),
    [
        ('Button.to("Void", "void-change", 1)', ".py", {"void-change"}),
        ("""f"{link(words, 'portfolio')}" """, ".py", {"portfolio"}),
        ('redirect("admin:index")', ".py", set()),
        ("{% url 'import-plan' %}", ".html", {"import-plan"}),
    ],
)
def test_a_named_route_is_caught(source, suffix, named):
    assert routes_named(source, suffix) == named
