"""The workflow's messages in the app's terms: its commands, keys and fields."""

from ..terms import for_command_line, reworded
from .commands import COMMANDS

_STEPS = {
    "import_file": "data.import_rows",
    "import_labels": "data.import_labels",
    "score": "data.score",
    "forget": "data.forget",
    "set_objective": "data.set_objective",
    "set_blend": "data.set_blend",
    "set_cascade": "data.set_cascade",
    "sample": "studio.draw",
    "push": "studio.send",
    "pull": "studio.pull",
    "set_guidelines": "studio.edit_wording",
    "start_studio": "studio.start",
    "stop_studio": "studio.stop",
    "invite": "studio.invite",
    "report": "files.report",
    "export_labels": "files.labels",
}
_FIELDS = ("id", "question", "reference", "response", "group", "label", "run", "match")


def for_app(message: str) -> str:
    """Turns `score()` into “Score with models” (e). What the app lacks is named as a command."""
    return reworded(message, _command, _field)


def _command(method: str, arguments: str) -> str:
    if method not in _STEPS or "=" in arguments:
        return for_command_line(f"`{method}({arguments})`")
    command = COMMANDS[_STEPS[method]]
    about = f" with {arguments}" if arguments else ""
    return f"“{command.title}” ({command.key or '^p'}){about}"


def _field(argument: str) -> str:
    name, _, value = argument.partition("=")
    if name in _FIELDS and not value:
        return f"the {name.capitalize()} field"
    return f"{for_command_line(f'`{argument}`')} on the command line"
