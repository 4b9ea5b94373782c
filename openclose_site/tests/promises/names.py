"""Records a release's Python names and routes: `python -m openclose_site.tests.promises.names X`.

A name is `module:name`, or `module:Class.member`. What is kept of it is what a caller relies on.
"""

import ast
import dataclasses
import enum
import inspect
import json
import pkgutil
import re
import sys
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path

import django
from django.db import models
from django.urls import URLResolver, get_resolver

RELEASES = Path(__file__).with_name("releases")
ROOT = Path(__file__).parents[3]
APPS = ("openclose_site", "programmes", "reviews", "slackbot", "evals")

# Actions, jobs, models and the pure packages. The modules that the docs name are added to these.
PROMISED = (
    *("*.actions.*", "*.jobs", "*.models", "*.models.*"),
    *("programmes.scheduling*", "programmes.formats*"),
    *("reviews.rules*", "reviews.reader", "reviews.reader.*", "reviews.extracts*"),
    *("programmes.people", "programmes.plans", "programmes.refusals"),
)
LEFT_OUT = ("*.tests*", "reviews.reader.training*")  # Training needs PyTorch to be imported.


def current():
    names = {}
    for module in map(import_module, _promised_modules()):
        for name in _public_names(module):
            value = getattr(module, name)
            names[f"{module.__name__}:{name}"] = _shape(value)
            if inspect.isclass(value) and value.__module__ == module.__name__:
                for member in _members(value):
                    shape = _shape(getattr(value, member, None))
                    names[f"{module.__name__}:{name}.{member}"] = shape
    return {"names": names, "routes": routes()}


def routes():
    """Each address's pattern with its name, and with the converters that it accepts."""
    return sorted(set(_routes(get_resolver().url_patterns, "", "")))


def broken(names):
    """Each way in which a program written against these names could now fail."""
    for name, was in names.items():
        try:
            now = _shape(_find(name))
        except (ImportError, AttributeError):
            yield f"{name} is gone"
            continue
        if "parameters" in was:
            yield from (f"{name} {fault}" for fault in _narrowings(was, now))
        if was.get("value") != now.get("value"):
            yield f"{name} has another value"
        if was.get("table") != now.get("table"):
            yield f"{name} has another table"
        for field in sorted(set(was.get("fields", ())) - set(now.get("fields", ()))):
            yield f"{name} has lost its field {field}"


def _narrowings(was, now):
    old, new = (
        {each.rstrip("=").lstrip("/*"): each for each in shape.get("parameters", ())}
        for shape in (was, now)
    )
    for name, parameter in old.items():
        if name not in new:
            yield f"no longer takes {name}"
        elif not parameter.startswith("*") and (
            new[name].startswith("*") or list(old).index(name) != list(new).index(name)
        ):
            yield f"takes {name} in another place"
    for name, parameter in new.items():
        if not parameter.endswith("=") and old.get(name, "=").endswith("="):
            yield f"now requires {name}"


def _find(name):
    owner, _, member = name.rpartition(".") if "." in name.partition(":")[2] else ("", "", "")
    if not owner:
        return pkgutil.resolve_name(name)
    return getattr(pkgutil.resolve_name(owner), member)


def _shape(value):
    if isinstance(value, enum.Enum):
        return {"value": value.value}
    if inspect.isclass(value) and issubclass(value, models.Model):
        columns = [f"{field.name}/{field.column}" for field in value._meta.concrete_fields]
        related = [f"{field.name}/" for field in value._meta.get_fields() if not field.concrete]
        return {"table": value._meta.db_table, "fields": sorted(columns + related)}
    if not getattr(value, "__module__", "").startswith(APPS) or not callable(value):
        return {}
    if inspect.isclass(value) and not inspect.isfunction(value.__init__):
        return {}
    shape = {"parameters": list(map(_parameter, inspect.signature(value).parameters.values()))}
    if dataclasses.is_dataclass(value):
        shape["fields"] = [field.name for field in dataclasses.fields(value)]
    return shape


def _parameter(parameter):
    """`*name` can be given only by name, and `name=` may be left out."""
    gathers = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    by_name = parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
    optional = gathers or parameter.default is not parameter.empty
    return f"{'*' if by_name else ''}{parameter.name}{'=' if optional else ''}"


def _members(cls):
    if issubclass(cls, enum.Enum):
        return list(cls.__members__)
    definition = ast.parse(inspect.getsource(cls)).body[0]
    defined = (node for node in definition.body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    return [node.name for node in defined if node.name[0] != "_" and node.name != "Meta"]


def _public_names(module):
    names = list(getattr(module, "__all__", ()))
    for node in ast.parse(Path(module.__file__).read_text()).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names += [x.id for each in targets for x in ast.walk(each) if isinstance(x, ast.Name)]
    return sorted({name for name in names if name[0] != "_"})


def _promised_modules():
    docs = " ".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    named = {each.removesuffix(".py").replace("/", ".") for each in re.findall(r"`(\S+?)`", docs)}
    named |= {each.rpartition(".")[0] for each in named}
    for app in APPS:
        for path in sorted((ROOT / app).rglob("*.py")):
            name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
            wanted = name in named or any(fnmatch(name, pattern) for pattern in PROMISED)
            if wanted and not any(fnmatch(name, pattern) for pattern in LEFT_OUT):
                yield name


def _routes(patterns, path, namespace):
    for each in patterns:
        if isinstance(each, URLResolver):
            inner = f"{namespace}{each.namespace}:" if each.namespace else namespace
            yield from _routes(each.url_patterns, f"{path}{each.pattern}", inner)
        elif each.name and each.name != "app_list":  # Its pattern lists the installed apps.
            yield f"{namespace}{each.name} /{path}{each.pattern}"


if __name__ == "__main__":
    django.setup()
    record = current()
    lines = (f"{json.dumps(name)}: {json.dumps(shape)}" for name, shape in record["names"].items())
    with (RELEASES / f"{sys.argv[1]}.names.json").open("x") as file:
        file.write('{"names": {\n' + ",\n".join(lines) + "\n},\n")
        file.write(f'"routes": {json.dumps(record["routes"], indent=0)}}}\n')
