"""`python -m benchmarks.tools [TOOL...]` exits with 1 if a tool and `cutline apply` disagree.

One workspace holds a model of each kind. An embeddings server on loopback, backed by the real local
model, also shows whether a tool asks about a text that Cutline did not: other preprocessing.
`--quick` leaves out the cross-encoder, which takes most of the time.
"""

import json
import os
import random
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cutline import Workspace
from support.embeddings_server import EmbeddingsServer, real_model

from ..speed.figure import CUTLINE, POOLS
from ..tables import header, line
from .installing import PACKAGES, install
from .running import Decisions, decisions, output_of

Row = dict[str, Any]

JUDGED, LABELLED = 40, 120
DEMO = Path(__file__).parents[2] / "workflow" / "demo" / "responses.jsonl"
AWKWARD = {
    "empty": ("Lisbon", ""),
    "blank": ("Lisbon", " \n"),
    "identical": ("Lisbon", "Lisbon"),
    "newlines": ("the port\nof Lisbon", "Lisbon,\r\n\nby its port\n"),
    "markup": ('<b>R&D</b> isn\'t "free"', "{{ R&D }} is not <i>free</i>"),
    "number": ("007", "7"),
    "chinese": ("里斯本", "首都是里斯本。"),
    "reasoning": ("Canberra", "<think>Maybe Canberra? No.</think> A long way off."),
    "over-long": ("Lisbon", "It is Lisbon. " * 300),
}
PREFIX = "query: "
SERVER_CHARACTERS = 4000
OWN_SCORER = """\
def overlap(question, references, response):
    words = set(response.lower().split())
    return max(len(words.intersection(text.lower().split())) for text in references)
"""


def sample_rows() -> list[Row]:
    """`verdict` stands for an imported judge, and agrees with nine labels in ten."""
    pool = POOLS / "evouna_nq.jsonl"
    source, label = (pool, "human") if pool.exists() else (DEMO, "model_label")
    print(f"Rows from {source.name}, and {len(AWKWARD)} awkward ones.\n")
    records, rng = list(map(json.loads, source.read_bytes().splitlines())), random.Random(0)
    rows = [
        {key: record[key] for key in ("id", "question", "reference", "response")}
        | {"label": int(record[label]), "verdict": int(record[label]) ^ (rng.random() < 0.1)}
        for record in rng.sample(records, LABELLED + JUDGED)
    ]
    rows += [
        {"id": id_, "question": "Where?", "reference": a, "response": b, "verdict": 1}
        for id_, (a, b) in AWKWARD.items()
    ]
    return [row | {"id": str(row["id"]), "reference": _listed(row["reference"])} for row in rows]


def calibrate(workspace: Workspace, rows: list[Row], folder: Path, quick: bool) -> list[str]:
    """Score a model of each kind, and return their names."""
    # The row with the most references calibrates too, since promptfoo's export allows that many.
    fullest = max(rows, key=lambda row: len(row["reference"]))
    labelled = list({row["id"]: row for row in (*rows[:LABELLED], fullest)}.values())
    workspace.import_rows(labelled, label="label", scores={"judge": "verdict"})
    workspace.score(*(("lexical:token-recall", "local:all-MiniLM-L6-v2") if quick else ()))
    workspace.score("openai:minilm", name="served", prefix=PREFIX, dimensions=256, yes=True)
    (folder / "own_scorer.py").write_text(OWN_SCORER)
    sys.path.append(str(folder))
    workspace.score("python:own_scorer:overlap", name="python")
    workspace.set_cascade("judge")
    for name, model in workspace.calibrate().models.items():
        if not model.exportable:  # Any cut will do to compare decisions by.
            workspace.pin(name, 0.3)
    return list(workspace.export(folder / "thresholds.json").models)


def applied(folder: Path, models: list[str]) -> Decisions:
    command = [CUTLINE, "apply", "rows.json", "--thresholds", "thresholds.json", "--json"]
    rows = json.loads(output_of([*command, "--all-models", "--trust-code"], folder))["decisions"]
    return {name: {row["id"]: row[f"{name} decision"] == "pass" for row in rows} for name in models}


def _listed(references: str | list[str]) -> list[str]:
    return [references] if isinstance(references, str) else references


def main(arguments: list[str]) -> bool:
    tools, quick = [each for each in arguments if each != "--quick"], "--quick" in arguments
    if unknown := set(tools) - set(PACKAGES):
        sys.exit(f"No such tool: {', '.join(unknown)}. Choose from {', '.join(PACKAGES)}.")
    programs = {tool: install(tool) for tool in tools or PACKAGES}
    rows, model, agreed = sample_rows(), real_model(), True
    vector = cache(lambda text: model([text])[0])
    server = EmbeddingsServer(lambda texts: list(map(vector, texts)))
    server.max_characters = SERVER_CHARACTERS
    with server, TemporaryDirectory() as name, Workspace(Path(name, "cutline.db")) as workspace:
        os.environ |= {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "loopback"}
        folder = Path(name)
        (folder / "rows.json").write_text(json.dumps(rows[LABELLED:]))
        ours = applied(folder, calibrate(workspace, rows, folder, quick))
        our_texts = {*server.billed, PREFIX.strip()}
        print(f"Models: {', '.join(ours)}.\n")
        print(
            *header(["tool", "models", "decisions", "passes", "that differ", "other texts"]),
            sep="\n",
        )
        for tool, program in programs.items():
            server.billed.clear()
            compared = [
                (name, id_, decision)
                for theirs in decisions(tool, program, workspace, folder)
                for name, own in theirs.items()
                for id_, decision in own.items()
                # promptfoo's `similar` cannot split a text that the server refuses.
                if (tool, name, id_) != ("promptfoo", "served", "over-long")
            ]
            wrong = [(name, id_) for name, id_, decision in compared if decision != ours[name][id_]]
            strange = [
                text
                for text in set(server.billed) - our_texts
                if text.strip() not in our_texts
                and text.removeprefix(PREFIX) not in AWKWARD["over-long"][1]
            ]
            names, _, passed = zip(*compared, strict=True)
            counts = len(set(names)), len(compared), passed.count(True), len(wrong), len(strange)
            print(line((PACKAGES[tool][0], *counts)), flush=True)
            if wrong or strange:
                print(*(f"{fault[:10]!r:.1000}" for fault in (wrong, strange)), file=sys.stderr)
                agreed = False
    return agreed


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1:]) else 1)
