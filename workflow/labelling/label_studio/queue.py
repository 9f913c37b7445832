"""What a workspace remembers of its Label Studio project. Nothing here uses the network."""

from dataclasses import dataclass, field

from ....db import batches, settings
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
    size: int = 0
    """How many tasks the project has, this workspace's or not."""
    rows: list[int] = field(default_factory=list)
    """Rows that have a task."""
    closed: list[int] = field(default_factory=list)
    """Rows that are kept out of the stream, having been answered elsewhere."""
    unreadable: list[int] = field(default_factory=list)
    """Rows with an annotation that holds no known verdict."""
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
    return Link(**settings.get(store, _SETTING, {}))


def save(store: Store, link: Link) -> None:
    if link != load(store):
        settings.put(store, _SETTING, vars(link))


def unpushed(store: Store) -> list[int]:
    """Waiting rows that have no task in Label Studio, in the order of asking."""
    with store.reading():
        pushed = set(load(store).rows)
        return [row for row in batches.waiting(store) if row not in pushed]
