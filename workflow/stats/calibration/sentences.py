"""A model's verdict in words."""

from dataclasses import replace

from ...common.wording import digits
from ..estimation.estimate import Estimate
from ..objective import Objective
from ..pool import PoolModel
from ..risk_control.planning.outlook import Outlook
from .result import ModelResult
from .verdict import Evidence

_STRONGER = "a stronger score, such as a cross-encoder or an LLM judge"
_REVERSED_AUC = 0.35


def explained(
    result: ModelResult,
    model: PoolModel,
    objective: Objective,
    evidence: Evidence,
    outlook: Outlook | None,
) -> ModelResult:
    """`result`, which has figures, with its `sentence` and `advice`."""
    advice: str | None
    if result.verdict == "no_signal" or (_reversed(result) and result.threshold is None):
        finding, advice = _no_signal(result, model, objective)
    elif outlook and result.threshold is None:
        finding, advice = _uncertified(result, objective, evidence, outlook)
    elif result.verdict == "weak":
        finding, advice = _weak(result, objective)
    else:
        finding, advice = _usable(result, objective, evidence)
    return replace(result, sentence=" ".join(filter(None, [finding, advice])), advice=advice)


def _usable(
    result: ModelResult, objective: Objective, evidence: Evidence
) -> tuple[str, str | None]:
    figures, more = _figures(result, objective), _more_labels(result)
    if result.pinned:
        return f"Pinned by you, with no guarantee: {figures}.", None
    if result.verdict == "needs_labels" and not result.labels_needed:
        limit = "this file's sample is used up" if evidence.sampled else "the rows are too few"
        return (
            f"Not settled, as {limit}: for now {figures}.",
            "Import more rows, with both matches and mismatches among them.",
        )
    if result.verdict == "needs_labels":
        return f"Not settled, so ask for {more}: for now {figures}.", None
    if objective.guaranteed:
        assert result.point
        failed = result.point.confusion.failed_matches
        better = f" {more.capitalize()} would likely give a better cut."
        return (
            f"Certified for {_goal(objective)} at {objective.confidence:.0%} confidence: "
            f"{_cut(result)} fails {result.point.false_fail_rate:.0%} of the right answers (about "
            f"{failed:,.0f} rows), and {_false_passes(result)}."
            + (better if result.labels_needed else ""),
            None,
        )
    reason = "every row is labelled" if evidence.complete else "more labels would change little"
    return f"Ready, as {reason}: {figures}.", None


def _weak(result: ModelResult, objective: Objective) -> tuple[str, str]:
    assert result.kappa
    lead = "Weak, and pinned by you with no guarantee" if result.pinned else "Weak"
    if result.trivial:
        fault = "decides nothing"
    elif objective.kind == "cost":
        fault = "is not clearly cheaper than passing or failing everything"
    else:
        fault = f"agrees poorly with the labellers (kappa {result.kappa.value:.2f})"
    advice = f"Try {_STRONGER}."
    if result.pinned:
        advice = f"Unpin it, or try {_STRONGER}."
    elif objective.guaranteed:
        advice = f"Try a stricter target or a limit on false passes, or {_STRONGER}."
    elif result.trivial and objective.kind == "f":
        advice = f"Try the objective macro-f1, which counts both mistakes, or {_STRONGER}."
    return f"{lead}: {_cut(result)} {fault}, and {_false_passes(result)}.", advice


def _no_signal(result: ModelResult, model: PoolModel, objective: Objective) -> tuple[str, str]:
    assert result.roc_auc
    rest = f"no cut is certified, and without one, {_false_passes(result)}"
    if result.threshold is not None:
        rest = _figures(result, objective)
    auc = f"(ROC AUC {result.roc_auc.value:.2f})"
    if not _reversed(result) or model.fitted:
        finding = f"This score ranks matches hardly better than chance {auc}: {rest}."
        return finding, f"Try {_STRONGER}."
    kind, argument = ("similarity", "scores") if model.distance else ("distance", "distances")
    return (
        f"This score ranks mismatches above matches {auc}: {rest}.",
        f"If it is a {kind}, run `forget({model.name!r})` and import it with `{argument}=`.",
    )


def _uncertified(
    result: ModelResult, objective: Objective, evidence: Evidence, outlook: Outlook
) -> tuple[str, str | None]:
    goal, without = _goal(objective), f"without one, {_false_passes(result)}"
    if outlook.obstacle:
        return f"No cut is certified for {goal}, as {outlook.obstacle}; {without}.", None
    if result.labels_needed:
        step = f"ask for {_more_labels(result)}"
        return f"No cut is certified for {goal} yet, so {step}; {without}.", None
    advice = f"Loosen the target, or try {_STRONGER}."
    if outlook.nearer_target:
        nearer = outlook.nearer_target.spec
        advice = f"A proof of {nearer} is in sight: set that objective, or try {_STRONGER}."
    if result.verdict == "unreachable":
        return f"No cut of this model reaches {goal}, and {without}.", advice
    if not evidence.left:
        step = "Import more rows, or loosen the target."
        return f"These labels certify no cut for {goal}, and {without}.", step
    return f"No proof of {goal} is in sight, so no cut is certified, and {without}.", advice


def _reversed(result: ModelResult) -> bool:
    auc = result.roc_auc
    return auc is not None and auc.value < _REVERSED_AUC and auc.high < 0.5


def _goal(objective: Objective) -> str:
    if objective.kind == "false-pass":
        return f"a false pass rate of at most {objective.value:g}"
    return f"{objective.kind} {objective.value:g}"


def _cut(result: ModelResult) -> str:
    assert result.point
    cut = f"{result.operator} {digits(result.point.threshold)}"
    if result.trivial:
        return f"{cut}, which {'passes' if result.point.pass_rate else 'fails'} every row,"
    return f"{cut} (a response passes if it {result.meaning})" if result.meaning else cut


def _figures(result: ModelResult, objective: Objective) -> str:
    name, figure = ("macro-F1", result.macro_f1)
    if objective.kind != "macro-f1":
        name, figure = ("F1", result.f1)
    return f"{_cut(result)} gives {name} {_with_interval(figure)}, and {_false_passes(result)}"


def _with_interval(figure: Estimate | None) -> str:
    assert figure
    return f"{figure.value:.2f} ({figure.low:.2f} to {figure.high:.2f})"


def _false_passes(result: ModelResult) -> str:
    assert result.false_pass_rate
    return f"{result.false_pass_rate.value:.0%} of mismatches pass (the false pass rate)"


def _more_labels(result: ModelResult) -> str:
    needed = result.labels_needed
    return "one more label" if needed == 1 else f"about {needed} more labels"
