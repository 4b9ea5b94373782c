"""For monitors, with no login. They give each check's status and never its detail."""

from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from openclose_site.health.checks import Status, findings


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": Status.OK})


@require_safe
@never_cache
def readyz(request: HttpRequest) -> JsonResponse:
    checks = {name: finding.status for name, finding in findings()}
    failed = Status.FAILED in checks.values()
    body = {"status": Status.FAILED if failed else Status.OK, "checks": checks}
    return JsonResponse(body, status=503 if failed else 200)
