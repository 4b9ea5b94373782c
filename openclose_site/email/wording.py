"""What each kind of brief says as an email."""

from collections import defaultdict
from dataclasses import replace
from typing import assert_never

from openclose_site.email.content import Content, Page, Step
from programmes.scheduling.words import counted
from reviews import rules
from reviews.messaging import digests
from reviews.messaging.briefs import (
    Answer,
    Brief,
    CheckIn,
    Digest,
    Letter,
    Line,
    Part,
    Proposal,
    Unanswered,
)
from reviews.messaging.escalations import NEEDS_NO_ANSWER
from reviews.messaging.relays import owner_to_write_to
from reviews.models import Delivery, Summary
from reviews.rules import NoticeKind
from reviews.rules.phrases import listed

# Gmail hides the end of a message of more than about 100 kB.
MOST_LINES = 60
MOST_NAMES = 12
FOR_A_HEAD: dict[str, Step] = {
    Delivery.Kind.HEAD_DIGEST: Step(Page.PORTFOLIO, "Open the portfolio"),
    Delivery.Kind.HEAD_ALERT: Step(Page.PROGRAMME, "Open the programme"),
    Delivery.Kind.HEAD_CLEAR: Step(Page.PROGRAMME, "Open the programme"),
}
WHAT_THE_PAGE_IS = (
    "Your page lists your tasks at each store, and is where you say that one has started, "
    "is done or is held up, write a note, or report that the site has stopped."
)


def content_of(delivery: Delivery, brief: Brief) -> Content:
    match brief:
        case Letter():
            return _letter(delivery, brief)
        case CheckIn():
            return _check_in(brief)
        case Digest():
            return _digest(brief)
        case Proposal():
            return _proposal(brief)
        case Unanswered():
            return _unanswered(brief)
        case Answer():
            return Content(
                "Here is the link to your page",
                paragraphs=[WHAT_THE_PAGE_IS],
                step=Step(Page.OWN, "Open your page"),
            )
        case _:
            assert_never(brief)


def _letter(delivery: Delivery, letter: Letter) -> Content:
    return Content(
        letter.headline,
        letter.programme,
        letter.passed_because,
        [letter.text] if letter.text else [],
        letter.facts,
        [_shortened(part) for part in letter.parts],
        letter.footnote,
        _way_to_answer(letter) or _way_on(delivery),
    )


def _way_to_answer(letter: Letter) -> Step | None:
    if letter.escalation and letter.escalation.kind == NoticeKind.REBASELINE_DUE:
        return Step(Page.PROGRAMME, "Re-baseline")
    if letter.escalation:
        return Step(Page.OWN, "Answer", "Say that you are on it, or give an update.")
    if letter.task or letter.block:
        return Step(Page.OWN, "Give an update")
    return None


def _way_on(delivery: Delivery) -> Step | None:
    """For a letter that asks nothing of its reader."""
    if step := FOR_A_HEAD.get(delivery.kind):
        has_login = delivery.person and delivery.person.user_id
        return step if has_login else replace(step, how="Ask whoever runs Openclose for a login.")
    escalation = delivery.escalation
    if not escalation or delivery.role != Delivery.Role.COPY or escalation.kind in NEEDS_NO_ANSWER:
        return None
    if (owner := owner_to_write_to(delivery)) is None:
        return None
    how = "What you write on your page is passed on to them, and does not count as an answer."
    return Step(Page.OWN, f"Write to {owner.name}", how)


def _check_in(check_in: CheckIn) -> Content:
    """It shows every row, since one tap answers for them all."""
    rows = [
        Line(f"{row.task.name} {row.planned}", row.task.snapshot.programme) for row in check_in.rows
    ]
    moved = [_shortened(part) for part in check_in.moved]
    if not rows:
        return Content(check_in.headline, parts=moved)
    how = "Report any that is not as planned. “All as planned” then records the rest."
    left_out = f"It does not cover {counted(check_in.left_out, 'more task')} of yours."
    return Content(
        check_in.headline,
        parts=[Part("The plan says", _by_programme(rows))],
        footnote=left_out if check_in.left_out else "",
        step=Step(Page.OWN, "Check in", how),
        later_parts=moved,
    )


def _digest(digest: Digest) -> Content:
    groups, week = digests.grouped(digest.summaries), digest.week_date
    parts = [
        Part(
            f"{group} ({len(members):,})",
            [
                Line(_standing(each, in_full=group != digests.QUIET), each.programme)
                for each in members
            ],
        )
        for group, members in groups.items()
    ]
    return Content(
        f"Your programmes, week of {week.day} {week:%b %Y}",
        paragraphs=[digests.tally(groups)],
        parts=[_shortened(part) for part in parts],
        step=Step(Page.PORTFOLIO, "Open the portfolio"),
    )


def _standing(summary: Summary, *, in_full: bool) -> str:
    said = [summary.badge.label]
    if in_full:
        said.append(summary.completion or summary.explanation)
    if summary.doubts:
        said.append(f"In doubt: {', '.join(summary.doubts)}")
    if summary.news:
        said.append(f"New since the review: {', '.join(summary.news)}")
    said += summary.remarks
    if summary.programme.confidential:
        said.append("Confidential")
    return " ".join(f"{each.removesuffix('.')}." for each in said if each)


def _proposal(proposal: Proposal) -> Content:
    change = proposal.change
    what = rules.describe(change.as_fact(), proposal.snapshot.current_plan)
    reports = f"{change.author or 'A site note'} reports this. It counts only once you confirm it."
    return Content(
        f"To confirm: {what}",
        change.programme,
        paragraphs=[reports, f"“{change.quote}”"] if change.quote else [reports],
        step=Step(Page.PROGRAMME, "Confirm or reject"),
    )


def _unanswered(unanswered: Unanswered) -> Content:
    note = unanswered.note
    return Content(
        "A possible delay needs an answer",
        note.programme,
        paragraphs=[unanswered.why, f"“{note.text}”"],
        parts=[Part("To answer", [Line(each.ask.text) for each in unanswered.questions])],
        step=Step(Page.PROGRAMME, "Answer"),
    )


def _by_programme(lines: list[Line]) -> list[Line]:
    """Each programme's lines together, in the order of its first."""
    together = defaultdict(list)
    for line in lines:
        together[line.programme].append(line)
    return [line for each in together.values() for line in each]


def _shortened(part: Part) -> Part:
    if part.run_in:
        return replace(part, lines=[Line(listed([line.text for line in part.lines], MOST_NAMES))])
    if (more := len(part.lines) - MOST_LINES) > 0:
        return replace(part, lines=[*part.lines[:MOST_LINES], Line(f"And {more:,} more.")])
    return part
