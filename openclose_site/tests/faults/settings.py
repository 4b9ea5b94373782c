"""The real settings, on the rehearsal's clock."""

from django.utils import timezone

from openclose_site.settings import *  # noqa: F403
from openclose_site.settings import DATA_DIR, INSTALLED_APPS
from openclose_site.tests.faults.clock import Clock

timezone.now = Clock(DATA_DIR).now
INSTALLED_APPS = [*INSTALLED_APPS, "openclose_site.tests.faults"]
