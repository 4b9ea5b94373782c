"""None of django-allauth's own addresses is served, so there is nowhere to sign up."""

from django.urls import path

from openclose_site.signin import sso, views

urlpatterns = [
    path("start/", sso.start, name="sign-on"),
    # django-allauth looks for this name.
    path("<provider_id>/callback/", sso.finish, name="openid_connect_callback"),
    path("forgotten/", views.Forgotten.as_view(), name="forgotten-password"),
    path("password/<uidb64>/<token>/", views.ChoosePassword.as_view(), name="choose-password"),
    path("rescue/<uidb64>/<token>/", views.Rescue.as_view(), name="rescue"),
]
