from django.contrib import admin
from django.urls import path

from openclose_site.wizard import views

for_staff = admin.site.admin_view

urlpatterns = [
    path("", for_staff(views.import_plan), name="import-plan"),
    path("day-one.xlsx", for_staff(views.download_template), name="day-one-template"),
    path(
        "playbook/<int:pk>.<slug:format>", for_staff(views.export_playbook), name="export-playbook"
    ),
    path(
        "programme/<str:reference>.<slug:format>",
        for_staff(views.export_programme),
        name="export-programme",
    ),
]
