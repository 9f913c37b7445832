"""What labellers are asked, and the page on which Label Studio asks it."""

import re
from html import escape
from typing import Literal, NamedTuple, get_args
from xml.etree import ElementTree

from ...db import guidelines as stored
from ...db import labels
from ...db.records import Row
from ...db.store import Store
from ...errors import InputError
from .label_studio.annotations import CHOICES, KEY

OldLabels = Literal["keep", "retire"]

_LONGEST = 20_000
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_GUIDELINES = """\
Match: the response gives the answer that the reference gives. Other words, another language \
or extra detail do no harm. Where there are several references, one is enough.
Mismatch: the response gives another answer, contradicts the reference, leaves out what was \
asked for, or is empty.
Unsure: you cannot tell from these texts. Use it sparingly, since it gives no label."""

# Label Studio escapes `>` inside <Style>, so no selector uses it.
_PAGE = """\
<View>
  <Style>
    .lsf-richtext__container {{ white-space: pre-wrap; overflow-wrap: anywhere }}
    .texts {{ display: flex; flex-wrap: wrap; gap: 0 1em }}
    .text {{
      flex: 1 1 18em; min-width: 0; margin-bottom: 1em; padding: 0 1em 1em;
      border: 1px solid var(--color-neutral-border); border-radius: 6px
    }}
    .text h4, .guidelines h4 {{ font-size: 14px; color: var(--color-neutral-content-subtler) }}
    .text .lsf-richtext__line:only-child:empty::before {{ content: "(empty)"; opacity: 0.5 }}
    .question:has(.lsf-richtext__line:only-child:empty) {{ display: none }}
    .verdict {{
      position: sticky; bottom: 0; background: var(--color-neutral-background);
      box-shadow: 0 1em var(--color-neutral-background)
    }}
    .guidelines h4 {{ white-space: pre-wrap; font-weight: normal; line-height: 1.5 }}
  </Style>
  <View className="text question">
    <Header value="Question" size="5"/><Text name="question" value="$question"/>
  </View>
  <View className="texts">
    <View className="text">
      <Header value="Reference" size="5"/><Text name="reference" value="$reference"/>
    </View>
    <View className="text">
      <Header value="Response" size="5"/><Text name="response" value="$response"/>
    </View>
  </View>
  <View className="verdict">
    <Header value="{question}" size="4"/>
    <Choices name="verdict" toName="response" choice="single-radio" required="true"
      showInline="true">
      <Choice value="match" hotkey="1"/>
      <Choice value="mismatch" hotkey="2"/>
      <Choice value="unsure" hotkey="3"/>
    </Choices>
  </View>
  <View className="guidelines"><Header value="{guidelines}" size="5"/></View>
  <TextArea name="comment" toName="response" rows="2" maxSubmissions="1" editable="true"
    placeholder="A comment, if you like"/>
</View>"""

_KEYS = "Press 1, 2 or 3 to choose, then Ctrl+Enter to submit. Ctrl+Space skips."


class Wording(NamedTuple):
    question: str = "Does the response give the same answer as the reference?"
    guidelines: str = _GUIDELINES

    @property
    def config(self) -> str:
        guidelines = f"{_KEYS}\n\n{self.guidelines}"
        return _PAGE.format(question=_attribute(self.question), guidelines=_attribute(guidelines))

    @property
    def instructions(self) -> str:
        lines = (self.question, *self.guidelines.splitlines(), _KEYS)
        return "".join(f"<p>{escape(line)}</p>" for line in lines)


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


def task_data(row: Row) -> dict[str, str]:
    """Labellers can see every field of this, so it has no score, group or id."""
    bullet = "• " if len(row.references) > 1 else ""
    reference = "\n".join(bullet + text for text in row.references)
    texts = {"question": row.question, "reference": reference, "response": row.response}
    # A server on PostgreSQL cannot store NUL.
    return {KEY: row.key, **{name: text.replace("\0", "␀") for name, text in texts.items()}}


def asks_for_verdict(config: str) -> bool:
    """Whether a page that someone may have edited still gives answers that Cutline can read."""
    try:
        page = ElementTree.fromstring(config)
    except ElementTree.ParseError:
        return False
    choices = page.iterfind(".//Choices[@name='verdict']/Choice")
    return {choice.get("alias") or choice.get("value") for choice in choices} == set(CHOICES)


def _attribute(text: str) -> str:
    """Label Studio reads `$name` as a field of the task, unless something invisible parts them."""
    return escape(text).replace("\n", "&#10;").replace("$", "\u2060$\u2060")
