from evals.benchmarks import engine
from programmes.scheduling.check import check_plan


def test_the_generated_plan_is_sound_and_always_the_same():
    plan = engine.generated_plan(60)

    assert plan == engine.generated_plan(60)
    assert [problem for problem in check_plan(plan) if problem.blocking] == []


def test_without_mpxj_the_engine_is_timed_alone_and_it_says_so(monkeypatch, capsys):
    monkeypatch.setattr(engine, "find_spec", lambda name: None)

    (row,) = engine.run({"tasks": [20], "seconds": 0, "no_mpxj": False})

    assert list(row) == ["tasks", "links", "engine_ms", "us_per_task_or_link"]
    assert "engine alone" in capsys.readouterr().err
