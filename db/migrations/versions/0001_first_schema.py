"""Rows, scores, vectors, batches, labels and calibrations."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _column(name: str, kind: Any, *constraints: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *constraints, **{"nullable": False, **options})


def upgrade() -> None:
    op.create_table(
        "rows",
        _column("number", sa.Integer, primary_key=True),
        _column("id", sa.String, unique=True),
        _column("question", sa.String),
        _column("refs", sa.String),
        _column("response", sa.String),
        _column("group_name", sa.String, nullable=True),
    )
    op.create_table(
        "files",
        _column("first_row", sa.Integer, primary_key=True),
        _column("row_count", sa.Integer),
        _column("name", sa.String),
        _column("imported_at", sa.String),
    )
    op.create_table(
        "models",
        _column("id", sa.Integer, primary_key=True),
        _column("name", sa.String, unique=True),
        _column("identity", sa.JSON),
        _column("distance", sa.Boolean),
    )
    op.create_table(
        "score_blocks",
        _column("model_id", sa.Integer, sa.ForeignKey("models.id"), primary_key=True),
        _column("block", sa.Integer, primary_key=True),
        _column("scores", sa.LargeBinary),
    )
    op.create_table(
        "vectors",
        _column("space", sa.String, primary_key=True),
        _column("digest", sa.LargeBinary, primary_key=True),
        _column("vector", sa.LargeBinary),
    )
    op.create_table(
        "batches",
        _column("id", sa.Integer, primary_key=True),
        _column("kind", sa.String),
        _column("created_at", sa.String),
        _column("horizon", sa.Integer),
        _column("seed", sa.Integer, nullable=True),
        _column("plan", sa.JSON),
    )
    op.create_table(
        "draws",
        _column("batch_id", sa.Integer, sa.ForeignKey("batches.id"), primary_key=True),
        _column("position", sa.Integer, primary_key=True),
        _column("row", sa.Integer, sa.ForeignKey("rows.number")),
        _column("probability", sa.Float),
        _column("asked", sa.Boolean),
    )
    op.create_table(
        "labels",
        _column("id", sa.Integer, primary_key=True),
        _column("row", sa.Integer, sa.ForeignKey("rows.number"), index=True),
        _column("answer", sa.String),
        _column("who", sa.String),
        _column("source", sa.String),
        _column("at", sa.String),
        _column("seconds", sa.Float, nullable=True),
        _column("comment", sa.String),
        _column("final", sa.Boolean),
    )
    for change in ("update", "delete"):
        op.execute(
            f"CREATE TRIGGER labels_no_{change} BEFORE {change} ON labels "
            "BEGIN SELECT RAISE(ABORT, 'label history is only ever added to'); END"
        )
    op.create_table(
        "decisions",
        _column("row", sa.Integer, sa.ForeignKey("rows.number"), primary_key=True),
        _column("matches", sa.Integer),
        _column("mismatches", sa.Integer),
        _column("label", sa.Boolean, nullable=True),
    )
    op.create_table(
        "calibrations",
        _column("id", sa.Integer, primary_key=True),
        _column("created_at", sa.String),
        _column("inputs", sa.String),
        _column("result", sa.JSON),
    )
    op.create_table(
        "settings",
        _column("name", sa.String, primary_key=True),
        _column("value", sa.JSON),
    )
