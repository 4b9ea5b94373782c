from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from slack_bolt.adapter.django.handler import to_bolt_request, to_django_response
from slack_sdk.signature import SignatureVerifier

from slackbot.bolt import bolt_app


@csrf_exempt
@require_POST
def events(request: HttpRequest) -> HttpResponse:
    """Slack's commands, clicks, forms and events. Its signature stands in for a login."""
    if not settings.SLACK_SIGNING_SECRET:
        return JsonResponse({"error": "SLACK_SIGNING_SECRET is not set"}, status=503)
    # Bolt checks too, but only after it has parsed the body, which can fail on anything unsigned.
    if not _is_signed(request):
        return JsonResponse({"error": "invalid request"}, status=401)
    try:
        parsed = to_bolt_request(request)
    except (ValueError, AttributeError, TypeError):
        return JsonResponse({"error": "the body is not a Slack payload"}, status=400)
    return to_django_response(bolt_app(settings.SLACK_SIGNING_SECRET).dispatch(parsed))


def _is_signed(request: HttpRequest) -> bool:
    verifier = SignatureVerifier(settings.SLACK_SIGNING_SECRET)
    try:
        return verifier.is_valid_request(request.body, dict(request.headers))
    except (ValueError, TypeError, OverflowError):
        return False
