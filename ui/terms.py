"""The workflow's messages in the terms of the command line.

The workflow speaks to a Python caller: it names a method as `score()` and an argument as
`refresh=True` or `reference=`, in backticks. Each interface puts its own words in their place.
"""

import re
from collections.abc import Callable

_METHOD = re.compile(r"`(\w+)\(([^`]*)\)`")
_ARGUMENT = re.compile(r"`([a-z_]+=[^`]*)`")

_COMMANDS = {
    **{
        name: name
        for name in (
            *("score", "sample", "push", "pull", "status", "calibrate", "export", "pin", "forget"),
            *("rates", "compare", "history", "agreement", "report", "simulate"),
        )
    },
    "import_file": "import",
    "import_labels": "labels import",
    "export_labels": "labels export",
    "set_objective": "objective",
    "set_guidelines": "guidelines",
    "set_blend": "blend",
    "set_cascade": "cascade",
    "start_studio": "studio start",
    "stop_studio": "studio stop",
    "invite": "studio invite",
}
_FLAGS = {"all_rows": "all", "scores": "score", "distances": "distance", "path": "output"}


def reworded(
    message: str, method: Callable[[str, str], str | None], argument: Callable[[str], str]
) -> str:
    """`message` with other words for its methods and arguments. None leaves a method as it is."""
    message = _METHOD.sub(lambda found: method(found[1], found[2]) or found[0], message)
    return _ARGUMENT.sub(lambda found: argument(found[1]), message)


def for_command_line(message: str) -> str:
    """Turns `score(refresh=True)` into `cutline score --refresh`, and `id=` into --id."""
    return reworded(message, _command, _flag)


def _command(method: str, arguments: str) -> str | None:
    if method not in _COMMANDS:
        return None
    words = (_flag(each.strip()) for each in arguments.split(",") if each)
    return f"`{' '.join(['cutline', _COMMANDS[method], *words])}`"


def _flag(argument: str) -> str:
    name, named, value = argument.partition("=")
    if not named:
        return argument.strip("'\"")
    flag, value = "--" + _FLAGS.get(name, name).replace("_", "-"), value.strip("'\"")
    return flag if value in ("", "True") else f"{flag} {value}"
