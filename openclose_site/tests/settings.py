"""The real settings, out of reach of the developer's own keys and data."""

import atexit
import os
import shutil
import tempfile

os.environ["OPENCLOSE_ENV_FILE"] = os.devnull
for name in list(os.environ):
    is_ours = name.startswith(("SLACK_", "OPENCLOSE_", "EMAIL_", "DEFAULT_FROM_EMAIL"))
    if is_ours and name != "OPENCLOSE_ENV_FILE":
        del os.environ[name]
os.environ["OPENCLOSE_DATA_DIR"] = tempfile.mkdtemp(prefix="openclose-test-")
atexit.register(shutil.rmtree, os.environ["OPENCLOSE_DATA_DIR"], ignore_errors=True)

from openclose_site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
NOTE_WAIT_SECONDS = 0
