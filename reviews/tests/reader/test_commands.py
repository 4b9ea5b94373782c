import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from reviews.management.commands import fetch_reader_model
from reviews.reader import pretrained
from reviews.reader.cases import load_cases
from reviews.reader.interface import KnownTask

PLAYBOOKS = {"shop": [{"id": "POS", "name": "Till install", "owner": "Ann"}]}
CASE = {"id": "n1", "playbook": "shop", "date": "2026-09-14", "text": "tills slipped 3 days"}
SLIP = {"kind": "slip", "task": "POS", "days": 3}


def run(*arguments):
    out, err = StringIO(), StringIO()
    call_command(*arguments, stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


@pytest.fixture
def read_notes(tmp_path):
    def read(*lines, encoding="utf-8"):
        cases, playbooks = tmp_path / "cases.jsonl", tmp_path / "playbooks.json"
        rows = (line if isinstance(line, str) else json.dumps(line) for line in lines)
        cases.write_text("\r\n".join(rows), encoding=encoding)
        playbooks.write_text(json.dumps(PLAYBOOKS))
        return run("read_notes", cases, "--playbooks", playbooks)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_case_gives_one_line_and_needs_no_database(read_notes, encoding):
    out, err = read_notes(CASE, "", encoding=encoding)

    line = json.loads(out)
    assert (line["id"], line["ask"]) == ("n1", False)
    assert line["changes"] == [{**SLIP, "unit": "days", "quote": "tills slipped 3 days"}]
    assert "exact" not in err


def test_labelled_cases_are_scored_on_standard_error(read_notes):
    _, err = read_notes(
        {**CASE, "changes": [SLIP], "ask": False},
        {**CASE, "changes": [SLIP], "text": "tills are delayed again"},
        {**CASE, "changes": [SLIP], "text": "tills on track"},
        {**CASE, "changes": [], "ask": True, "text": "Tills slipped 3 days. Signs are delayed."},
    )

    assert err.endswith("All 4 notes: 25.0% exact, 25.0% asked, 50.0% wrong without asking\n")
    assert "Recall: 33.3% (1 of 3)\nLost bad news: " in err


def test_a_case_says_what_the_programme_knows(tmp_path):
    state = {"done": ["A"], "under_way": ["B"], "blocked": ["C", "*"], "date_order": "month-first"}
    (path := tmp_path / "cases.jsonl").write_text(json.dumps(CASE | state))

    [case] = load_cases(path, {"shop": tuple(KnownTask(key, key) for key in "ABC")})

    assert [(task.is_open, task.is_under_way, task.is_blocked) for task in case.note.tasks] == [
        (False, False, False),
        (True, True, False),
        (True, False, True),
    ]
    assert (case.note.is_site_blocked, case.note.day_first) == (True, False)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "line 2: Invalid JSON"),
        ({**CASE, "date": "14/09/2026"}, "line 2: date: Input should be a valid date"),
        ({**CASE, "playbook": "gym"}, "line 2: there is no playbook 'gym'. Known: shop."),
        ({**CASE, "done": ["LIFT"]}, "line 2: playbook 'shop' has no task 'LIFT'."),
        ({**CASE, "date_order": "US"}, "line 2: date_order: Input should be 'day-first' or"),
        ({"id": "n2"}, "line 2: playbook: Field required."),
    ],
)
def test_a_bad_case_is_refused_with_its_line_and_cause(read_notes, line, cause):
    with pytest.raises(CommandError, match=cause):
        read_notes(CASE, line)


@pytest.mark.slow
def test_the_model_can_come_from_a_folder(model_dir, settings, tmp_path):
    settings.READER_MODEL_DIR = tmp_path

    run("fetch_reader_model", "--from", model_dir)

    assert pretrained.is_installed(tmp_path)


def test_another_model_is_refused(settings, tmp_path):
    settings.READER_MODEL_DIR = tmp_path / "models"
    (tmp_path / "model.safetensors").write_bytes(b"something else")

    with pytest.raises(CommandError, match="its checksum differs"):
        run("fetch_reader_model", "--from", tmp_path)
    assert not settings.READER_MODEL_DIR.exists()


def test_a_failed_download_warns_and_lets_setup_go_on(settings, tmp_path, monkeypatch):
    def offline(*args, **kwargs):
        raise OSError("no route to the hub")

    settings.READER_MODEL_DIR = tmp_path
    monkeypatch.setattr(fetch_reader_model, "hf_hub_download", offline)

    out, err = run("fetch_reader_model")

    assert out == ""
    assert err.startswith("The sentence model was not fetched: no route to the hub\n")
