from django.urls import path

from slackbot import views

urlpatterns = [path("events", views.events, name="slack-events")]
