from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/import/", include("reviews.importing.urls")),
    path("admin/", admin.site.urls),
]
