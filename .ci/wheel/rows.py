"""How many rows each table has, apart from those that a move leaves behind."""

from django.apps import apps

for model in apps.get_models(include_auto_created=True):
    if model._meta.app_label not in ("sessions", "django_q", "axes"):
        print(model._meta.label, model._base_manager.count())
