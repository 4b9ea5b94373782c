import pytest

from openclose_site.tests.browser.visiting import visit

pytestmark = pytest.mark.browser


def test_a_visit_fails_on_each_kind_of_fault(live_server):
    # The same server, by a name that is not the site's.
    elsewhere = f"http://127.0.0.1:{live_server.thread.port}/static/pages/favicon.svg"

    def see_a_bad_page():
        with visit(live_server) as visitor:
            visitor.page.set_content(
                f'<img src="{elsewhere}" width="600"><script>console.error("Oh"); oh()</script>'
            )
            visitor.inspect()

    with pytest.raises(pytest.fail.Exception) as failure:
        see_a_bad_page()

    for fault in ("left the site", "console error: Oh", "script error", "sideways", "image-alt"):
        assert fault in str(failure.value)
