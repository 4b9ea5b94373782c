import logging
from urllib.parse import quote

import pytest
from django.contrib.auth.models import User

from openclose_site import logs
from openclose_site.signin.links import password_path, rescue_path


@pytest.mark.parametrize("spell", [str, quote])
@pytest.mark.parametrize(("make", "kind"), [(password_path, "password"), (rescue_path, "rescue")])
def test_a_log_keeps_the_login_and_not_the_token(make, kind, spell):
    path = spell(make(User(pk=7)))
    record = logging.LogRecord("web", logging.ERROR, "", 0, '"GET %s HTTP/1.1"', (path,), None)
    blanked = f'"GET /sign-in/{kind}/Nw/[secret]/ HTTP/1.1"'

    assert logs.Formatter(as_json=False, secrets=[]).format(record).endswith(blanked)
    assert logs.hide_links(record)
    assert record.getMessage() == blanked
