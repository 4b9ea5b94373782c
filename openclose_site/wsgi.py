import logging
import os

from django.core.wsgi import get_wsgi_application

from openclose_site.logs import hide_links

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "openclose_site.settings")

application = get_wsgi_application()

# Naming them in LOGGING would take away the handlers that gunicorn gave them.
for name in ("gunicorn.access", "gunicorn.error"):
    logging.getLogger(name).addFilter(hide_links)
