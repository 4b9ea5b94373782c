from datetime import timedelta

import pytest

from programmes.formats.tables import read_table
from programmes.tests.factories import ProgrammeFactory, network_plan
from reviews.queries.summaries import summary_of

pytestmark = pytest.mark.django_db


def column(path, title):
    table = read_table(path.read_bytes(), {"key": ["ID"], "wanted": [title]}, required=["wanted"])
    return [record["wanted"] for record in table.records]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_an_export_keeps_the_warnings_and_the_confidential_mark(run, tmp_path, clock, ending):
    programme = ProgrammeFactory(plan=network_plan(), confidential=True)
    clock.shift(timedelta(weeks=8))
    path = tmp_path / f"out.{ending}"

    run("export_plan", path, "--programme", programme.reference)
    again = run("import_plan", path, "--programme", programme.reference)

    summary, warnings = summary_of(programme), " ".join(column(path, "Warnings"))
    assert summary.unconfirmed_tasks
    assert [line for line in (*summary.doubts, *summary.caveat_lines) if line not in warnings] == []
    assert column(path, "Confidential")[0] == "Confidential"
    assert "unchanged" in again.out
    assert "Warnings" not in again.out
