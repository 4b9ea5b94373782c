import json

import pytest
from django.core.management import CommandError

from evals import history
from evals.arms.lineup import FREE
from evals.models import Failure, PaidCall, Run
from evals.tests.keyed import key_line, write_corpus
from programmes.models import Person, Programme
from reviews.models import Note
from reviews.tests.extract_text import MOBILE
from reviews.tests.fake_model import Step, claims, status

pytestmark = pytest.mark.django_db
SLIP, CHAT = "Utility connection has slipped 3 days", "Thanks all"
READ_AS_A_SLIP = claims((SLIP, "slip", "UTIL", "3 days"))


@pytest.fixture
def own(tmp_path):
    """A user's corpus of two readings, with a note in each."""
    return ["--corpus", write_corpus(tmp_path, weeks=([SLIP], [CHAT]))]


def test_the_free_arms_run_by_default_and_touch_no_programme(evals, own):
    rows = evals.json("run", *own)

    assert {row["arm"]: row["verdict_pct"] for row in rows} == dict(
        zip(FREE, (0, 0, 0, 50, 100), strict=True)
    )
    assert (rows[-1]["verdict_of"], rows[-1]["verdict_interval"]) == (2, [34.2, 100])
    assert rows[-1]["memory_verdict_pct"] is rows[-1]["tokens_in_median"] is None
    assert list(Run.objects.values_list("pk", flat=True)) == [row["run"] for row in rows][::-1]
    assert [table.objects.count() for table in (Programme, Person, Note)] == [0, 0, 0]


def test_the_table_sets_the_arms_side_by_side(evals, own):
    lines = evals("run", "--arm", "stateless", "--arm", "builtin", *own).splitlines()

    rows = [" ".join(line.split()) for line in lines]
    assert "Verdict 50.0% 1/2 [9–91] 100.0% 2/2 [34–100]" in rows
    assert "Tokens in (median; p95) – –" in rows
    assert "4/4" in evals.err


def test_with_no_tables_a_free_run_works_and_a_paid_one_says_what_it_needs(evals, own, monkeypatch):
    monkeypatch.setattr(history, "is_kept", lambda: False)

    assert [row["run"] for row in evals.json("run", *own)] == [None] * 5
    assert "Run `manage.py migrate` first" in evals.err
    with pytest.raises(CommandError, match=r"Run `manage\.py migrate` first"):
        evals("run", "--arm", "model", *own)


def test_a_paid_arm_with_no_model_names_the_settings(evals, own):
    with pytest.raises(CommandError, match="Set OPENCLOSE_LLM_PROVIDER"):
        evals("run", "--arm", "model-direct", *own)


def test_nothing_is_spent_on_a_dry_run_a_faulty_key_or_a_free_arm(evals, own, model, tmp_path):
    evals("run", "--arm", "model", "--dry-run", *own)
    assert "model: 2 calls to openai:fake-1, or up to 6" in evals.err
    evals("run", *own)
    write_corpus(tmp_path, key_line(), key_line(2, owner="Nobody"))
    with pytest.raises(CommandError, match="The corpus cannot be used"):
        evals("run", "--arm", "model", *own)

    assert model.requests == []


def test_the_model_arm_reads_notes_and_measures_tokens(evals, own, model):
    model.script(READ_AS_A_SLIP)

    (row,) = evals.json("run", "--arm", "model", *own)

    assert (row["all_five_pct"], row["calls"], row["notes_fell_back_count"]) == (100, 2, 0)
    assert (row["tokens_in_median"], row["tokens_out_p95"]) == (100, 20)
    assert row["guards"]["model"] == "openai:fake-1"


def test_a_note_that_the_model_declines_is_counted_as_left_to_the_builtin(evals, own, model):
    model.script(Step(stop="length"))

    (row,) = evals.json("run", "--arm", "model", *own)

    assert (row["notes_fell_back_count"], row["tokens_in_mean"], row["finished"]) == (1, 100, True)


def test_the_direct_arm_gets_the_carried_state_and_an_unusable_answer_is_wrong(evals, own, model):
    model.script(Step(key_line()), Step('{"verdict": "FINE"}'))

    (row,) = evals.json("run", "--arm", "model-direct", *own)

    sent = model.requests[1]["messages"][-1]["content"]
    carried = json.loads(sent.splitlines()[0].removeprefix("Carried state: "))
    assert (carried["days_spent"], carried["last_escalated"]) == ({"UTIL": 3}, "UTIL")
    assert "UTIL | Utility connection | Ben Okoro | 2027-04-19 | float 2d" in sent
    assert MOBILE not in sent
    assert (row["verdict_pct"], row["unanswered_count"]) == (50, 1)
    assert (Failure.objects.get().fault, Failure.objects.get().answer) == ("unanswered", None)


def test_a_run_stops_at_the_daily_cap_and_resumes_the_next_day(evals, own, model, settings, clock):
    settings.LLM_DAILY_CALLS = 1
    model.script(READ_AS_A_SLIP)

    with pytest.raises(CommandError, match=r"daily limit.*resumes"):
        evals.json("run", "--arm", "model", *own)
    assert [(row["verdict_pct"], row["finished"]) for row in evals.rows] == [(50, False)]
    clock.shift(86_400)
    (row,) = evals.json("run", "--arm", "model", *own)

    assert "1 are kept from an interrupted run" in evals.err
    assert (row["verdict_pct"], row["tokens_in_mean"], len(model.requests)) == (100, 100, 2)
    assert not PaidCall.objects.exists()


