"""What a workspace remembers of its Label Studio project. Nothing here uses the network."""

import uuid
from collections import Counter
from dataclasses import dataclass, field, replace

from ....db import batches, guidelines, labels, settings
from ....db.store import Store

_SETTING = "studio"


@dataclass
class Link:
    """The project as it was last seen. It holds no secret, and no address that gets one."""

    mark: str = ""
    """Written into the project's description, to find it again whatever failed."""
    project: int | None = None
    created: str = ""
    """When the project was made. Another server may have one with the same number."""
    stream: str = ""
    """The link for labellers. It is only ever shown."""
    wording: list[str] = field(default_factory=list)
    """The question and guidelines that the project was last given."""
    page: str = ""
    """The fingerprint of the labelling page that it was last given."""
    valid_from: str = ""
    """When the workspace's labels were last retired. Older annotations do not count."""
    size: int = 0
    """How many tasks the project has, this workspace's or not."""
    rows: list[int] = field(default_factory=list)
    """Rows that have a task."""
    closed: list[int] = field(default_factory=list)
    """Rows that are kept out of the queue."""
    helped: list[int] = field(default_factory=list)
    """Rows for two people that have one of their answers from elsewhere."""
    paused_at: float = 0.0
    """When the autopilot closed the whole queue, in Unix time. The next push opens it."""
    unreadable: list[int] = field(default_factory=list)
    """Rows with an annotation that holds no known verdict."""
    rejected: list[int] = field(default_factory=list)
    """Rows with an annotation that a reviewer has rejected."""
    overwritten: list[int] = field(default_factory=list)
    """Rows on which someone has answered over another's annotation."""
    doubled: list[int] = field(default_factory=list)
    """Rows that are meant for two people."""
    overlap: float = 0.0
    """The share of such rows in the last push."""
    people: dict[str, str] = field(default_factory=dict)
    """Email addresses by account number."""
    annotations: int = 0
    """How many the project had at the last pull, skips aside."""
    latest: str = ""
    """The time of the last change that a pull has seen. Blank makes a watcher fetch everything."""

    @property
    def source(self) -> str:
        return f"studio:{self.project}"


def load(store: Store) -> Link:
    with store.reading():
        link = Link(**settings.get(store, _SETTING, {}))
        valid_from = guidelines.oldest_valid(store).created_at
    if link.valid_from != valid_from:  # The answered tasks no longer stand for their rows.
        return replace(link, valid_from=valid_from, rows=[], size=0)
    return link


def save(store: Store, link: Link) -> None:
    if link != load(store):
        settings.put(store, _SETTING, vars(link))


def mark(store: Store) -> str:
    """What the workspace and its copies are known by. It is made when first needed."""
    if not load(store).mark:
        with store.writing():
            link = load(store)
            save(store, replace(link, mark=link.mark or uuid.uuid4().hex))
    return load(store).mark


def unpushed(store: Store) -> list[int]:
    """Waiting rows that Label Studio's queue does not hold, in the order of asking."""
    with store.reading():
        link = load(store)
        pushed = set() if link.paused_at else set(link.rows)
        return [row for row in batches.waiting(store) if row not in pushed]


def second_opinions(store: Store) -> list[int]:
    """Rows for two people that have one answer, and no ruling."""
    with store.reading():
        doubled = load(store).doubled
        votes = labels.on_asked_rows(store) if doubled else []
    answers = Counter(vote.row for vote in votes if vote.answer != "skipped")
    ruled = {vote.row for vote in votes if vote.final}
    return [row for row in doubled if answers[row] == 1 and row not in ruled]
