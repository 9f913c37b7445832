"""A user's own Python function as a scorer."""

import ast
import hashlib
import inspect
import math
import sys
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import invalidate_caches
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

from ...errors import InputError
from .protocol import Context, Item, Options, Scorer, Scores, Spec, Tick, Traits

Function = Callable[..., Any]
"""Takes `question`, `references` and `response`, and returns a number, or None for no score."""

_ARGUMENTS = ("question", "references", "response")


@dataclass(frozen=True)
class FunctionSpec(Spec):
    kind = "python"

    model: str
    """`MODULE:FUNCTION`."""
    name: str = ""
    """The model's name, under which `Context.functions` may supply the function."""

    @classmethod
    def parse(cls, model: str, options: Options) -> Self:
        module, _, function = model.partition(":")
        if not all(part.isidentifier() for part in (*module.split("."), *function.split("."))):
            raise InputError(
                f"'python:{model}' is not a model. Name a function as python:MODULE:FUNCTION."
            )
        return cls(model, options.name)

    @classmethod
    def of(cls, function: Function, name: str) -> Self:
        named = function if hasattr(function, "__qualname__") else type(function)
        return cls(f"{named.__module__}:{named.__qualname__}", name)

    @property
    def traits(self) -> Traits:
        return Traits(
            meaning=f"comes from the Python function {self.model}",
            runs_code=True,
            reads_question=True,
            needs_reference=False,
        )

    @property
    def cache_key(self) -> str:
        return f"python:{self.model}"

    def build(self, context: Context) -> Scorer:
        if self.name in context.functions:
            return FunctionScorer(self, context.functions[self.name])
        if "<" in self.model or self.model.startswith("__main__:"):
            raise InputError(
                f"The function of {self.name} ({self.model}) is in no module that can be imported. "
                "Hand it over again from Python, or move it to a module and score with that."
            )
        context.require_trust(self.model)
        return FunctionScorer(self, self._imported())

    def _imported(self) -> Function:
        """The current folder is searched last, as it is not on the path of an installed command."""
        folder = str(Path.cwd())
        sys.path.append(folder)
        try:
            invalidate_caches()
            function: Function = resolve_name(self.model)
        except (Exception, SystemExit) as error:
            raise InputError(f"{self.model} cannot be imported: {_brief(error)}.") from error
        finally:
            del sys.path[-1 - sys.path[::-1].index(folder)]
        if not callable(function):
            raise InputError(f"{self.model} is not a function.")
        return function


class FunctionScorer(Scorer):
    batch_texts = 128  # A function may be slow, and its scores are stored a batch at a time.

    def __init__(self, spec: FunctionSpec, function: Function) -> None:
        super().__init__(spec)
        self._function, self._name = function, spec.model
        self._call = _caller(function, spec.model)

    def score_batch(self, items: Sequence[Item], tick: Tick) -> Scores:
        import numpy as np

        values = []
        for item in items:
            values.append(self._score(item))
            tick()
        return Scores(np.array(values))

    def fingerprint(self, tick: Tick = lambda: None) -> list[float]:
        """A hash of the function's own code, less its name, comments, layout and docstring."""
        try:
            (node,) = ast.parse(textwrap.dedent(inspect.getsource(self._function))).body
        except (OSError, TypeError, SyntaxError, ValueError):
            return []
        if not isinstance(node, ast.FunctionDef) or self._function.__name__ == "<lambda>":
            return []
        body = node.body[ast.get_docstring(node) is not None :]
        code = "\n".join(map(ast.unparse, [*node.args.defaults, *body]))
        # Python's versions differ in the quotes and brackets that they write.
        bare = code.translate(str.maketrans("", "", "'\"()"))
        return list(map(float, hashlib.sha256(bare.encode()).digest()[:8]))

    def _score(self, item: Item) -> float:
        try:
            value = self._call(item.question, list(item.references), item.response)
        except Exception as error:
            raise InputError(
                f"{self._name} failed on the response {item.response[:40]!r}: {_brief(error)}."
            ) from error
        if value is None:
            return math.nan
        try:
            if not isinstance(value, str | bytes):
                return float(value)
        except (TypeError, ValueError, OverflowError):
            pass
        raise InputError(f"{self._name} must return a number or None, not {value!r:.60}.")


def _caller(function: Function, name: str) -> Function:
    """Calls by keyword with the arguments that the function names, or else with all in order."""
    if inspect.iscoroutinefunction(function):
        raise InputError(f"{name} is asynchronous. Wrap it in a function that returns the number.")
    try:
        signature = inspect.signature(function)
    except ValueError:
        return function
    open_ended = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
    named = [each for each in _ARGUMENTS if open_ended or each in signature.parameters]
    if named and _accepts(signature, **dict.fromkeys(named)):
        places = {each: _ARGUMENTS.index(each) for each in named}
        return lambda *given: function(**{each: given[place] for each, place in places.items()})
    if _accepts(signature, *_ARGUMENTS):
        return function
    raise InputError(f"{name} must take question, references and response, not {signature}.")


def _accepts(signature: inspect.Signature, *arguments: object, **keywords: object) -> bool:
    try:
        signature.bind(*arguments, **keywords)
    except TypeError:
        return False
    return True


def _brief(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:200].rstrip(".")
