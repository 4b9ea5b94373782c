"""Whatever happens to a programme, every surface says what a replay of its changes says."""

import csv
import io
import re
from dataclasses import dataclass, replace
from datetime import date, timedelta

import pytest
from django.urls import reverse
from openpyxl import load_workbook

from openclose_site.tests.pages.reading import page, table_of, words
from programmes import roles
from programmes.tests.factories import (
    ProgrammeFactory,
    UserFactory,
    allowance_plan,
    network_plan,
)
from reviews.actions.weekly import run_review
from reviews.messaging.briefing import brief_of
from reviews.rules import Outcome
from reviews.tests.histories import History, replay
from reviews.timetable import due_slots
from slackbot import jobs
from slackbot.models import Delivery
from slackbot.tests import slack_user
from slackbot.tests.conftest import join, maya, slack  # noqa: F401
from slackbot.wording import message_for

pytestmark = pytest.mark.slow


STEPS = 30
LABELS = {
    "CRITICAL_PATH_SLIP": "Date is slipping",
    "FLOAT_EXHAUSTED": "Out of float",
    "DATE_MOVED": "Date moved",
    "SLIP_ABSORBED": "Slip absorbed",
    "ON_TRACK": "On track",
}


def soon_due():
    plan = allowance_plan()
    tasks = (
        replace(task, baseline_finish_date=task.baseline_finish_date - timedelta(70))
        for task in plan.tasks
    )
    return replace(plan, tasks=tuple(tasks), target_date=date(2027, 5, 3))


