"""A person at Chromium, and what must hold on every page that they see."""

import shutil
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PASSWORD = "correct horse battery"
DESKTOP = {"width": 1360, "height": 900}
PHONE = {"width": 390, "height": 844}
# Only a failure waits this long. A busy machine must not make one.
PATIENCE_MS = 90_000
# A request for another host is recorded as a fault, and gets no further than the browser.
NO_OTHER_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
# Colours caught in mid-transition would fail the check of contrast.
SETTLED = """async () => {
  await document.fonts.ready;
  await new Promise(requestAnimationFrame);
  for (const each of document.getAnimations()) each.cancel();
}"""


class Visitor:
    def __init__(self, page, site):
        self.page, self.site, self.faults = page, site, []
        self.seconds_inspecting = 0
        page.on("console", self._heard)
        page.on("pageerror", lambda error: self._fault(f"script error: {error}"))
        page.on("request", self._requested)

    def sign_in(self, user):
        self.page.goto(self.site)
        self.page.get_by_label("Username").fill(user.username)
        self.page.get_by_label("Password").fill(PASSWORD)
        self.press_enter()

    def control(self, name, within=None):
        within = within or self.page
        button = within.get_by_role("button", name=name, exact=True)
        return button.or_(within.get_by_role("link", name=name, exact=True))

    def region(self, name):
        return self.page.get_by_role("region", name=name)

    def follow(self, name, within=None):
        """Click a link or a button, and wait for the page that it leads to."""
        with self.page.expect_event("load"):
            self.control(name, within).click()

    def press_enter(self):
        with self.page.expect_event("load"):
            self.page.keyboard.press("Enter")

    def download(self, name):
        with self.page.expect_download() as started:
            self.control(name).click()
        return started.value.path().read_bytes()

    def inspect(self):
        """Note what axe finds serious, and any sideways scrolling, at both widths."""
        started = time.monotonic()
        for size in (PHONE, DESKTOP):
            self.page.set_viewport_size(size)
            self.page.evaluate(SETTLED)
            if self.page.evaluate("document.documentElement.scrollWidth") > size["width"]:
                self._fault(f"scrolls sideways at {size['width']} px")
            for found in Axe().run(self.page).response["violations"]:
                if found["impact"] in ("serious", "critical"):
                    where = found["nodes"][0]["html"]
                    self._fault(f"{found['id']} at {size['width']} px: {where}")
        self.seconds_inspecting += time.monotonic() - started

    def _heard(self, message):
        if message.type == "error":
            self._fault(f"console error: {message.text}")

    def _requested(self, request):
        if not request.url.startswith((f"{self.site}/", "data:", "blob:")):
            self._fault(f"left the site for {request.url}")

    def _fault(self, words):
        self.faults.append(f"{self.page.url}: {words}")


@contextmanager
def visit(live_server):
    """Yields a Visitor, and fails on leaving if they met a fault.

    Playwright holds an event loop in this thread, under which Django refuses to query.
    So prepare the database before the block, and examine it afterwards.
    """
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        path = _find_chromium(playwright)
        with playwright.chromium.launch(executable_path=path, args=[NO_OTHER_HOSTS]) as browser:
            page = browser.new_page(viewport=DESKTOP, reduced_motion="reduce")
            page.set_default_timeout(PATIENCE_MS)
            visitor = Visitor(page, live_server.url)
            yield visitor
    if visitor.faults:
        pytest.fail("\n".join(visitor.faults))


def _find_chromium(playwright):
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    path = path or playwright.chromium.executable_path
    if not Path(path).exists():
        pytest.skip("needs a browser: put chromium on PATH, or run `playwright install chromium`")
    return path
