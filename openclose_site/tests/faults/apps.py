from importlib import import_module

from django.apps import AppConfig


class RehearsalConfig(AppConfig):
    name = "openclose_site.tests.faults"

    def ready(self):
        import_module(f"{self.name}.observers")
