from django.apps import AppConfig, apps
from django.contrib.auth.signals import user_logged_in
from django.db.models.signals import post_migrate


class SiteConfig(AppConfig):
    name = "openclose_site"
    verbose_name = "Site"

    def ready(self) -> None:
        from openclose_site import install  # Models cannot be imported until now.
        from openclose_site.backends import fix_end_of_session
        from openclose_site.unsaved.middleware import note_any_waiting

        user_logged_in.connect(fix_end_of_session)
        user_logged_in.connect(note_any_waiting)
        post_migrate.connect(install.after_migrate, sender=apps.get_app_config("reviews"))
