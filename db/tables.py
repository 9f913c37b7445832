"""The schema. Change it only together with a migration."""

from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel


class RowTable(SQLModel, table=True):
    __tablename__ = "rows"

    number: int = Field(primary_key=True)
    id: str = Field(unique=True)
    question: str
    refs: str
    """A JSON list of texts."""
    response: str
    group_name: str | None = None


class FileTable(SQLModel, table=True):
    """An import that brought new rows, which are numbered consecutively."""

    __tablename__ = "files"

    first_row: int = Field(primary_key=True)
    row_count: int
    name: str
    imported_at: str
    run: str | None = None
    """The run that the rows belong to, which is also their group."""


class ModelTable(SQLModel, table=True):
    __tablename__ = "models"

    id: int | None = Field(default=None, primary_key=True)
    name: str = Field(unique=True)
    identity: dict[str, Any] = Field(sa_type=JSON)
    distance: bool


class ScoreBlockTable(SQLModel, table=True):
    """Scores are read and written a column at a time, so they are packed rather than one a row."""

    __tablename__ = "score_blocks"

    model_id: int = Field(primary_key=True, foreign_key="models.id")
    block: int = Field(primary_key=True)
    scores: bytes
    """Little-endian doubles for a run of consecutive rows. NaN means no score."""


class OutputBlockTable(SQLModel, table=True):
    """A scorer's further outputs, such as an NLI model's log odds, packed as the scores are."""

    __tablename__ = "output_blocks"

    model_id: int = Field(primary_key=True, foreign_key="models.id")
    name: str = Field(primary_key=True)
    block: int = Field(primary_key=True)
    scores: bytes


class VectorTable(SQLModel, table=True):
    __tablename__ = "vectors"

    space: str = Field(primary_key=True)
    """Stands for everything but the text that decides a vector."""
    digest: bytes = Field(primary_key=True)
    vector: bytes
    """Little-endian singles."""


class BatchTable(SQLModel, table=True):
    __tablename__ = "batches"

    id: int | None = Field(default=None, primary_key=True)
    kind: str
    created_at: str
    horizon: int
    seed: int | None = None
    plan: dict[str, Any] = Field(sa_type=JSON)


class DrawTable(SQLModel, table=True):
    __tablename__ = "draws"

    batch_id: int = Field(primary_key=True, foreign_key="batches.id")
    position: int = Field(primary_key=True)
    row: int = Field(foreign_key="rows.number")
    probability: float
    asked: bool


class GuidelinesTable(SQLModel, table=True):
    """Each version of what labellers are asked. See `records.Guidelines`."""

    __tablename__ = "guidelines"

    id: int | None = Field(default=None, primary_key=True)
    question: str
    guidelines: str
    created_at: str
    keeps_labels: bool


class LabelTable(SQLModel, table=True):
    """Every answer ever given. Triggers refuse updates and deletions."""

    __tablename__ = "labels"

    id: int | None = Field(default=None, primary_key=True)
    row: int = Field(foreign_key="rows.number", index=True)
    answer: str
    who: str
    source: str
    at: str
    seconds: float | None = None
    comment: str
    final: bool
    guidelines_id: int | None = Field(default=None, foreign_key="guidelines.id")
    """The version in force when it was given. None for labels stored in format 0001."""


class DecisionTable(SQLModel, table=True):
    """What the standing answers on a row come to. Derived from `labels` as they are added."""

    __tablename__ = "decisions"

    row: int = Field(primary_key=True, foreign_key="rows.number")
    matches: int
    mismatches: int
    label: bool | None
    """None for a tie, and where every answer is unsure or a skip."""


class CalibrationTable(SQLModel, table=True):
    __tablename__ = "calibrations"

    id: int | None = Field(default=None, primary_key=True)
    created_at: str
    inputs: str
    """Changes whenever anything that the result rests on does."""
    result: dict[str, Any] = Field(sa_type=JSON)


class SettingTable(SQLModel, table=True):
    __tablename__ = "settings"

    name: str = Field(primary_key=True)
    value: Any = Field(sa_type=JSON)
