"""Storing a form for the login that it was drawn for, whoever is at the browser now."""

from datetime import timedelta
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from openclose_site.models import UnsavedForm
from openclose_site.unsaved.words import without_secrets

KEPT_FOR = timedelta(days=7)
MOST_FOR_ONE_LOGIN = 20


@transaction.atomic
def keep(request: HttpRequest, *, user_id: int) -> UnsavedForm | None:
    """None if that login has been ended for good. The same form sent twice is kept once."""
    users = User.objects.select_for_update().filter(pk=user_id, is_active=True, is_staff=True)
    if (user := users.first()) is None:
        return None
    files = [str(each.name) for _, chosen in request.FILES.lists() for each in chosen]
    form, _ = UnsavedForm.objects.update_or_create(
        user=user,
        address=request.get_full_path(),
        data=without_secrets(request.POST).urlencode(),
        defaults={
            "page": page_of(request),
            "file_names": ", ".join(files),
            "sent_at": timezone.now(),
            "was_shown": False,
        },
    )
    older = UnsavedForm.objects.filter(user=user).exclude(pk=form.pk).order_by("-sent_at")
    surplus = list(older.values_list("pk", flat=True)[MOST_FOR_ONE_LOGIN - 1 :])
    UnsavedForm.objects.filter(pk__in=surplus).delete()
    return form


def kept_for(user_id: int | None) -> QuerySet[UnsavedForm]:
    return UnsavedForm.objects.filter(user=user_id, sent_at__gte=timezone.now() - KEPT_FOR)


def forget_old_forms() -> None:
    UnsavedForm.objects.filter(sent_at__lt=timezone.now() - KEPT_FOR).delete()


def page_of(request: HttpRequest) -> str:
    """Where the form was, as far as the browser says."""
    referrer = request.headers.get("Referer", "")
    if url_has_allowed_host_and_scheme(referrer, request.get_host()):
        page = urlsplit(referrer)._replace(scheme="", netloc="").geturl()
        if page.startswith("/") and url_has_allowed_host_and_scheme(page, None):
            return page
    return request.get_full_path()
