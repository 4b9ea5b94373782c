import pytest
from django.urls import reverse

from evals.models import CorpusExtract, Failure, Run
from evals.tests.keyed import key_line, write_corpus
from programmes import roles
from programmes.tests.factories import UserFactory

pytestmark = pytest.mark.django_db
NOTE = "<b>Thanks</b> all"


@pytest.fixture
def runs(evals, tmp_path):
    """Two runs of one arm. Each gets the second week's verdict, and its note, wrong."""
    label = {"text": NOTE, "changes": [], "ask": True}
    weeks = (["TAG: SLIP UTIL 3d"], [NOTE])
    write_corpus(tmp_path, key_line(), key_line(2, notes=[label]), weeks=weeks)
    for _ in range(2):
        evals("run", "--arm", "stateless", "--corpus", tmp_path)
    return list(Run.objects.order_by("pk"))


@pytest.fixture
def page(client):
    client.force_login(UserFactory(role=roles.ADMINISTRATOR))
    return lambda name, *args, **query: client.get(reverse(f"admin:{name}", args=args), query).text


def test_a_run_shows_its_guards_its_rates_and_the_way_to_its_failures(runs, page):
    listed, run = page("evals_run_changelist"), page("evals_run_change", runs[1].pk)

    assert listed.count("50.0% 1/2 [9–91]") == 4
    assert runs[1].guards["corpus"] in run
    assert f"No figure has moved since run {runs[0].pk}" in run
    assert f"{reverse('admin:evals_failure_changelist')}?run={runs[1].pk}" in run
    failures = page("evals_failure_changelist", run=runs[1].pk)
    assert failures.count("note wrong without asking</td>") == 1


def test_a_failure_opens_to_its_extracts_the_key_and_the_answer(runs, page):
    reading, note = (page("evals_failure_change", each.pk) for each in runs[0].failures.all())

    assert "<td>verdict</td><td>CRITICAL_PATH_SLIP</td><td>ON_TRACK</td>" in reading
    assert "TAG: SLIP UTIL 3d" in reading
    assert "<td>ask</td><td>true</td><td>false</td>" in note
    assert ("&lt;b&gt;Thanks" in note, NOTE in note) == (True, False)


@pytest.mark.parametrize(
    ("guards", "shown"),
    [
        ({"reader": "old"}, "<td>-50.0</td>"),
        ({"reader": "old", "rules": "0"}, "None. Only finished runs"),
        ({"corpus": "other"}, "None. Only finished runs"),
    ],
)
def test_a_run_is_set_beside_the_last_that_is_one_guard_apart(runs, page, guards, shown):
    runs[0].guards |= guards
    runs[0].counts["verdict"] = [2, 2]
    runs[0].save()

    assert shown in page("evals_run_change", runs[1].pk)


def test_only_administrators_see_the_history(runs, client):
    client.force_login(UserFactory(role=roles.PROGRAMME_MANAGER))
    urls = [
        reverse("admin:evals_run_changelist"),
        reverse("admin:evals_failure_change", args=[Failure.objects.first().pk]),
    ]

    assert [client.get(url).status_code for url in urls] == [403, 403]


def test_the_extracts_go_with_the_last_run_on_them(runs, page, client):
    left = []
    for run in runs:
        assert str(run) in page("evals_run_delete", run.pk)
        client.post(reverse("admin:evals_run_delete", args=[run.pk]), {"post": "yes"})
        left.append((Failure.objects.count(), CorpusExtract.objects.count()))

    assert left == [(2, 2), (0, 0)]
