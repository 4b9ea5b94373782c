from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class SiteConfig(AppConfig):
    name = "openclose_site"
    verbose_name = "Site"

    def ready(self) -> None:
        from openclose_site import install  # Models cannot be imported until now.

        post_migrate.connect(install.after_migrate, sender=apps.get_app_config("reviews"))
