"""Records a release's database: `python -m openclose_site.tests.promises.dump VERSION`.

It writes the demo's database as SQL, and beside it every reading and live date as that release
showed them.
"""

import gzip
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from openclose_site.tests.installation import Installation

RELEASES = Path(__file__).with_name("releases")
# With a void, a re-baselining and an extract, so that every kind of history is in it.
BUILD = """
from django.conf import settings
from django.core.management import call_command
from django_q.models import OrmQ
from openclose_site.demo.portfolio import load_portfolio
from programmes.models import Programme
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import void_change
from reviews.tests.extract_text import extract_text
import os

load_portfolio()
moved, wrong = (Programme.objects.get(reference=each) for each in ("OPN-106", "OPN-302"))
rebaseline(programme=moved, author=moved.manager, reason="The board agreed the new date.")
void_change(change=wrong.changes.get(kind="slip"), person=wrong.manager, reason="Wrong store")
os.chdir(settings.DATA_DIR)
(settings.DATA_DIR / "extract.txt").write_text(extract_text("TAG: SLIP UTIL 3d"))
call_command("import_extracts", "extract.txt")
call_command("review")
OrmQ.objects.all().delete()
"""
READINGS = """
import json
from reviews.models import Reading
from reviews.report import as_json

for reading in Reading.objects.order_by("pk"):
    counted = reading.counted_changes.order_by("pk")
    print(json.dumps(as_json(reading) | {
        "caveats": reading.caveats,
        "unconfirmed": [each.task for each in reading.unconfirmed_tasks],
        "forecast": str(reading.forecast_date),
        "spent": reading.carried.state["spent"],
        "changes": [[each.kind, each.task, each.days, each.quote] for each in counted],
        "escalations": [each.notice.text for each in reading.escalations.all()],
    }))
"""
DATES = """
import json
from programmes.models import Programme
from reviews.ledger import ledgers_of
from reviews.models import Reading

for ledger in ledgers_of(Programme.objects.all(), Reading.objects.latest().review_date):
    now = ledger.outcome
    print(json.dumps({
        "programme": ledger.programme.reference,
        "answer": [now.verdict, now.impact_days, now.target_date, now.forecast_date],
        "tasks": {each.key: [each.start_date, each.finish_date] for each in ledger.positions},
    }, default=str))
"""

if __name__ == "__main__":
    RELEASES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        site = Installation(Path(folder), DATABASE_URL="")
        site.run("migrate")
        site.python(BUILD)
        with closing(sqlite3.connect(site.data_dir / "openclose.sqlite3")) as database:
            sql = "\n".join(database.iterdump())
        texts = {"sql": sql, "jsonl": site.python(READINGS), "dates": site.python(DATES)}
        for suffix, text in texts.items():
            with (RELEASES / f"{sys.argv[1]}.{suffix}.gz").open("xb") as file:
                file.write(gzip.compress(text.encode(), mtime=0))
