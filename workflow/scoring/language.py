"""Whether an English-only model will do."""

from collections.abc import Sequence

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from ...db.records import Row

_CHARACTERS = 400
_A_GUESS = 0.25
_FOREIGN_SHARE = 0.04


def is_english(rows: Sequence[Row]) -> bool:
    """A row of names or numbers could be any language, so each counts by how sure it is."""
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    texts = [
        " ".join(text[:_CHARACTERS] for text in (row.response, *row.references[:1], row.question))
        for row in rows
    ]
    found = map(identifier.classify, texts)
    foreign = sum(chance for language, chance in found if language != "en" and chance > _A_GUESS)
    return bool(foreign <= _FOREIGN_SHARE * len(rows))
