from django.urls import path

from openclose_site.personal import views

urlpatterns = [path("<str:token>/", views.personal, name="personal")]
