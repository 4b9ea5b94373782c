import json

from django.core.management import call_command

from reviews.tests.fake_model import claims, status


def test_read_notes_uses_the_model_with_no_database(model, tmp_path, capsys):
    text = "Signage install slipped 3 days"
    case = {"playbook": "opening", "date": "2027-03-01", "text": text}
    cases, playbooks = tmp_path / "cases.jsonl", tmp_path / "playbooks.json"
    cases.write_text("\n".join(json.dumps({"id": name, **case}) for name in "ab"))
    playbooks.write_text(json.dumps({"opening": [{"id": "SIGN", "name": "Signage install"}]}))
    model.script(claims((text, "slip", "SIGN", "3 days")), status(401))

    call_command("read_notes", cases, playbooks=[playbooks])

    output = capsys.readouterr()
    lines = [json.loads(line) for line in output.out.splitlines()]
    assert [line["changes"][0]["days"] for line in lines] == [3, 3]
    assert [line["reader"].startswith("openai:") for line in lines] == [True, False]
    assert "did not accept the key" in output.err