@dataclass
class Truth:
    outcome: Outcome
    label: str
    # Those that follow from the rows alone. Every surface must show each.
    doubts: list[str]

    @classmethod
    def of(cls, programme):
        state, outcome = replay(programme)
        if state.complete_date:
            label = "Complete"
        elif programme.status == "on_hold":
            label = "On hold"
        elif any(block.critical for block in outcome.blocks):
            label = "Blocked"
        elif outcome.verdict != "CRITICAL_PATH_SLIP" and any(
            task.moves_target for task in outcome.unconfirmed
        ):
            label = "Unconfirmed"
        else:
            label = LABELS[outcome.verdict]
        counts = {
            "unconfirmed task": sum(not task.start_date for task in outcome.unconfirmed),
            "unread note": programme.notes.filter(status="unread").count(),
            "waiting proposal": programme.changes.filter(status="proposed").count(),
        }
        doubts = [f"{n} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n]
        doubts += ["not reported started"] * any(task.start_date for task in outcome.unconfirmed)
        doubts += ["blocked since"] * bool(outcome.blocks)
        return cls(outcome, label, doubts + ["Review overdue"] * len(due_slots()))

    @property
    def forecast(self):
        return "No earlier than " * self.outcome.blocked + shown(self.outcome.forecast_date)

    def check(self, text, *more):
        """The text has the label and no other, each doubt and no other of its kind, and `more`."""
        labels = "|".join([*LABELS.values(), "Complete", "On hold", "Unconfirmed", "Blocked"])
        assert re.search(labels, text)[0] == self.label, text
        doubts = r"\d+ (?:unconfirmed task|unread note|waiting proposal)s?|Review overdue"
        doubts += "|not reported started|blocked since"
        assert set(re.findall(doubts, text)) == set(self.doubts), text
        assert [each for each in more if each not in text] == [], text


def shown(day):
    return f"{day.day} {day:%b %Y}"


def portfolio(client, programme, truth):
    now, query = truth.outcome, {"q": programme.store}
    [row] = table_of(client.get(reverse("portfolio"), query), "portfolio")
    truth.check(row[1])
    assert row[2].partition(" Drift")[0] == shown(now.target_date)
    assert row[3].lower() == truth.forecast.lower()
    assert int(re.match(r"[+−]?\d*", row[4])[0].replace("−", "-") or 0) == now.impact_days
    assert row[5].startswith(now.binding_task_name or "None")
    assert row[5].endswith(now.owner)


def pack(client, programme, truth):
    def get(**query):
        return client.get(reverse("board-pack"), {"q": programme.store, **query})

    if "Review overdue" in truth.doubts:
        assert get().status_code == get(format="csv").status_code == 409
        return
    now = truth.outcome
    [row] = table_of(get(), "portfolio")
    truth.check(row[1])
    assert row[3].lower() == truth.forecast.lower()
    [line] = csv.DictReader(io.StringIO(get(format="csv").content.decode("utf-8-sig")))
    header, cells = load_workbook(io.BytesIO(get(format="xlsx").content)).active.values
    texts = ["" if cell is None else str(cell).removesuffix(" 00:00:00") for cell in cells]
    wanted = {
        "Verdict": now.verdict,
        "Target": now.target_date,
        "Forecast": now.forecast_date,
        "Impact (days)": now.impact_days,
        "Late tasks": now.late_count,
        "Owner": now.owner,
        "Why": now.rationale,
        "As of": programme.today(),
    }
    for sheet in (line, dict(zip(header, texts, strict=True))):
        truth.check(f"{sheet['Standing']} {sheet['Warnings']}")
        assert {title: sheet[title] for title in wanted} == {t: str(v) for t, v in wanted.items()}


def programme_page(client, programme, truth):
    markup = client.get(page("programme", programme)).text
    card = words(re.search(r'<h2 id="now">.*?</section>', markup, re.S)[0])
    truth.check(card, truth.outcome.rationale, f"Target {shown(truth.outcome.target_date)}")


def admin_list(client, programme, truth):
    response = client.get(reverse("admin:programmes_programme_changelist"))
    row = words(response.text.partition("<tbody")[2].partition("</tbody>")[0].partition(">")[2])
    truth.check(row, programme.store)
    [listed] = response.context["cl"].result_list
    assert listed.summary.forecast_date == truth.outcome.forecast_date


def api(client, programme, truth):
    now = truth.outcome
    wanted = {
        "verdict": now.verdict,
        "binding_task": now.binding_task or "NONE",
        "owner": now.owner,
        "date_impact_days": now.impact_days,
        "rationale": now.rationale,
        "target_date": str(now.target_date),
        "forecast_date": str(now.forecast_date),
        "late_count": now.late_count,
        "flagged": now.flagged,
        "no_earlier_than": now.blocked,
        "least_float_days": now.least_float_days,
    }
    [listed] = client.get("/api/v1/programmes").json()["items"]
    for answer in (listed, client.get(f"/api/v1/programmes/{programme.reference}").json()):
        truth.check(" · ".join([answer["now"]["label"], *answer["now"]["doubts"]]))
        assert {name: answer["now"][name] for name in wanted} == wanted
        blocks = [(each["task"], each["lost_days"]) for each in answer["now"]["blocks"]]
        assert blocks == [(each.task, each.lost_days) for each in now.blocks]
        assert [each["task"] for each in answer["now"]["risks"]] == [r.task for r in now.risks]


@pytest.mark.parametrize(("plan", "seed"), [(network_plan, 1), (soon_due, 2), (network_plan, 3)])
def test_every_surface_agrees_with_a_replay(client, clock, maya, plan, seed):  # noqa: F811
    programme = ProgrammeFactory(plan=plan(), manager=maya.person, time_zone="Pacific/Auckland")
    administrator = UserFactory(role=roles.ADMINISTRATOR)
    run_review()
    jobs.deliver()
    digest = Delivery.objects.get(kind=Delivery.Kind.DIGEST)

    def slack_status(client, programme, truth):
        text = slack_user.text_of(maya.command(f"status {programme.reference}")["blocks"])
        said = truth.label == "Complete" or truth.outcome.rationale in text
        truth.check(text, truth.outcome.owner)
        assert said, text

    def slack_digest(client, programme, truth):
        text = slack_user.text_of(message_for(digest, brief_of(digest)).blocks)
        if "Quiet, on track" in text:
            assert (truth.label in ("On track", "Slip absorbed"), truth.doubts) == (True, [])
        else:
            truth.check(text.partition("•")[2])

    surfaces = [portfolio, pack, programme_page, admin_list, api, slack_status, slack_digest]
    history, labels, packs = History(programme, clock, seed), set(), 0
    for _ in range(STEPS):
        print(history.step())
        client.force_login(administrator)
        truth = Truth.of(history.programme)
        # Each takes its turn to be the one that finds the summary stale.
        for surface in history.random.sample(surfaces, len(surfaces)):
            surface(client, history.programme, truth)
        labels.add(truth.label)
        packs += "Review overdue" not in truth.doubts
    assert packs >= STEPS // 2  # The rest were refused, for an overdue review.
    assert len(labels) >= 4
    assert {"On track", "Blocked", "Complete"} <= labels
