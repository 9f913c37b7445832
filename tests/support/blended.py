"""A workspace whose texts give the blend something to learn."""

import json

from cutline.workflow.demo.setup import RESPONSES


def load_demo(workspace):
    """The demo's rows and labels, with lexical scores and a `judge` that errs once in 25."""
    records = [json.loads(line) for line in RESPONSES.read_text(encoding="utf-8").splitlines()]
    for place, record in enumerate(records):
        record["verdict"] = int(record["model_label"] ^ (place % 25 == 0))
    workspace.import_rows(records, label="model_label", scores={"judge": "verdict"})
    workspace.score("lexical:token-f1", "lexical:token-recall")
