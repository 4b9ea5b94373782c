"""The one shape in which the API says no."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import BadRequest, PermissionDenied, SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse, RawPostDataException
from django.http.multipartparser import MultiPartParserError
from ninja import NinjaAPI, Schema
from ninja.errors import HttpError, ValidationError

from programmes.refusals import Refused
from reviews.actions.changes import NotPermitted

# Each status: its code, and what it means when there is no more to say.
MEANINGS = {
    400: ("bad_request", "The request could not be read."),
    401: ("unauthenticated", "Send a live API key, as `Authorization: Bearer KEY`."),
    403: ("forbidden", "You do not have the right to do this."),
    404: ("not_found", "There is nothing at this address. /api/v1/docs lists the operations."),
    405: ("method_not_allowed", "This address does not take this method. See the Allow header."),
    409: ("conflict", "The request clashes with an earlier one."),
    411: ("length_required", "Send the body with a Content-Length, not in chunks."),
    413: ("too_large", "The request is too large."),
    422: ("invalid", "The request was understood, and refused."),
    429: ("rate_limited", "Too many requests. Wait for the seconds in the Retry-After header."),
    500: ("server_error", "Something went wrong on the server, and has been logged."),
    503: ("unavailable", "The database is away. Send this again, with the same Idempotency-Key."),
}
MOST_FIELDS_NAMED = 20


class FieldError(Schema):
    field: str
    message: str


class Problem(Schema):
    code: str
    message: str
    fields: list[FieldError]


class Error(Schema):
    """Every refusal, whatever its status."""

    error: Problem


class ErrorResponse(JsonResponse):
    def __init__(self, status: int, message: str = "", fields: Sequence[FieldError] = ()) -> None:
        code, meaning = MEANINGS.get(status) or MEANINGS[status // 100 * 100]
        problem = Problem(code=code, message=message or meaning, fields=list(fields))
        super().__init__(Error(error=problem).model_dump(), status=status)
        if status == 401:
            self["WWW-Authenticate"] = "Bearer"


def add_error_handlers(api: NinjaAPI) -> None:
    for kind in (
        BadRequest,
        Http404,
        HttpError,
        MultiPartParserError,
        PermissionDenied,
        RawPostDataException,
        Refused,
        SuspiciousOperation,
        ValidationError,
    ):
        api.add_exception_handler(kind, _response_to)


def _response_to(request: HttpRequest, error: Any) -> ErrorResponse:
    match error:
        case ValidationError():
            fields = [_field_error(each) for each in error.errors[:MOST_FIELDS_NAMED]]
            message = " ".join(f"{each.field}: {each.message}" for each in fields)
            return ErrorResponse(422, message, fields)
        case HttpError(__cause__=ValueError() as cause):
            return ErrorResponse(400, f"The body cannot be read as JSON: {cause}.")
        case HttpError():
            return ErrorResponse(error.status_code, str(error))
        case Http404():
            return ErrorResponse(404, str(error))
        case PermissionDenied() | NotPermitted():
            return ErrorResponse(403, str(error))
        case Refused():
            return ErrorResponse(422, str(error))
        case RawPostDataException():
            return ErrorResponse(400, "This operation takes JSON, not a form.")
    return ErrorResponse(400)


def _field_error(error: dict[str, Any]) -> FieldError:
    source, *place = error["loc"]
    if source == "body":
        place = place[1:]  # The first is the name of the operation's own argument.
    message = error["msg"].removeprefix("Value error, ").rstrip(".")
    if error["type"] == "extra_forbidden":
        message = "There is no such field"
    return FieldError(field=".".join(map(str, place)) or source, message=f"{message}.")
