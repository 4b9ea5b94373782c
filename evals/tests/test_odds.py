import io
import json

import pytest
from django.core.management import CommandError, call_command
from pydantic import TypeAdapter

from evals import odds
from reviews.rules.odds.model import OTHER_FIRMS


@pytest.mark.slow
def test_the_default_is_the_fit_and_beats_the_simple_method_when_held_out(shared):
    text = (shared / "outcomes/projects.json").read_text()
    reports = list(odds.reports_of(TypeAdapter(list[odds.Project]).validate_json(text)))

    ours, simple = (odds.marks(reports, f(reports)) for f in (odds.held_out, odds.scaled_time_left))

    assert len(reports) == 135
    assert odds.fit(reports) == OTHER_FIRMS
    assert (ours.p80_met, ours.brier, ours.pinball) == pytest.approx((0.807, 0.154, 4.37), rel=0.01)
    assert (simple.brier, simple.pinball) == pytest.approx((0.219, 5.84), rel=0.01)


@pytest.mark.parametrize(
    ("content", "cause"), [("{}", "is not a list of projects"), ("[]", "at least 10 different")]
)
def test_a_file_that_cannot_be_fitted_is_refused(tmp_path, content, cause):
    (tmp_path / "projects.json").write_text(content)

    with pytest.raises(CommandError, match=cause):
        call_command("evals", "odds", str(tmp_path / "projects.json"))


@pytest.mark.django_db
def test_a_backtest_with_no_history_says_so():
    out, err = io.StringIO(), io.StringIO()

    call_command("evals", "backtest", "--json", stdout=out, stderr=err)

    found = json.loads(out.getvalue())
    assert (found["enough_history"], found["programmes"], found["brier"]) == (False, 0, None)
    assert "too little history" in err.getvalue()
