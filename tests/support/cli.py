"""Running the command line, in this process for speed or as the installed program."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from cutline.ui.cli import main

PROGRAM = str(Path(sys.executable).with_name("cutline"))


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def cutline(*arguments):
    out, err = io.StringIO(), io.StringIO()
    try:
        with redirect_stdout(out), redirect_stderr(err):
            main([str(argument) for argument in arguments])
    except SystemExit as stop:
        return Outcome(stop.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("the command line always exits")


def installed(*arguments, program=PROGRAM, **options):
    command = [program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    return Outcome(done.returncode, done.stdout, done.stderr)
