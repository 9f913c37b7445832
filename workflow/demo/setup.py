"""Setting up the demo.

A language model wrote the responses in `responses.jsonl` for this project, in the manner of
five imaginary answering systems, and judged each as it wrote it. They are model-labelled:
fit for trying Cutline out, and no evidence about any model.
"""

import json
from pathlib import Path

from ...db import rows
from ...errors import InputError, ServiceError
from ..common.progress import Progress, silent
from ..scorers.catalogue import LEXICAL
from ..workspace import Workspace

RESPONSES = Path(__file__).with_name("responses.jsonl")

_BATCHES = 2


def set_up_demo(workspace: Workspace, progress: Progress = silent) -> list[str]:
    """Import, score and label two batches, leaving the rest to the user. Returns remarks.

    Whatever an earlier run did is kept.
    """
    if any(Path(name).name != RESPONSES.name for name, _ in rows.files(workspace.store)):
        raise InputError(f"{workspace.path} holds your own rows. Give the demo a file of its own.")
    notes = ["The demo's rows were written by a language model, and its labels are model-labelled."]
    workspace.import_file(RESPONSES, group="system", progress=progress)
    try:
        workspace.score(progress=progress)
    except ServiceError as error:
        notes.append(f"Going on with the lexical scores alone. {error}")
        workspace.score(*LEXICAL, progress=progress)

    records = map(json.loads, RESPONSES.read_text(encoding="utf-8").splitlines())
    judged = {record["id"]: record["model_label"] for record in records}
    for _ in range(_BATCHES - workspace.status().batches):
        batch = {row.id: judged[row.id] for row in workspace.sample()}
        workspace.add_labels(batch, who="demo (model-labelled)", source=f"file:{RESPONSES.name}")
    return notes
