"""The demo's pages and their static files are served from the installed package."""

import importlib.util
import re

from django.contrib.auth.models import User
from django.test import Client

assert importlib.util.find_spec("fixtures") is None, "a package named fixtures is installed"
browser = Client(headers={"Host": "localhost"})
browser.force_login(User.objects.get(username="demo"))
for address in ("/", "/admin/reviews/reading/", "/api/v1/docs"):
    page = browser.get(address)
    assert page.status_code == 200, address
    for file in re.findall(r'"(/static/[^"?]+)', page.text):
        assert browser.get(file).status_code == 200, file
assert "Ashby Cross" in browser.get("/").text
