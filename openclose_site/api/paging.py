from typing import Any

from django.http import HttpRequest
from ninja import Field, Schema
from ninja.pagination import PaginationBase, paginate

from openclose_site.api.schemas.base import Parameters

MAX_LIMIT = 500


class Paging(PaginationBase):
    """Limit and offset, both bounded, with the address of the next page."""

    class Input(Parameters):
        limit: int = Field(100, ge=1, le=MAX_LIMIT)
        offset: int = Field(0, ge=0, le=10**9)

    class Output(Schema):
        items: list[Any]
        count: int = Field(description="In all pages together.")
        next: str | None = Field(description="The next page's path, or null on the last.")

    def paginate_queryset(
        self, queryset: Any, pagination: Input, request: HttpRequest, **params: Any
    ) -> dict[str, Any]:
        count, end = self._items_count(queryset), pagination.offset + pagination.limit
        onward = request.GET.copy()
        onward["offset"] = str(end)
        return {
            "items": queryset[pagination.offset : end],
            "count": count,
            "next": f"{request.path}?{onward.urlencode()}" if end < count else None,
        }


paged = paginate(Paging)
