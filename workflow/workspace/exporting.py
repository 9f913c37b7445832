"""Exporting a workspace's thresholds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .base import File
from .calibrating import Calibrating
from .snapshot import snapshot

if TYPE_CHECKING:
    from ..export.exporting import Exported
    from ..runtime.thresholds import Document


class Exporting(Calibrating):
    def export(
        self,
        path: File | None = None,
        *,
        format: str | None = None,
        model: str | Sequence[str] | None = None,
        by_group: bool = False,
        trust_code: bool = False,
    ) -> "Exported":
        """Render the current thresholds, and write them to `path` if it is given.

        `format` is one of json, yaml, csv, env and sql, which the suffix of `path` chooses by
        default, or a tool: promptfoo, deepeval, inspect, ragas, llamaindex, langchain or autoevals.
        `model` keeps only the models named, and `by_group` adds a threshold for each group.
        `trust_code` lets a tool's export import the Python scorer that a model names.
        An env file keeps its other settings. Any other file is replaced only if it is an earlier
        export.
        """
        from ..export.document import build
        from ..export.exporting import export

        def document() -> "Document":
            result, pool = self.calibrate(by_group=by_group), self.pool()
            rows = self.rows(pool.numbers[pool.subsample].tolist())
            return build(result, pool, self.model_sources(), rows, self.path.name)

        return export(lambda: snapshot(self, document), path, format, model, trust_code)
