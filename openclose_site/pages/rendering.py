"""The admin's frame, for pages outside the model admin."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse


def render_page(
    request: HttpRequest, template: str, title: str, *, status: int = 200, **context: Any
) -> TemplateResponse:
    """Render a template that extends pages/base.html. `here` is the address for `?next=`."""
    context = (
        admin.site.each_context(request)
        | {"title": title, "here": request.get_full_path()}
        | context
    )
    return TemplateResponse(request, template, context, status=status)
