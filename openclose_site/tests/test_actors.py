"""An action with no actor acts as the system, so whatever answers a user must pass one."""

import ast
import inspect
from functools import reduce
from importlib import import_module
from pathlib import Path

import openclose_site

ROOT = Path(openclose_site.__file__).parent.parent
SURFACES = (
    "*/admin.py",
    "*/admin/*.py",
    "openclose_site/api/**/*.py",
    "openclose_site/desk/**/*.py",
    "openclose_site/pages/**/*.py",
    "openclose_site/personal/**/*.py",
    "openclose_site/wizard/**/*.py",
    "slackbot/bolt.py",
    "slackbot/listeners/*.py",
)
# What sits among the actions but needs no right: it records nothing, or reads a stored note.
NEED_NO_ACTOR = {
    "duties_of",
    "lock",
    "new_programme",
    "next_baseline_plan",
    "plan_from_playbook",
    "read_note",
    "refuse_if_ended",
    "refuse_if_too_long",
    "revoking",
    "touch_programmes_of",
    "try_changes",
    "try_update",
}


def action_calls(source, names):
    """Each call of an action, as its name, its line and whether it is given an actor."""
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and _is_action(function := _resolved(call.func, names)):
            given = {each.arg: ast.unparse(each.value) for each in call.keywords}
            yield function.__name__, call.lineno, given.get("actor", "None") != "None"


def _resolved(node, names):
    first, *rest = ast.unparse(node).split(".")
    return reduce(lambda found, name: getattr(found, name, None), rest, names.get(first))


def _is_action(function):
    if not inspect.isfunction(function) or function.__name__ in NEED_NO_ACTOR:
        return False
    actor = inspect.signature(function).parameters.get("actor")
    return ".actions." in function.__module__ or (actor and actor.kind is actor.KEYWORD_ONLY)


def test_every_view_listener_endpoint_and_admin_passes_an_actor():
    paths = [path for pattern in SURFACES for path in ROOT.glob(pattern)]
    calls = []
    for path in paths:
        module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
        calls += [(module.__name__, *call) for call in action_calls(path.read_text(), vars(module))]

    assert [call for *call, has_actor in calls if not has_actor] == []
    assert {"rebaseline", "post_note", "import_file", "set_status"} <= {call[1] for call in calls}
    assert all(any(ROOT.glob(pattern)) for pattern in SURFACES)


def test_a_call_without_an_actor_is_caught():
    actions = import_module("programmes.actions.programmes")
    source = """\
set_status(programme=it, actor=request.user)
set_status(programme=it)
actions.put_on_schedule(programme=it, actor=None)
actions.record_status(programme=it)
actions.lock(it)
"""

    assert list(action_calls(source, {"actions": actions, "set_status": actions.set_status})) == [
        ("set_status", 1, True),
        ("set_status", 2, False),
        ("put_on_schedule", 3, False),
        ("record_status", 4, False),
    ]
