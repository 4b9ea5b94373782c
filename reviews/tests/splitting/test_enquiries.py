"""Questions are answered, and news is never lost as one."""

import json
import re

import pytest
from django.conf import settings

from reviews.splitting.enquiries import Topic, enquiry_in
from reviews.splitting.names import Store

STORES = [
    Store(1, "PRG-0042", "Leeds Trinity"),
    Store(2, "PRG-0043", "York"),
    Store(3, "PRG-0044", "Bath, Southgate"),
    Store(4, "PRG-0045", "The Oracle"),
]
TAKEN_AS = {Topic.WHY: "why", Topic.WHEN: "when", Topic.STATUS: "other", Topic.OTHER: "other"}
LABELLED = re.compile(r"(.*?)^=>([^\n]*)$", re.DOTALL | re.MULTILINE)
MARK = re.compile(r"[\[{<][\d,]+ ([^\[\]{}<>]+)[\]}>]")


@pytest.mark.parametrize("name", ["questions.txt", "more.txt"])
def test_each_question_gets_its_answer(name):
    lines = (settings.FIXTURES_DIR / "questions" / name).read_text().splitlines()[1:]
    wanted = {text: answer for answer, text in (line.split(" | ") for line in lines)}

    found = {text: enquiry_in(text, STORES) for text in wanted}

    assert {text: TAKEN_AS[x.topic] if x else "note" for text, x in found.items()} == wanted


@pytest.mark.slow
def test_nothing_that_holds_news_is_taken_for_a_question():
    news = []
    for folder in (settings.FIXTURES_DIR / "messages", settings.FIXTURES_DIR / "notes"):
        for path in folder.rglob("*.jsonl"):
            cases = map(json.loads, path.read_text().splitlines())
            news += [case["text"] for case in cases if case.get("changes") or case.get("ask")]
    for path in (settings.FIXTURES_DIR / "messages" / "train").glob("*.txt"):
        messages = LABELLED.findall(path.read_text().partition("\n---\n")[2])
        news += [MARK.sub(r"\1", text.strip()) for text, labels in messages if labels.strip()]

    assert len(news) > 10_000
    assert [text for text in news if enquiry_in(text, STORES)] == []


def test_the_store_and_the_task_are_told_apart():
    asked = enquiry_in("when do we need to order the chillers for york?", STORES)

    assert [name.stores for name in asked.names] == [(STORES[1],)]
    assert asked.subject == "chillers"


@pytest.mark.parametrize("text", ["when does York reopen?", "when is the York reopening?"])
def test_a_refits_reopening_is_its_end_and_no_task(text):
    assert enquiry_in(text, STORES).subject == ""
