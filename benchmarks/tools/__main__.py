"""`python -m benchmarks.tools [TOOL...]` exits with 1 if a tool and `cutline apply` disagree.

An embeddings server on loopback, backed by the real local model, serves both. It also shows
whether a tool asks about any text that Cutline did not, which would mean other preprocessing.
"""

import json
import os
import random
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from cutline import Workspace
from tests.support.embeddings_server import EmbeddingsServer, real_model

from ..speed.figure import CUTLINE, POOLS
from .installing import PACKAGES, install
from .running import decisions, output_of

Row = dict[str, Any]

JUDGED, LABELLED = 200, 120
DEMO = Path(__file__).parents[2] / "workflow" / "demo" / "responses.jsonl"
AWKWARD = {
    "empty": ("Lisbon", ""),
    "blank": ("Lisbon", " \n"),
    "identical": ("Lisbon", "Lisbon"),
    "newlines": ("the port\nof Lisbon", "Lisbon,\r\n\nby its port\n"),
    "markup": ('<b>R&D</b> isn\'t "free"', "{{ R&D }} is not <i>free</i>"),
    "number": ("007", "7"),
    "chinese": ("里斯本", "首都是里斯本。"),
    "over-long": ("Lisbon", "It is Lisbon. " * 3000),
}


class Setup(NamedTuple):
    about: str
    model: str
    options: dict[str, Any]
    one_reference: bool = False


SETUPS = (
    Setup("served", "openai:minilm", {}),
    Setup(
        "served, prefix, 256 dimensions, one reference",
        "openai:minilm",
        {"prefix": "query: ", "dimensions": 256},
        one_reference=True,
    ),
    Setup("local", "local:all-MiniLM-L6-v2", {}),
)


class Outcome(NamedTuple):
    tool: str
    rows: int
    passed: int
    disagreements: list[str]
    strange_texts: list[str]


def sample_rows() -> list[Row]:
    pool = POOLS / "evouna_nq.jsonl"
    source, label = (pool, "human") if pool.exists() else (DEMO, "model_label")
    print(f"Rows from {source.name}, and {len(AWKWARD)} awkward ones.\n")
    records = list(map(json.loads, source.read_bytes().splitlines()))
    return [
        {**{key: record[key] for key in ("id", "reference", "response")}, "label": record[label]}
        for record in random.Random(0).sample(records, LABELLED + JUDGED)
    ]


def compare(
    setup: Setup, rows: list[Row], programs: dict[str, Path], server: EmbeddingsServer, folder: Path
) -> Iterator[Outcome]:
    if setup.one_reference:
        rows = [{**row, "reference": _listed(row["reference"])[0]} for row in rows]
    # The rows with the most references calibrate too, since promptfoo's export allows that many.
    fullest = max(rows, key=lambda row: len(_listed(row["reference"])))
    labelled = list({row["id"]: row for row in (*rows[:LABELLED], fullest)}.values())
    awkward = [{"id": id_, "reference": a, "response": b} for id_, (a, b) in AWKWARD.items()]
    (folder / "labelled.json").write_text(json.dumps(labelled))
    (folder / "rows.json").write_text(json.dumps(rows[LABELLED:] + awkward))
    local = setup.model.startswith("local:")
    with Workspace(folder / "cutline.db") as workspace:
        workspace.import_file(folder / "labelled.json", label="label")
        workspace.score(setup.model, yes=True, **setup.options)
        workspace.export(folder / "thresholds.json")
        server.billed.clear()
        ours, our_texts = applied(folder), set(server.billed)
        for tool, program in programs.items():
            server.billed.clear()
            theirs = decisions(tool, program, workspace, folder, local)
            # promptfoo cannot shorten a text that the server refuses, and fails its test.
            refuses = tool == "promptfoo" and not local
            compared = [id_ for id_ in ours if not (refuses and id_ == "over-long")]
            prefix = setup.options.get("prefix", "")
            yield Outcome(
                tool,
                rows=len(compared),
                passed=sum(theirs[id_] for id_ in compared),
                disagreements=[id_ for id_ in compared if theirs[id_] != ours[id_]],
                strange_texts=[
                    text
                    for text in set(server.billed) - our_texts
                    if text.strip() != prefix.strip()
                ],
            )


def applied(folder: Path) -> dict[str, bool]:
    command = [CUTLINE, "apply", "rows.json", "--thresholds", "thresholds.json", "--json"]
    printed = output_of(command, folder)
    return {row["id"]: row["decision"] == "pass" for row in json.loads(printed)["decisions"]}


def _listed(references: str | list[str]) -> list[str]:
    return [references] if isinstance(references, str) else references


def main(tools: list[str]) -> bool:
    if unknown := set(tools) - set(PACKAGES):
        sys.exit(f"No such tool: {', '.join(unknown)}. Choose from {', '.join(PACKAGES)}.")
    programs = {tool: install(tool) for tool in tools or PACKAGES}
    rows, model = sample_rows(), real_model()
    vector = cache(lambda text: model([text])[0])
    print("| tool | model | rows | passed | other decisions | other texts |\n" + "|---" * 6 + "|")
    agreed = True
    with EmbeddingsServer(lambda texts: list(map(vector, texts))) as server:
        os.environ |= {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "loopback"}
        for setup in SETUPS:
            with TemporaryDirectory() as folder:
                for found in compare(setup, rows, programs, server, Path(folder)):
                    faults = found.disagreements, found.strange_texts
                    cells = PACKAGES[found.tool][0], setup.about, found.rows, found.passed
                    print("|", " | ".join(map(str, (*cells, *map(len, faults)))), "|", flush=True)
                    if any(faults):
                        print(*(f"{fault[:10]!r:.1000}" for fault in faults), file=sys.stderr)
                        agreed = False
    return agreed


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1:]) else 1)
