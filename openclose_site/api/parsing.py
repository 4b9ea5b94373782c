"""Reading a request without guessing at it or dropping any of it."""

import json
import re
from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn

from django.http import HttpRequest
from django.utils.datastructures import MultiValueDict
from ninja.errors import HttpError
from ninja.parser import Parser

from openclose_site.api.schemas.base import Parameters
from programmes.refusals import Refused

# PostgreSQL can store neither a NUL nor half of a surrogate pair.
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
MAX_DIGITS = 100


class StrictParser(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        body = json.loads(
            request.body, object_pairs_hook=_object, parse_int=_integer, parse_constant=_constant
        )
        _refuse_unstorable(body)
        return body

    def parse_querydict(
        self, data: MultiValueDict, list_fields: list[str], request: HttpRequest
    ) -> dict[str, Any]:
        for name, values in data.lists():
            if any(UNSTORABLE.search(str(text)) for text in (name, *values)):
                raise HttpError(400, "A parameter holds a NUL character.")
            if len(values) > 1 and name not in list_fields:
                raise Refused(f"Give {name} only once.")
        return super().parse_querydict(data, list_fields, request)


def refuse_unknown_parameters(operation: Callable[..., Any]) -> Callable[..., Any]:
    """A mistyped filter would otherwise pass for no filter, and return everything."""

    @wraps(operation)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        groups = [type(each) for each in arguments.values() if isinstance(each, Parameters)]
        known = [name for group in groups for name in group.model_fields]
        # Only an upload has form fields, and it takes its parameters there.
        given, stray = (request.POST, request.GET) if request.FILES else (request.GET, {})
        if unknown := [*stray, *(name for name in given if name not in known)]:
            where = "form fields" if request.FILES else "parameters"
            offer = f" Its {where} are {', '.join(known)}." if known else ""
            raise Refused(f"This operation has no parameter {unknown[0]}.{offer}")
        return operation(request, **arguments)

    return checked


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("an object gives the same field twice")
    return found


def _integer(digits: str) -> int:
    if len(digits) > MAX_DIGITS:
        raise ValueError(f"a number has more than {MAX_DIGITS} digits")
    return int(digits)


def _constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def _refuse_unstorable(value: Any) -> None:
    if UNSTORABLE.search(value if isinstance(value, str) else ""):
        raise ValueError("a string holds a NUL or half of a surrogate pair")
    if isinstance(value, dict):
        value = [*value, *value.values()]
    for each in value if isinstance(value, list) else ():
        _refuse_unstorable(each)
