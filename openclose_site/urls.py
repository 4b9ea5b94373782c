from django.contrib import admin
from django.urls import include, path

from openclose_site.health import views as health

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("readyz", health.readyz, name="readyz"),
    path("", include("openclose_site.pages.urls")),
    path("admin/import/", include("openclose_site.wizard.urls")),
    path("admin/", admin.site.urls),
    path("api/", include("openclose_site.api.urls")),
    path("slack/", include("slackbot.urls")),
    path("desk/", include("openclose_site.desk.urls")),
    path("my/", include("openclose_site.personal.urls")),
]
