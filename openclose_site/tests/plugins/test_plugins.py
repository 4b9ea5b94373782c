import pytest

from openclose_site.tests.plugins.skips import NO_REFERENCE_DATA, NOT_ON_POSTGRESQL
from openclose_site.tests.plugins.suites import NOT_QUICK
from reviews.reader.builtin import NAME
from reviews.readers import builtin_reader
from reviews.tests.reader.notes import note

HIDING = [
    "def test(): pytest.skip('needs the sentence model')",
    "@pytest.fixture\ndef model(): pytest.skip('needs it')\ndef test(model): pass",
    "@pytest.mark.skipif(True, reason='needs it')\ndef test(): pass",
    "pytest.importorskip('no_such_package')",
    "@pytest.mark.xfail\ndef test(): assert False",
    "@pytest.mark.parametrize('path', [])\ndef test(path): pass",
]


@pytest.fixture
def run(pytester, monkeypatch):
    """Runs pytest on some source, with these plugins and no others."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makeini("\n  ".join(["[pytest]\nmarkers =", "django_db", *NOT_QUICK]))

    def on(source, *options, ci=""):
        monkeypatch.setenv("CI", ci)
        pytester.makepyfile(f"import pytest\n{source}")
        plugins = [f"-p{__package__}.{name}" for name in ("skips", "suites")]
        return pytester.inline_run(*plugins, *options)

    return on


@pytest.mark.parametrize("source", HIDING)
def test_a_test_that_goes_unrun_fails_in_ci_and_only_there(run, source):
    at_home, in_ci = run(source), run(source, ci="true")

    assert (at_home.countoutcomes(), in_ci.countoutcomes()) == ([0, 1, 0], [0, 0, 1])
    assert in_ci.ret in (pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.INTERRUPTED)


@pytest.mark.parametrize("reason", [NO_REFERENCE_DATA, NOT_ON_POSTGRESQL])
def test_ci_may_lack_the_reference_data_and_may_choose_sqlite(run, reason):
    assert run(f"def test(): pytest.skip({reason!r})", ci="true").countoutcomes() == [0, 1, 0]


def test_tests_that_post_a_note_have_it_read_with_the_sentence_model(model_dir):
    assert builtin_reader().read(note("tills slipped 3 days")).reader == NAME


def test_each_test_is_in_a_suite_and_those_with_a_database_are_in_the_rest(run):
    source = [
        "@pytest.fixture\ndef db(): pass",
        "@pytest.fixture\ndef programme(db): pass",
        "def test_pure(): pass",
        "def test_fixture(programme): pass",
        "@pytest.mark.django_db\ndef test_marked(): pass",
        *(f"@pytest.mark.{marker}\ndef test_{marker}(): pass" for marker in NOT_QUICK),
    ]

    def chosen(*options):
        started = run("\n".join(source), *options).getcalls("pytest_runtest_protocol")
        return {call.item.name.removeprefix("test_") for call in started}

    assert chosen("--suite=quick") == {"pure", "fixture", "marked"}
    assert chosen("--suite=rest") == {"fixture", "marked", *NOT_QUICK}
    assert chosen() == chosen("--suite=quick") | chosen("--suite=rest")
