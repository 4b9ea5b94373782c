from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from ninja import Query, Router

from openclose_site.api.finding import one_of, require_viewer
from openclose_site.api.paging import paged
from openclose_site.api.schemas import plans as schemas
from programmes.access import visible_to_user
from programmes.models import Playbook

router = Router(tags=["Playbooks"])


@router.get("/playbooks", response=list[schemas.Playbook])
@paged
def list_playbooks(
    request: HttpRequest, filters: Query[schemas.PlaybookFilters]
) -> QuerySet[Playbook]:
    return filters.filter(_playbooks(request)).order_by("pk")


@router.get("/playbooks/{id}", response=schemas.PlaybookInFull)
def get_playbook(request: HttpRequest, id: int) -> Playbook:
    """A playbook with its tasks, and the roles that a new programme gives to people."""
    return one_of(_playbooks(request), id)


def _playbooks(request: HttpRequest) -> QuerySet[Playbook]:
    require_viewer(request, "programmes.view_playbook")
    visible = Q(programmes__in=visible_to_user(request.user))
    return Playbook.objects.annotate(programme_count=Count("programmes", filter=visible))
