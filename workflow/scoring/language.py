"""Whether an English-only model will do."""

import re
import unicodedata
from collections.abc import Sequence

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from ...db.records import Row

_CHARACTERS = 400
_UNLIKELY = 1e-3
_FOREIGN_SHARE = 0.02
_CODE_LINE = re.compile(r"^.*(?:[={}_\\]|\w\(|;$|\s--?[a-z]).*$", re.MULTILINE)
_LETTER = re.compile(r"[^\W\d_]")


def is_english(rows: Sequence[Row]) -> bool:
    """Long texts are judged one by one, which finds a minority, and short ones all together."""
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

    def foreign(prose: str) -> bool:
        chances = dict(identifier.rank(prose))
        return bool(chances["en"] + chances["zxx"] < _UNLIKELY)  # zxx: no language at all

    texts = [
        [text[:_CHARACTERS] for text in (row.question, *row.references[:1], row.response)]
        for row in rows
    ]
    count = sum(any(_other_script(text) or foreign(_prose(text)) for text in row) for row in texts)
    words = dict.fromkeys(word for row in texts for text in row for word in _prose(text).split())
    return count <= _FOREIGN_SHARE * len(rows) and not foreign(" ".join(words))


def _prose(text: str) -> str:
    """The lower-case words outside code. Names and code look foreign in any language."""
    words = (word.strip(".,:;!?¿¡\"'()") for word in _CODE_LINE.sub("", text).split())
    return " ".join(word for word in words if word.isalpha() and word.islower())


def _other_script(text: str) -> bool:
    """Whether many of the letters are not Latin. A lone π or µ is a symbol."""
    if text.isascii():
        return False
    letters = _LETTER.findall(text)
    others = "".join(c for c in letters if "LATIN" not in unicodedata.name(c, ""))
    return len(others.encode()) > max(2, len(letters) / 2)
