"""What happens to every request under /api/, before django-ninja sees it and after.

It is middleware so that a stranger gets 401 whatever the path, method or body, and so that
Django's own refusals take the API's shape.
"""

import logging
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.models import User
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from ninja.security import HttpBearer

from openclose_site.addresses import client_address
from openclose_site.api.errors import ErrorResponse
from openclose_site.api.keys import user_of_key
from openclose_site.api.rates import seconds_to_wait
from programmes.formats import limits

logger = logging.getLogger(__name__)

OUTAGES = (InterfaceError, OperationalError)
OUTAGE_RETRY_SECONDS = 5
MEGABYTE = 1024**2
MAX_JSON_BYTES = MEGABYTE
FORM_OVERHEAD_BYTES = 10_000


class BearerKey(HttpBearer):
    openapi_description = "An API key, made in the admin. It acts with its user's rights."

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        """The gate has already looked the key up."""
        return request.user if isinstance(request.user, User) else None


class ApiGate:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not _is_for_the_api(request):
            return self.get_response(request)
        try:
            response = _admit(request) or _in_our_shape(self.get_response(request))
        except OUTAGES as error:
            response = _unavailable(error)
        add_never_cache_headers(response)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        is_ours = isinstance(error, OUTAGES) and _is_for_the_api(request)
        return _unavailable(error) if is_ours else None


def _is_for_the_api(request: HttpRequest) -> bool:
    """The reference page is a page like any other, and sends a stranger to the login."""
    return request.path_info.startswith("/api/") and request.path != reverse("api:openapi-view")


def _unavailable(error: Exception) -> HttpResponse:
    logger.error("The database failed during a request", exc_info=error)
    response = ErrorResponse(503)
    response["Retry-After"] = str(OUTAGE_RETRY_SECONDS)
    return response


def _admit(request: HttpRequest) -> ErrorResponse | None:
    """Set `request.user` to the caller, or say why the request goes no further."""
    user = _caller(request)
    if user is None:
        address = f"address {client_address(request)}"
        return _throttled(address, settings.API_FAILURES_PER_MINUTE) or ErrorResponse(401)
    request.user = user
    if "\0" in request.path:
        return ErrorResponse(400, "The address holds a NUL character.")
    return _throttled(f"user {user.pk}", settings.API_REQUESTS_PER_MINUTE) or _unfit_length(request)


def _caller(request: HttpRequest) -> User | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return user_of_key(secret.strip())  # A bad key is never rescued by a login.
    user = request.user
    return user if isinstance(user, User) and user.is_staff else None


def _throttled(caller: str, per_minute: int) -> ErrorResponse | None:
    seconds = seconds_to_wait(caller, per_minute=per_minute)
    if not seconds:
        return None
    response = ErrorResponse(429)
    response["Retry-After"] = str(seconds)
    return response


def _unfit_length(request: HttpRequest) -> ErrorResponse | None:
    if "Transfer-Encoding" in request.headers and not request.META.get("CONTENT_LENGTH"):
        return ErrorResponse(411)  # Django would take the body for an empty one.
    length = request.META.get("CONTENT_LENGTH") or "0"
    if not (length.isdecimal() and len(length) < 20):
        return ErrorResponse(400, "Content-Length is not a number of bytes.")
    is_upload = request.path == reverse("api:upload_extract")
    most = limits.MAX_BYTES + FORM_OVERHEAD_BYTES if is_upload else MAX_JSON_BYTES
    if int(length) > most:
        return ErrorResponse(413, f"The body is larger than the limit of {most // MEGABYTE} MB.")
    return None


def _in_our_shape(response: HttpResponse) -> HttpResponse:
    if response.status_code < 400 or response["Content-Type"].startswith("application/json"):
        return response
    # Changed in place, which keeps its headers and Django's note that it has been logged.
    response.content = ErrorResponse(response.status_code).content
    response["Content-Type"] = "application/json"
    return response
