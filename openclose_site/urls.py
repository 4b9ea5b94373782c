from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("openclose_site.pages.urls")),
    path("admin/import/", include("reviews.importing.urls")),
    path("admin/", admin.site.urls),
    path("api/", include("openclose_site.api.urls")),
    path("slack/", include("slackbot.urls")),
    path("desk/", include("openclose_site.desk.urls")),
]
