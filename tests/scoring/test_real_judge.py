"""The judge on a real server. So small a model judges badly, so this checks only the exchange."""

import os
import shutil

import numpy as np
import pytest

from support.llama_server import llama_server


@pytest.mark.slow
def test_llama_cpp_gives_probabilities(workspace, load, stored, tmp_path):
    if not shutil.which("llama-server") and "CI" not in os.environ:
        pytest.skip("needs llama.cpp's llama-server")
    load([("Paris", "Paris"), ("Paris", "Rome"), ("Paris", "word " * 2000)])
    with llama_server(tmp_path) as url:
        workspace.score("judge:small", base_url=url, timeout=120, yes=True)
        assert not workspace.plan_scoring("judge:small", base_url=url).paid
    right, wrong, too_long = stored("judge:small")
    assert 0 < right < 1 and 0 < wrong < 1 and right != wrong and np.isnan(too_long)
