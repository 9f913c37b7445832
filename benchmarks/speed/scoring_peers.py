"""The other side of `scoring`, as its users write it: `PEER ROWS.jsonl SCORES.json [WORKERS]`."""

import json
import os
import sys
from itertools import islice
from pathlib import Path


def sentence_transformers(references: list[list[str]], responses: list[str]) -> list[float]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    left = iter(model.encode([text for texts in references for text in texts]))
    return [
        max(float(reference @ response) for reference in islice(left, len(texts)))
        for texts, response in zip(references, model.encode(responses), strict=True)
    ]


def llama_index(references: list[list[str]], responses: list[str], workers: str) -> list[float]:
    from llama_index.core.evaluation import BatchEvalRunner, SemanticSimilarityEvaluator
    from llama_index.embeddings.openai import OpenAIEmbedding

    model = OpenAIEmbedding(model="text-embedding-3-small", api_base=os.environ["OPENAI_BASE_URL"])
    runner = BatchEvalRunner({"it": SemanticSimilarityEvaluator(model)}, workers=int(workers))
    repeated = [text for texts, text in zip(references, responses, strict=True) for _ in texts]
    results = runner.evaluate_response_strs(
        response_strs=repeated, reference=[text for texts in references for text in texts]
    )
    found = iter(results["it"])
    return [
        max(float(result.score) for result in islice(found, len(texts))) for texts in references
    ]


if __name__ == "__main__":
    peer, data, output, *options = sys.argv[1:]
    with Path(data).open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    given = [row["reference"] for row in rows]
    texts = (
        [[one] if isinstance(one, str) else one for one in given],
        [row["response"] for row in rows],
    )
    found = (
        llama_index(*texts, *options) if peer == "llama-index" else sentence_transformers(*texts)
    )
    Path(output).write_text(json.dumps(found))
