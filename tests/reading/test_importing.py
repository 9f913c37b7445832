from cutline.workflow.workspace import Workspace
from support.data import shared


def test_a_pool_imports_once():
    pool = shared("pools/nq301.jsonl")
    with Workspace("w.db") as ws:
        assert ws.import_file(pool, scores={"e5": "e5"}, label="human").new == 1490
        assert ws.import_file(pool, scores={"e5": "e5"}, label="human").new == 0
