"""Ending a command at a random point. KILL_ROUNDS=10 runs ten times as many kills."""

import itertools
import multiprocessing
import os
import random
import signal
import sys

from support.cli import cutline

ROUNDS = int(os.environ.get("KILL_ROUNDS", 1))
_PATIENCE = 30

_FORK = multiprocessing.get_context("fork")  # The child starts with the slow imports done.


class Killer:
    """Runs commands in a child that signals itself, with SIGKILL and Ctrl-C by turns.

    A point is a count of function calls and returns, in any library, rather than a time, so
    the points spread over the whole command however busy the machine is.
    """

    def __init__(self, kills):
        self._left = kills * ROUNDS
        self._random = random.Random(0)
        self._length = 0

    @property
    def done(self):
        return self._left == 0

    def run(self, *command):
        """A run that ends before its point, as the first does, tells how long the command is."""
        point = self._random.randrange(self._length) if self._length else -1
        kill = (signal.SIGKILL, signal.SIGINT)[self._left % 2]
        length = _FORK.RawValue("q", 0)
        child = _FORK.Process(target=_run_until, args=(command, point, kill, length))
        child.start()
        child.join()
        if child.exitcode != 0:
            assert child.exitcode == (130 if kill == signal.SIGINT else -kill)
            self._left -= 1
        elif length.value != point + 1:  # Python ignores a Ctrl-C that falls in a finaliser.
            self._length = length.value


def _run_until(command, point, kill, length):
    events = itertools.count()

    def count(frame, event, argument):
        if next(events) == point:
            # A Ctrl-C just as httpcore takes its lock leaves it held, and a user presses again.
            signal.setitimer(signal.ITIMER_REAL, _PATIENCE, _PATIENCE)
            os.kill(os.getpid(), kill)

    for interrupt in (signal.SIGINT, signal.SIGALRM):
        signal.signal(interrupt, signal.default_int_handler)
    sys.setprofile(count)
    outcome = cutline(*command)
    sys.setprofile(None)
    signal.setitimer(signal.ITIMER_REAL, 0)
    length.value = next(events)
    sys.exit(outcome.status)
