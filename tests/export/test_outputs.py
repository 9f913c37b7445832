"""No output replaces a file that is not an earlier output of its kind."""

from pathlib import Path

import pytest

from cutline import InputError
from cutline.workflow.common.outputs import write_output
from cutline.workflow.common.tables import table_lines

LABELS = ("id", "question", "reference", "response", "group", "label", "weight", "who")
TABLES = {
    "labels": (LABELS, ("a", 'say "x"\n', ["[1]", "b"], "里斯本", None, "match", 1.5, "ana")),
    "decisions": (("id", "decision", "score", "a, b score"), ("=1", "pass", -1e-05, None)),
}
PRECIOUS = [
    "id,question,reference,response\n1,a,b,c\n",
    '{"id": "1", "question": "a", "reference": "b", "response": "c", "label": 1}\n',
    '[{"id": "1", "decision": "pass", "score": 0.5, "note": "checked"}]',
    "id,decision,score,note\n1,pass,0.5,checked\n",
    "id,group,score\n1,a,0.5\n",
    "<!doctype html><title>Mine</title>",
    "import os\n",
    "SQLite format 3\0",
]


@pytest.mark.parametrize("format", ["csv", "json", "jsonl"])
@pytest.mark.parametrize("kind", TABLES)
def test_a_table_replaces_its_own_kind_only(kind, format):
    header, row = TABLES[kind]
    table = "".join(table_lines(format, header, [row, row]))
    for _ in range(2):
        write_output("out", kind, table)
    for other in {"thresholds", "settings", "report", "check", "plot", *TABLES} - {kind}:
        with pytest.raises(InputError, match="would destroy it"):
            write_output("out", other, "new")
    assert Path("out").read_text() == table


@pytest.mark.parametrize("content", PRECIOUS)
def test_the_users_own_files_are_left_alone(content):
    Path("mine").write_text(content)
    for kind in ("thresholds", "settings", "labels", "decisions", "report", "plot", "check"):
        with pytest.raises(InputError, match="mine exists"):
            write_output("mine", kind, "new")
    assert Path("mine").read_text() == content


def test_an_empty_file_and_a_picture_are_replaced():
    Path("made").touch()
    for picture in (b"\x89PNG\r\n\x1a\nold", b"\x89PNG\r\n\x1a\nnew"):
        write_output("made", "plot", picture)
    assert Path("made").read_bytes().endswith(b"new")
