"""The admin's frame, for pages outside the model admin."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.http import content_disposition_header

from programmes.formats.export import FORMATS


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


def download(content: bytes, name: str, file_format: str) -> HttpResponse:
    """A sheet to be saved as `name`, with the format as its suffix."""
    disposition = content_disposition_header(True, f"{name}.{file_format}")
    return HttpResponse(content, FORMATS[file_format], headers={"Content-Disposition": disposition})
