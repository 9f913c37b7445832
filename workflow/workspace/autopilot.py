"""Keeping labellers supplied with rows until more labels are no longer worth asking for."""

from ...db import batches, labels
from ...errors import InputError
from ..labelling import guidelines
from ..labelling.autopilot import ENDINGS, Outcome, Step
from ..labelling.label_studio import queue
from ..labelling.label_studio.address import OutageError, locate
from ..labelling.label_studio.project import turn
from ..labelling.label_studio.pulling import ProjectGoneError, pull
from ..labelling.label_studio.pushing import check_overlap, push
from .calibrating import Calibrating

# A batch drawn later rests on more labels, so the queue runs as low as is safe.
_RESERVE, _RESERVE_EACH = 8, 3


def step(
    workspace: Calibrating, budget: int | None = None, overlap: float | None = None, size: int = 25
) -> Step:
    """Pull, and given a `budget`, draw and push a batch of `size` when the queue runs low.

    The budget counts every row that the workspace has asked about, skipped or not, so it holds
    across runs. `overlap` defaults to that of the last push. Steps keep no state between them.
    """
    store = workspace.store
    link = queue.load(store)
    overlap = link.overlap if overlap is None else overlap
    check_overlap(overlap)
    if budget is not None and budget < 1:
        raise InputError("The budget must be at least one row.")
    try:
        if budget is not None:
            locate()  # Draw nothing while there is nowhere to send it.
            with turn(store):
                return _steer(workspace, budget, overlap, size)
        if link.project is None:
            return Step("labelling", "Nothing has been sent to Label Studio.")
        pulled = pull(store, watching=True)
        return Step("labelling", pulled.sentence, pulled)
    except OutageError as error:
        return Step("offline", str(error))


def _steer(workspace: Calibrating, budget: int, overlap: float, size: int) -> Step:
    store = workspace.store
    try:
        pulled = pull(store, watching=True) if queue.load(store).project else None
    except ProjectGoneError:
        pulled = None
    link = queue.load(store)
    # A task with an unreadable annotation has left the stream, so nobody is coming to it.
    queued = len(set(batches.waiting(store)) - set(link.unreadable))
    team = {vote.who for vote in labels.on_asked_rows(store) if vote.source == link.source}
    low = queued <= max(_RESERVE, _RESERVE_EACH * len(team))

    # Looking once a batch, not after every label, gives a lucky run fewer chances to end it.
    result = workspace.calibrate().to_dict() if low else workspace.stored_result()
    if result and result["settled"]:
        return Step("settled", ENDINGS["settled"], pulled)
    left = budget - len(batches.asked(store))
    can_draw = low and left > 0 and workspace.pool().askable.any()
    drawn = len(workspace.sample(min(size, left))) if can_draw else 0
    if not queued + drawn:
        outcome: Outcome = "exhausted" if left > 0 else "spent"
        return Step(outcome, ENDINGS[outcome], pulled)

    behind = queue.unpushed(store) or link.wording != list(guidelines.read(store))
    pushed = push(store, overlap) if behind else None
    sentence = " ".join(done.sentence for done in (pulled, pushed) if done)
    return Step("labelling", sentence, pulled, pushed, drawn)
