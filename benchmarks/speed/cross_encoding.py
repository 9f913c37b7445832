"""A cross-encoder, and `apply` of the default blend, beside sentence-transformers.

Each side is a whole process. The peer runs the same model, under the interpreter of `scoring`.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cutline import Item, Workspace
from cutline.db import scores
from cutline.workflow.scorers.catalogue import CROSS_ENCODER
from cutline.workflow.scorers.cross_encoder import inference_pairs

from .. import scored
from .figure import CUTLINE, Figure, run

ROWS = 1000
_PEER = """
import json, sys
from sentence_transformers import CrossEncoder
logits = CrossEncoder(sys.argv[1], device="cpu").predict(json.load(open(sys.argv[2])))
json.dump(logits.tolist(), open(sys.argv[3], "w"))
"""


def measure(scratch: Path) -> Iterator[Figure]:
    from .scoring import peers_python

    python, thresholds = peers_python(scratch), scratch / "thresholds.json"
    data, path, rows = scratch / "rows.jsonl", scratch / "a.db", scored.records("evouna_nq")[:ROWS]
    data.write_text("".join(json.dumps(row) + "\n" for row in rows))
    with scored.workspace("evouna_nq") as workspace:
        workspace.export(thresholds, model="blend")
    run(CUTLINE, "-w", path, "import", data)
    ours = run(CUTLINE, "-w", path, "score", CROSS_ENCODER, "--all").seconds
    applying = run(CUTLINE, "apply", data, "--thresholds", thresholds).seconds

    def peer(pairs: list[tuple[str, str]]) -> tuple[float, np.ndarray]:
        given, found = scratch / "pairs.json", scratch / "logits.json"
        given.write_text(json.dumps(pairs))
        usage = run(python, "-c", _PEER, CROSS_ENCODER.partition(":")[2], given, found)
        return usage.seconds, np.array(json.loads(found.read_text()))

    items = [Item(row["question"], row["reference"], row["response"]).cleaned() for row in rows]
    same, logits = peer([pair for item in items for pair in inference_pairs(item)[:2]])
    with Workspace(path) as workspace:
        odds = scores.read_outputs(workspace.store, CROSS_ENCODER)["entails_reference"]
    theirs = logits[::2, 1] - np.logaddexp(logits[::2, 0], logits[::2, 2])
    assert np.corrcoef(odds, theirs)[0, 1] > 0.99
    plain = [(f"{i.question} {i.response}", f"{i.question} {i.references[0]}") for i in items]
    once, _ = peer(plain)
    for work, seconds in (("cross-encoder scoring", ours), ("`apply` of the blend", applying)):
        work = f"{work}, {ROWS:,} rows of evouna_nq"
        yield Figure(work, seconds, "s", "sentence-transformers on the same pairs", same)
        yield Figure(work, seconds, "s", "the same on one uncut pair a row", once)
