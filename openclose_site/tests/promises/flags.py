"""The commands' arguments as data. `make promises` records additions in flags.json."""

import argparse
import json
from pathlib import Path

import django
from django.core.management import BaseCommand, get_commands, load_command_class

RECORD = Path(__file__).with_name("flags.json")
OUR_APPS = ("openclose_site", "programmes", "reviews", "slackbot", "evals")
# How many values an argument may take, as (least, most).
COUNTS = {None: (1, 1), "?": (0, 1), "*": (0, 999), "+": (1, 999)}


def current():
    every_command_s = set(_arguments(BaseCommand().create_parser("", "")))
    commands = {}
    for name, app in sorted(get_commands().items()):
        if app in OUR_APPS:
            parser = load_command_class(app, name).create_parser("openclose", name)
            commands |= _commands(name, parser, every_command_s)
    return commands


def broken(promised, commands):
    """Each way in which a call that worked against `promised` could now fail."""
    for name, arguments in promised.items():
        if name not in commands:
            yield f"{name} is gone"
            continue
        for flag, now in commands[name].items():
            if now["required"] and not arguments.get(flag, {}).get("required"):
                yield f"{name} now requires {flag}"
        for flag, was in arguments.items():
            if flag not in commands[name]:
                yield f"{name} {flag} is gone"
            elif _is_narrower(commands[name][flag], was):
                yield f"{name} {flag} accepts less"


def _is_narrower(now, was):
    fewer_choices = now["choices"] and not set(was["choices"] or [None]) <= set(now["choices"])
    return (
        fewer_choices
        or now["least"] > was["least"]
        or now["most"] < was["most"]
        or (was["repeats"] and not now["repeats"])
        or now["type"] not in (was["type"], "str")
    )


def _commands(name, parser, common):
    commands = {name: {k: v for k, v in _arguments(parser).items() if k not in common}}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, subparser in action.choices.items():
                commands |= _commands(f"{name} {word}", subparser, common)
    return commands


def _arguments(parser):
    arguments, positions = {}, iter(range(1, 99))
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            continue
        least, most = COUNTS.get(action.nargs, (action.nargs, action.nargs))
        for flag in action.option_strings or [f"argument {next(positions)}"]:
            arguments[flag] = {
                "required": action.required and least > 0,
                "least": least,
                "most": most,
                "repeats": isinstance(action, argparse._AppendAction),
                "choices": action.choices and sorted(map(str, action.choices)),
                "type": action.type.__name__ if action.type in (int, float) else "str",
            }
    return arguments


if __name__ == "__main__":
    django.setup()
    if RECORD.exists() and (faults := list(broken(json.loads(RECORD.read_text()), current()))):
        raise SystemExit("\n".join(faults))
    lines = (f"  {json.dumps(name)}: {json.dumps(flags)}" for name, flags in current().items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
