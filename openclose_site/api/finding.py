"""Rows as the caller may see them. One that is hidden gets the same 404 as one that never was."""

from typing import TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest

from programmes.access import Action, require, visible_to_user
from programmes.models import Programme

Row = TypeVar("Row", bound=Model)


def require_viewer(request: HttpRequest, permission: str) -> None:
    if not request.user.has_perm(permission):
        raise PermissionDenied("This needs the viewer role.")


def visible_programmes(request: HttpRequest) -> QuerySet[Programme]:
    """An empty list must not pass for "no news" with a login that was never given a role."""
    require_viewer(request, "programmes.view_programme")
    return visible_to_user(request.user)


def find_programme(request: HttpRequest, reference: str) -> Programme:
    if programme := visible_programmes(request).filter(reference__iexact=reference).first():
        return programme
    raise Http404(f"There is no programme {reference}.")


def find_writable_programme(request: HttpRequest, reference: str) -> Programme:
    programme = find_programme(request, reference)
    require_writable(request, programme)
    return programme


def require_writable(request: HttpRequest, programme: Programme) -> None:
    """A viewer's key only reads, though on the pages they may correct what they wrote."""
    require(request.user, Action.CHANGE, programme)


def visible_rows(request: HttpRequest, rows: QuerySet[Row], reference: str | None) -> QuerySet[Row]:
    """Those of `rows` that belong to one programme, or to any that the caller may see."""
    if reference is None:
        return rows.filter(programme__in=visible_programmes(request)).order_by("pk")
    return rows.filter(programme=find_programme(request, reference)).order_by("pk")


def find_row(request: HttpRequest, rows: QuerySet[Row], pk: int) -> Row:
    return one_of(visible_rows(request, rows, None), pk)


def one_of(rows: QuerySet[Row], pk: int) -> Row:
    if row := rows.filter(pk=pk).first():
        return row
    raise Http404(f"There is no {rows.model._meta.verbose_name} {pk}.")
