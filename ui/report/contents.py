"""All that the report reads from a workspace."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

from ...workflow.dataset.browsing import Entry, Filter
from ...workflow.labelling.agreement import Agreement
from ...workflow.scorers.registry import traits_of
from ...workflow.stats.blend import BLEND
from ...workflow.stats.blend.explanation import Influence, Tradeoff
from ...workflow.stats.calibration.result import Audit, Calibration
from ...workflow.stats.rates.result import Rates, SystemComparison
from ...workflow.workspace import Workspace
from ...workflow.workspace.history import HistoryEntry
from ..changes import Change, changes, evident_pair
from .examples import worst_mistakes

COMMON_DEFAULT = 0.8
"""What is audited, for embedding scores, when the user names no threshold of their own."""

_CHANGES_EACH_WAY, _CALIBRATIONS = 3, 12


@dataclass(frozen=True)
class Contents:
    result: Calibration
    identities: dict[str, dict[str, Any]]
    audits: dict[str, Audit]
    question: str
    agreement: Agreement
    rates: Rates
    comparison: SystemComparison | None
    history: tuple[HistoryEntry, ...]
    influences: list[Influence]
    tradeoff: Tradeoff | None
    examples: dict[Filter, list[Entry]]
    explanations: dict[str, str]
    """Why the blend decided each example as it did, by row id."""
    changes: list[Change]
    """This, `examples` and `explanations` are all that comes from single rows."""


def read_contents(
    workspace: Workspace, at: float | None, model: str | None, by_group: bool, quote: bool
) -> Contents:
    """`at` is `model`'s threshold in use today. Without `quote`, no row's texts are read."""
    identities = {name: each["identity"] for name, each in workspace.model_sources().items()}
    cosines = [name for name, identity in identities.items() if traits_of(identity).cosine]
    unasked = workspace.calibrate(at=COMMON_DEFAULT).models if at is None and cosines else {}
    result = workspace.calibrate(at=at, model=model, by_group=by_group)
    audited = {name: unasked[name] for name in cosines if name in unasked} or result.models
    rates = workspace.rates()
    pair = evident_pair(workspace, list(rates.groups))
    comparison = workspace.compare(*pair) if pair else None
    influences = workspace.blend_weights()
    examples = worst_mistakes(result, workspace.browse()) if quote else {}
    explained = chain(*examples.values()) if influences and result.recommended == BLEND else ()
    return Contents(
        result=result,
        identities=identities,
        audits={name: each.audit for name, each in audited.items() if each.audit},
        question=workspace.guidelines.question,
        agreement=workspace.agreement(),
        rates=rates,
        comparison=comparison,
        history=workspace.history().entries[-_CALIBRATIONS:],
        influences=influences,
        tradeoff=workspace.cascade_tradeoff(),
        examples=examples,
        explanations={e.row.id: workspace.explain(e.row.id).sentence for e in explained},
        changes=changes(workspace, comparison, _CHANGES_EACH_WAY) if comparison and quote else [],
    )
