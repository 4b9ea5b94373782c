from django.contrib import admin
from django.urls import include, path

from openclose_site.health import views as health
from openclose_site.unsaved.views import unsaved

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("readyz", health.readyz, name="readyz"),
    path("", include("openclose_site.pages.urls")),
    path("admin/import/", include("openclose_site.wizard.urls")),
    path("admin/", admin.site.urls),
    path("sign-in/", include("openclose_site.signin.urls")),
    path("api/", include("openclose_site.api.urls")),
    path("slack/", include("slackbot.urls")),
    path("desk/", include("openclose_site.desk.urls")),
    path("unsaved/<uuid:key>/", admin.site.admin_view(unsaved), name="unsaved"),
    path("my/", include("openclose_site.personal.urls")),
]
