"""Scorers' further outputs, named runs, and the guidelines behind each label."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# What labellers were asked where the setting `wording` did not say otherwise.
_DEFAULT_WORDING = {
    "question": "Does the response give the same answer as the reference?",
    "guidelines": (
        "Match: the response gives the answer that the reference gives. Other words, another "
        "language or extra detail do no harm. Where there are several references, one is enough.\n"
        "Mismatch: the response gives another answer, contradicts the reference, leaves out what "
        "was asked for, or is empty.\n"
        "Unsure: you cannot tell from these texts. Use it sparingly, since it gives no label."
    ),
}


def upgrade() -> None:
    op.create_table(
        "output_blocks",
        sa.Column("model_id", sa.Integer, sa.ForeignKey("models.id"), primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("block", sa.Integer, primary_key=True),
        sa.Column("scores", sa.LargeBinary, nullable=False),
    )
    op.add_column("files", sa.Column("run", sa.String))
    # The subsample has a new random stream, and a large workspace was scored on the old one.
    op.execute("INSERT INTO settings SELECT 'subsample_seed', '0' FROM rows WHERE number = 10000")
    _move_guidelines_from_settings()
    # Alembic would copy the whole table to add a foreign key, and lose its triggers.
    op.execute("ALTER TABLE labels ADD COLUMN guidelines_id INTEGER REFERENCES guidelines (id)")


def _move_guidelines_from_settings() -> None:
    table = op.create_table(
        "guidelines",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("question", sa.String, nullable=False),
        sa.Column("guidelines", sa.String, nullable=False),
        sa.Column("created_at", sa.String, nullable=False),
        sa.Column("keeps_labels", sa.Boolean, nullable=False),
    )
    chosen = op.get_bind().scalar(sa.text("SELECT value FROM settings WHERE name = 'wording'"))
    wording = _DEFAULT_WORDING | json.loads(chosen or "{}")
    op.bulk_insert(table, [{**wording, "created_at": "", "keeps_labels": True}])
    op.execute("DELETE FROM settings WHERE name = 'wording'")
