"""Whether each finding is recorded, asked about, or shown as news that gave nothing.

A wrong fact and lost bad news cost most. So only what is likely in both its kind and its task is
recorded, and bad news is asked about at a far lower chance than good.
"""

from dataclasses import replace

from reviews.reader import questions
from reviews.reader.claims import Label, Prose
from reviews.reader.findings import Finding
from reviews.reader.interface import Ask, Unclear
from reviews.reader.labelling import DOUBT, FAINT
from reviews.reader.text import Span
from reviews.rules.facts import Fact, Kind
from reviews.rules.kinds import SITE

# The least chance at which a whole fact is recorded, and at which bad news is asked about.
RECORDED, TROUBLING = 0.5, 0.18
# A long plan has near neighbours, and bad news on the wrong task is both wrong and lost.
# Its sites write at length too, where a stoppage is easily buried.
_LONG_PLAN, _TROUBLE_S_TASK, _BURIED = 25, 0.75, 0.1
_UNTRACKED, _PROBABLE = 0.5, 0.4
# Left unsaid, these cost only a reminder in the next check-in.
_MINOR = frozenset({Kind.STARTED, Kind.PERCENT, Kind.RISK})


def decide(prose: Prose, findings: list[Finding]) -> tuple[list[Fact | Ask], list[Ask]]:
    """The facts and questions; and one offer for each other sentence that looks like news."""
    asked: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: -finding.claim.chance):
        is_open = not _is_recorded(finding) and _is_worth_asking(finding, findings)
        if is_open and not any(_is_covered(finding, by=other) for other in asked):
            asked.append(finding)
    told = [finding for finding in findings if finding in asked or _is_recorded(finding)]
    found = [_question(each, prose) if each in asked else each.draft for each in told]
    heard = {finding.claim.place.clause.sentence for finding in told}
    passed_over: dict[Span, Ask] = {}
    for finding in sorted(findings, key=lambda finding: -finding.claim.chance):
        sentence = finding.claim.place.clause.sentence
        if (
            sentence not in heard
            and finding.claim.chance >= FAINT
            and not _is_nothing(finding.draft)
        ):
            passed_over.setdefault(sentence, _question(finding, prose))
    return found, [passed_over[sentence] for sentence in sorted(passed_over)]


def _is_recorded(finding: Finding) -> bool:
    return _is_clear(finding) and not finding.has_setback


def _is_clear(finding: Finding) -> bool:
    claim, draft, match = finding.claim, finding.draft, finding.match
    is_likely = claim.is_sure and claim.chance * (match.chance if match else 1) >= RECORDED
    has_task = bool(draft.task) or match is None
    if match and finding.is_trouble and len(match.likely) > _LONG_PLAN:
        has_task = has_task and match.chance >= _TROUBLE_S_TASK
    return is_likely and has_task and _has_its_value(finding) and not _is_nothing(draft)


def _has_its_value(finding: Finding) -> bool:
    draft = finding.draft
    if draft.kind is Kind.MANAGER:
        return bool(draft.name)
    return finding.is_measured or set(draft.spec.needs) <= {"task"}


def _is_nothing(draft: Fact) -> bool:
    return (draft.days == 0 and draft.kind is not Kind.BEHIND) or draft.percent == 0


def _is_worth_asking(finding: Finding, findings: list[Finding]) -> bool:
    claim, draft, match = finding.claim, finding.draft, finding.match
    if _is_clear(finding):
        return True
    if _is_nothing(draft) or _is_aside(finding, findings) or _is_an_echo(finding, findings):
        return False
    is_long = match is not None and len(match.likely) > _LONG_PLAN
    if claim.chance_of_trouble >= (_BURIED if is_long else TROUBLING):
        return True
    if claim.chance < DOUBT or draft.kind in _MINOR:
        return False
    if draft.kind in {Kind.DONE, Kind.UNBLOCKED} and match:
        # Work that the playbook does not track may finish without anyone being asked.
        return claim.chance >= 0.5 and match.chance_of_none < _UNTRACKED
    return True


def _is_covered(finding: Finding, *, by: Finding) -> bool:
    """One question will do for a sentence's doubtful bad news of one task."""
    is_same_sentence = finding.claim.place.clause.sentence == by.claim.place.clause.sentence
    is_same_task = finding.draft.task == by.draft.task
    return is_same_sentence and is_same_task and by.is_trouble and not finding.claim.is_sure


def _is_aside(finding: Finding, findings: list[Finding]) -> bool:
    """A doubtful hint, with no figure or task, adds nothing to a sentence that states its news."""
    is_hint = finding.match is not None and not (finding.is_measured or finding.draft.task)
    sentence = finding.claim.place.clause.sentence
    beside = (other for other in findings if other.claim.place.clause.sentence == sentence)
    is_told = any(other.is_trouble and _is_recorded(other) for other in beside)
    return is_hint and is_told and not finding.claim.is_sure


def _is_an_echo(finding: Finding, findings: list[Finding]) -> bool:
    """A faint hint about a task whose movement is recorded, or its finish told a second time."""
    match, draft = finding.match, finding.draft
    if match is None or not match.likely:
        return False
    task = draft.task or match.likely[0].key
    told = [other for other in findings if other.draft.task == task and _is_recorded(other)]
    if finding.claim.chance < FAINT:
        return bool(draft.task) and any(other.fullness for other in told)
    return draft.kind is Kind.DONE and any(other.draft.kind is Kind.DONE for other in told)


def _question(finding: Finding, prose: Prose) -> Ask:
    draft, match, tasks = finding.draft, finding.match, prose.note.tasks
    if finding.has_setback and draft.task:
        return questions.ask_if_finished(draft, tasks)
    if draft.kind is Kind.MANAGER and not draft.name:
        return questions.ask_manager(draft)
    if finding.claim.label is Label.PLAN:
        return questions.ask_about_plan(draft, tasks)
    if not _has_its_value(finding):
        if match and match.likely and not draft.task and match.chance >= _PROBABLE:
            draft = replace(draft, task=match.likely[0].key)  # The question names it.
        return questions.ask_amount(draft, tasks, task_words=draft.task_words)
    if match and not draft.task:
        ask = questions.ask_task(draft, match.likely, task_words=draft.task_words)
        # A thread may settle which task is meant, but not whether anything was said of it.
        return ask if finding.claim.is_sure else replace(ask, about=Unclear.MEANING)
    if (
        match
        and finding.claim.is_sure
        and match.chance < finding.claim.chance
        and draft.task != SITE
    ):
        return questions.ask_task(draft, match.likely, task_words=draft.task_words)
    return questions.ask_meaning(draft, tasks)