def test_resuming_one_arm_does_not_pay_for_the_other_again(evals, own, model, settings):
    arguments = ("run", "--arm", "model", "--arm", "model-direct", *own)
    settings.LLM_DAILY_CALLS = 3
    with pytest.raises(CommandError, match="Not finished"):
        evals(*arguments)
    settings.LLM_DAILY_CALLS = 100

    assert [row["finished"] for row in evals.json(*arguments)] == [True, True]
    assert len(model.requests) == 4


def test_the_builtin_reader_gets_no_credit_for_a_model_that_is_down(evals, own, model):
    model.default = status(500)

    with pytest.raises(CommandError, match="Not finished"):
        evals.json("run", "--arm", "model", *own)

    assert [(row["verdict_pct"], row["unanswered_count"]) for row in evals.rows] == [(0, 2)]


def test_a_failure_opens_to_its_extracts_the_key_and_the_answer(evals, own):
    (run,) = evals.json("run", "--arm", "stateless", *own)
    (listed,) = evals.json("show", run["run"])

    text = " ".join(evals("show", run["run"], listed["failure"]).split())

    assert listed["fault"] == "verdict, binding_task, owner, date_impact_days"
    assert "verdict CRITICAL_PATH_SLIP ON_TRACK" in text
    assert (SLIP in text, CHAT in text, MOBILE in text) == (True, True, False)
    assert [each["run"] for each in evals.json("show")] == [run["run"]]
    with pytest.raises(CommandError, match="There is no run"):
        evals("show", run["run"] + 1)


@pytest.mark.parametrize(
    ("guards", "fields", "testing", "refusal"),
    [
        ({}, {}, [], None),
        ({"reader": "old"}, {}, ["--testing", "reader"], None),
        ({"reader": "old"}, {}, [], "none was named.*reader was old"),
        ({"reader": "old", "rules": "0"}, {}, ["--testing", "reader"], "rules was 0"),
        ({"corpus": "other"}, {}, ["--testing", "reader"], "corpus was other"),
        ({}, {"arm": "stateless"}, [], "different arms"),
        ({}, {"interruption": "Down."}, [], "was not finished"),
    ],
)
def test_runs_are_differenced_only_in_the_thing_under_test(
    evals, own, guards, fields, testing, refusal
):
    ids = [evals.json("run", "--arm", "builtin", *own)[0]["run"] for _ in range(2)]
    first = Run.objects.get(pk=ids[0])
    altered = {"guards": first.guards | guards, "counts": first.counts | {"verdict": [1, 2]}}
    Run.objects.filter(pk=first.pk).update(**altered, **fields)

    if refusal:
        with pytest.raises(CommandError, match=refusal):
            evals("compare", *ids, *testing)
    else:
        rows = evals.json("compare", *ids, *testing)
        assert {row["metric"]: row["points"] for row in rows if row["points"]} == {"verdict": 50}


def test_cost_is_projected_from_measured_tokens_and_the_rate_card(evals, own, model, tmp_path):
    card = tmp_path / "card.toml"
    card.write_text('currency = "GBP"\n[rates.ours]\ninput = 2\noutput = 10\n')
    evals("run", "--arm", "model", *own)

    rows = evals.json("cost", "--rates", card, "--programmes", 500)

    # 26,000 readings, each of 100 tokens in and 20 out.
    assert [row["projected_cost_a_year"] for row in rows] == [10.4, None]
    assert "A projection" in evals.err
    card.write_text('currency = "GBP"\n[rates.ours]\ninput = -2\noutput = 10\n')
    with pytest.raises(CommandError, match=r"rates\.ours\.input"):
        evals("cost", "--rates", card)


def test_the_shipped_rate_card_prices_tokens_that_are_given(evals):
    rows = evals.json("cost", "--tokens", 1_000_000, 0, "--programmes", 1)

    assert [row["projected_cost_a_year"] for row in rows] == [13, 156]


def test_slower_reviews_notice_later_and_miss_what_clears_between_them(evals, tmp_path):
    weeks = (
        ["2027-02-24  TAG: SLIP LEASE 1d", "2027-02-26  TAG: RECOVERED LEASE 1d"],
        ["2027-03-05  TAG: SLIP UTIL 3d"],
        [],
    )
    quiet = {"binding_task": "NONE", "owner": "Mia Laurent", "date_impact_days": 0}
    keys = [
        key_line(1, verdict="ON_TRACK", escalate_now="NO", **quiet),
        key_line(2, escalate_now="YES"),
        key_line(3),
    ]

    rows = evals.json("cadence", "--corpus", write_corpus(tmp_path, *keys, weeks=weeks))

    assert [(r["cadence"], r["readings"], r["noticed_count"], r["days_mean"]) for r in rows] == [
        ("daily", 21, 2, 0),
        ("weekly", 3, 1, 3),
        ("fortnightly", 2, 1, 3),
    ]
