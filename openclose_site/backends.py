from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend

DEMO_USERNAME = "demo"


class Backend(ModelBackend):
    """Production has no demo login, even on a database in which the demo once ran."""

    def user_can_authenticate(self, user: Any) -> bool:
        is_demo = settings.PRODUCTION and user.get_username() == DEMO_USERNAME
        return not is_demo and super().user_can_authenticate(user)
