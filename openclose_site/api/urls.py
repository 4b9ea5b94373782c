"""The API put together."""

from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import path
from ninja import NinjaAPI, Swagger
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation
from ninja.security import SessionAuthIsStaff

from openclose_site.api import idempotency
from openclose_site.api.errors import Error, ErrorResponse, add_error_handlers
from openclose_site.api.gate import BearerKey
from openclose_site.api.operations import caller, changes, notes, playbooks, programmes, reviews
from openclose_site.api.parsing import StrictParser, refuse_unknown_parameters

DESCRIPTION = """\
Send the facts that your systems hold, and ask which task moves each store's date.

Make a key under **API keys** in [the admin](/admin/) and send it as `Authorization: Bearer KEY`.
On this page your login is enough, and **Try it out** acts on the real data.
"""
REFUSAL = {
    "description": "Refused. The message gives the cause.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
}


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        """Without the module's name, so that moving code renames nothing in a generated client."""
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """With what the gate and the idempotency decorators add to the operations."""
        schema = super().get_openapi_schema(**options)
        error = Error.model_json_schema(ref_template="#/components/schemas/{model}")
        schema["components"]["schemas"] |= error.pop("$defs") | {"Error": error}
        for methods in schema["paths"].values():
            for method, operation in methods.items():
                operation["summary"] = operation["summary"].capitalize()
                operation["responses"]["4XX"] = REFUSAL
                if method == "post" and operation["operationId"] != changes.what_if.__name__:
                    operation["parameters"].append(idempotency.PARAMETER)
        return schema


def _for_staff(view: Any) -> Any:
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if request.user.is_staff:
            return view(request)
        if request.user.is_authenticated:
            return ErrorResponse(403, "The reference is for staff.")
        return redirect_to_login(request.get_full_path())

    return guarded


api = Api(
    title="Openclose API",
    version="1",
    description=DESCRIPTION,
    urls_namespace="api",
    # The key comes first, or a write with one would be asked for a CSRF token.
    auth=[BearerKey(), SessionAuthIsStaff()],
    parser=StrictParser(),
    # With no validator, the page sends the schema's address to nobody.
    docs=Swagger(settings={"validatorUrl": None, "defaultModelsExpandDepth": 0}),
    docs_decorator=_for_staff,
)
add_error_handlers(api)
api.add_decorator(refuse_unknown_parameters)
for module in (programmes, changes, notes, reviews, playbooks, caller):
    api.add_router("", module.router)

urlpatterns = [path("v1/", api.urls)]
