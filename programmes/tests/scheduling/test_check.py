import pytest

from programmes.scheduling.amendments import AddTask, CutLink, DropTask, SetDuration, SetLink
from programmes.scheduling.check import check_amendments, check_plan
from programmes.scheduling.plan import Method, Plan, Task
from programmes.tests.scheduling.plans import link, march, plan, task


def messages(problems, blocking):
    return [problem.message for problem in problems if problem.blocking is blocking]


def test_a_sound_plan_has_no_problems():
    assert (
        check_plan(plan(task("A", 2), task("B", 1, "A"), target_date=march(3), end_key="B")) == []
    )


def test_every_blocking_problem_is_named_at_once():
    loop = task("A", 1, "C"), task("B", 1, "A"), task("C", 1, "B"), task("BEHIND", 1, "C")
    others = task("SELF", 1, "SELF", "BEHIND"), task("X", -1, "NOPE"), task("Y", 1), task("Y", 1)

    assert messages(check_plan(plan(*loop, *others, end_key="OPEN")), True) == [
        "2 tasks have the id Y.",
        "X waits for NOPE, which is not in the plan.",
        "These tasks wait for each other in a loop: A -> B -> C -> A.",
        "These tasks wait for each other in a loop: SELF -> SELF.",
        "The end task, OPEN, is not in the plan.",
        "X has a negative duration.",
    ]


def test_a_loop_of_thousands_is_named_in_full():
    (problem,) = check_plan(plan(*(task(str(n), 1, str((n - 1) % 3000)) for n in range(3000))))

    assert problem.message.count("->") == 3000


def test_warnings_do_not_block():
    tasks = task("A", 5, deadline_date=march(4)), task("X", 9, owner="")

    assert messages(check_plan(plan(*tasks, end_key="A", target_date=march(3))), False) == [
        "X does not lead to A, so it drives nothing.",
        "The target of 2027-03-03 cannot be met: the earliest finish is 2027-03-05, 2 days later.",
        "A's deadline of 2027-03-04 cannot be met: the earliest finish is 2027-03-05, 1 day later.",
        "X has no owner.",
    ]


def test_a_playbook_needs_roles_and_durations():
    playbook = Plan((Task("A", role="Legal"), Task("B", duration_days=1)))

    assert messages(check_plan(playbook), False) == ["A has no duration on file.", "B has no role."]


def test_an_allowance_plan_says_what_is_not_on_file():
    tasks = (
        Task("A", owner="Jo", float_days=0),
        Task("B", owner="Jo", baseline_finish_date=march(9)),
    )

    assert messages(
        check_plan(Plan(tasks, Method.ALLOWANCE, None, march(8), chain=None)), False
    ) == [
        "The dependency map is not on file.",
        "A has no baseline finish on file.",
        "B has no float on file.",
        "B is due on 2027-03-09, after the target of 2027-03-08.",
    ]


@pytest.mark.parametrize(
    ("amendment", "message"),
    [
        (SetLink("A", link("B")), "These tasks wait for each other in a loop: A -> B -> A."),
        (SetDuration("Z", 1), "Z is not a task in the plan."),
        (CutLink("A", "B"), "A does not wait for B."),
        (AddTask(task("A", 1)), "The plan already has a task A."),
        (AddTask(task("C", 1), ("Z",)), "Z is not a task in the plan."),
        (DropTask("B"), "The end task, B, is not in the plan."),
    ],
)
def test_an_amendment_that_would_break_the_plan_is_refused(amendment, message):
    sound = plan(task("A", 1), task("B", 1, "A"), end_key="B")

    assert messages(check_amendments(sound, [amendment]), True) == [message]
