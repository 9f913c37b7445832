"""How many topics a first batch touches. The topics are found apart from Cutline's own."""

import json
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from cutline.workflow.stats.sampling.draw import draw
from cutline.workflow.stats.simulation.truth import Truth

from .peers import uniform

TOPICS = BATCH = 25


def touched(path: Path, truth: Truth, seeds: int) -> tuple[float, float]:
    """The mean count of topics in Cutline's batch, and in a uniform one."""
    rows = map(json.loads, path.read_bytes().splitlines())
    topics = make_pipeline(
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), min_df=2, sublinear_tf=True),
        TruncatedSVD(100, random_state=0),
        Normalizer(),
        KMeans(TOPICS, random_state=0),
    ).fit_predict([row.get("question") or row["reference"] for row in rows])
    counts = [
        [
            len(set(topics[batch]))
            for batch in (
                draw(truth.hidden(), truth.objective, BATCH, seed).rows,
                uniform(truth, BATCH, seed),
            )
        ]
        for seed in range(seeds)
    ]
    ours, theirs = np.mean(counts, axis=0)
    return ours, theirs
