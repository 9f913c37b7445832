"""Run by a Python tool's own interpreter: `judge.py TOOL FOLDER [SITE]`.

FOLDER holds the exported module and the rows. Each model's decisions, by the tool's own runner and
by `passes`, go to decisions.json there. SITE lends Cutline, and "-" forbids importing it.
"""

import asyncio
import json
import site
import sys
from pathlib import Path

tool, folder, *lent = sys.argv[1:]
sys.path[0] = folder
if lent == ["-"]:
    sys.modules["cutline"] = None
elif lent:
    site.addsitedir(*lent)

import exported  # noqa: E402

ROWS = json.loads(Path(folder, "rows.json").read_bytes())


def column(key):
    return [row[key] for row in ROWS]


def ready(row):
    return {"judge": row["verdict"]}


def llamaindex(model):
    from llama_index.core.evaluation import BatchEvalRunner

    results = BatchEvalRunner(
        {"ours": exported.evaluator(model)}, workers=8
    ).evaluate_response_strs(
        queries=column("question"),
        response_strs=column("response"),
        reference=column("reference"),
        scores=list(map(ready, ROWS)),
    )
    return [result.passing for result in results["ours"]]


def ragas(model):
    samples = [
        {"user_input": row["question"], "scores": ready(row)}
        | {key: row[key] for key in ("reference", "response")}
        for row in ROWS
    ]
    return [result.value == 1 for result in exported.evaluator(model).batch_score(samples)]


def langchain(model):
    async def passes(row):
        result = await exported.evaluator(model).aevaluate_strings(
            input=row["question"],
            prediction=row["response"],
            reference=row["reference"],
            scores=ready(row),
        )
        return result["score"] <= exported.threshold(model)

    return [asyncio.run(passes(row)) for row in ROWS]


def autoevals(model):
    scorer = exported.evaluator(model)
    results = (
        scorer(row["response"], row["reference"], input=row["question"], scores=ready(row))
        for row in ROWS
    )
    return [result.score >= exported.threshold(model) for result in results]


def deepeval(model):
    from deepeval import evaluate
    from deepeval.evaluate import AsyncConfig, DisplayConfig
    from deepeval.test_case import LLMTestCase

    cases = [
        LLMTestCase(
            name=row["id"],
            input=row["question"],
            actual_output=row["response"],
            expected_output=row["reference"][0],
            metadata={"references": row["reference"], "scores": ready(row)},
        )
        for row in ROWS
    ]
    quiet = DisplayConfig(show_indicator=False, print_results=False)
    results = evaluate(
        cases, [exported.evaluator(model)], display_config=quiet, async_config=AsyncConfig()
    )
    passed = {result.name: result.success for result in results.test_results}
    return [passed[row["id"]] for row in ROWS]


def inspect(model):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput
    from inspect_ai.solver import solver

    @solver
    def replay():
        async def solve(state, generate):
            state.output = ModelOutput.from_content("replay", state.metadata["response"])
            return state

        return solve

    samples = [
        Sample(
            row["question"],
            target=row["reference"],
            id=row["id"],
            metadata={"response": row["response"], "scores": ready(row)},
        )
        for row in ROWS
    ]
    task = Task(dataset=samples, solver=replay(), scorer=exported.evaluator(model))
    (log,) = eval(task, model="mockllm/model", display="none")
    passed = {sample.id: sample.scores["cutline"].value == "C" for sample in log.samples}
    return [passed[row["id"]] for row in ROWS]


def by_passes(model, row):
    texts = row["reference"], row["response"]
    return exported.passes(*texts, model, question=row["question"], scores=ready(row))


decisions = {}
for name in exported.MODELS:
    theirs = zip(ROWS, globals()[tool](name), strict=True)
    # None, which agrees with nothing, marks a row on which the two ways in differ.
    decisions[name] = {
        row["id"]: own if own == by_passes(name, row) else None for row, own in theirs
    }
Path(folder, "decisions.json").write_text(json.dumps(decisions))
