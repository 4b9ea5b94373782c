from hashlib import sha256

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from openclose_site.pages.views.frame import find_writable_programme
from openclose_site.pages.views.programme import render_overview
from openclose_site.unsaved.giving_back import given_back_at
from programmes.people import person_for_user
from programmes.refusals import Refused
from reviews.actions.notes import post_note, read_note
from reviews.models import Source
from reviews.readers import reading_is_quick


def _note_box(sent: QueryDict, reference: str) -> str:
    return reverse("programme", args=[reference], fragment="note")


@given_back_at(_note_box)
@require_POST
def post(request: HttpRequest, reference: str) -> HttpResponse:
    programme = find_writable_programme(request, reference)
    text, key = request.POST.get("text", "").replace("\r\n", "\n"), request.POST.get("key", "")
    # A double click posts once. Other words from the same form, after going back, are a new note.
    digest = sha256(repr((programme.pk, request.user.pk, key, text)).encode()).hexdigest()
    try:
        note = post_note(
            programme=programme,
            text=text,
            author=person_for_user(request.user),
            source=Source.WEB,
            request_key=f"web:{digest}" if key else "",
            actor=request.user,
        )
    except Refused as refusal:
        return render_overview(request, programme, draft=text, refusal=str(refusal))
    if reading_is_quick():
        read_note(note_id=note.pk)
    return redirect(
        reverse("programme", args=[reference], query={"note": note.pk}, fragment="note")
    )
