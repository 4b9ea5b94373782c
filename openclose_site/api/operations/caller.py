from typing import Any

from django.http import HttpRequest
from ninja import Router

from openclose_site.api.schemas.programmes import Caller
from programmes.access import is_administrator

router = Router(tags=["Keys"])


@router.get("/me", response=Caller)
def get_caller(request: HttpRequest) -> dict[str, Any]:
    """Check a key: whom it acts as, and in which roles."""
    return {
        "username": request.user.get_username(),
        "roles": sorted(group.name for group in request.user.groups.all()),
        "administrator": is_administrator(request.user),
    }
