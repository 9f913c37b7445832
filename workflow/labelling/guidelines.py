"""What labellers are asked."""

import re
from typing import Literal, NamedTuple, get_args

from ...db import guidelines as stored
from ...db import labels
from ...db.store import Store
from ...errors import InputError

OldLabels = Literal["keep", "retire"]

_LONGEST = 20_000
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_GUIDELINES = """\
Match: the response gives the answer that the reference gives. Other words, another language \
or extra detail do no harm. Where there are several references, one is enough.
Mismatch: the response gives another answer, contradicts the reference, leaves out what was \
asked for, or is empty.
Unsure: you cannot tell from these texts. Use it sparingly, since it gives no label."""


class Wording(NamedTuple):
    question: str = "Does the response give the same answer as the reference?"
    guidelines: str = _GUIDELINES


class LabelsExistError(InputError):
    """The wording would change, and nobody has said whether the earlier labels still hold."""

    def __init__(self, answered: int) -> None:
        self.answered = answered
        """How many rows have an answer."""
        super().__init__(
            f"{answered:,} row{' was' if answered == 1 else 's were'} labelled under the present "
            "question and guidelines. Give `old_labels='keep'` if those labels still hold, or "
            "`old_labels='retire'` to stop counting them and have the drawn rows labelled again."
        )


def read(store: Store) -> Wording:
    current = stored.versions(store)[-1]
    return Wording(current.question, current.guidelines)


def write(
    store: Store,
    question: str | None = None,
    guidelines: str | None = None,
    old_labels: OldLabels | None = None,
) -> Wording:
    """Change the wording. None keeps a text, and a blank one restores its default.

    If it changes while rows have answers, `old_labels` must say whether they still count.
    Retired labels stay in the history, and the drawn rows wait for new ones.
    """
    given = {"question": question, "guidelines": guidelines}
    for name, text in given.items():
        plain = isinstance(text, str) and len(text) <= _LONGEST and not _NOT_TEXT.search(text)
        if text is not None and not plain:
            raise InputError(f"The {name} must be plain text of at most {_LONGEST:,} characters.")
    if old_labels not in (None, *get_args(OldLabels)):
        raise InputError(f"`old_labels=` is 'keep' or 'retire', not {old_labels!r}.")
    defaults = Wording()._asdict()
    changes = {name: t.strip() or defaults[name] for name, t in given.items() if t is not None}
    with store.writing():
        before, answered = read(store), len(labels.decisions(store).rows)
        after = before._replace(**changes)
        if after != before and answered and old_labels is None:
            raise LabelsExistError(answered)
        if after != before:
            stored.add(store, *after, keeps_labels=old_labels != "retire")
        return after
