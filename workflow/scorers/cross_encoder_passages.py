"""The passages of a row that a cross-encoder reads.

Its cost grows with the length of its input, and it was trained on single sentences. So a long
response is cut down to the sentences that bear on the reference, wherever they stand, and a long
reference is read in parts.
"""

import re
from collections.abc import Sequence

_WORDS = 50
"""The longest passage."""
_QUESTION_WORDS = 40
_MOST_PARTS = 3
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_UNSPACED = re.compile(r"[^\s\x00-\x7f]{3}(?=[^\s\x00-\x7f])")
_LONGEST_WORD = 60
_WORD = re.compile(r"\w+")

# A sentence is ranked by its share of the target's trigrams, plus these.
_ON_TOPIC, _FIRST, _LAST = 0.3, 0.25, 0.1

Sentence = list[str]


def closest(references: Sequence[str], response: str) -> str:
    """The reference that is spelt most like the response."""
    if len(references) == 1:
        return references[0]
    given = _trigrams(response)

    def likeness(reference: str) -> float:
        wanted = _trigrams(reference)
        return len(wanted & given) * (1 / (len(wanted) + 1) + 1 / (len(given) + 1))

    return max(references, key=likeness)


def passages(question: str, reference: str, response: str) -> list[tuple[str, str]]:
    """Each part of the reference, with the excerpt of the response that bears on it."""
    return [(part, _excerpt(response, part, question)) for part in _parts(reference, response)]


def as_context(question: str) -> str:
    """The end of a question, which is where it asks, ready to stand before an answer."""
    asked = " ".join(question.split()[-_QUESTION_WORDS:])
    return asked and asked + ("? " if asked[-1].isalnum() else " ")


def _parts(reference: str, response: str) -> list[str]:
    """Of many parts, those that the response covers least, most and in between."""
    packed: list[Sentence] = [[]]
    for sentence in _sentences(reference):
        if len(packed[-1]) + len(sentence) > _WORDS:
            packed.append([])
        packed[-1] += sentence
    parts = [" ".join(words) for words in packed]
    if len(parts) <= _MOST_PARTS:
        return parts
    given = _word_pairs(response)
    parts.sort(key=lambda part: _share(_word_pairs(part), given))
    return [parts[round(i * (len(parts) - 1) / (_MOST_PARTS - 1))] for i in range(_MOST_PARTS)]


def _excerpt(text: str, target: str, question: str) -> str:
    """The sentences that best fit the target, in their own order."""
    if len(words := _split(text)) <= _WORDS:
        return " ".join(words)
    sentences, wanted, asked = _sentences(text), _trigrams(target), _trigrams(question)
    spellings = (_trigrams(" ".join(sentence)) for sentence in sentences)
    ranks = [_share(wanted, own) + _ON_TOPIC * _share(asked, own) for own in spellings]
    ranks[0] += _FIRST
    ranks[-1] += _LAST
    kept, room = [], _WORDS
    for place in sorted(range(len(sentences)), key=ranks.__getitem__, reverse=True):
        if (room := room - len(sentences[place])) < 0:
            break
        kept.append(place)
    return " ".join(word for place in sorted(kept) for word in sentences[place])


def _sentences(text: str) -> list[Sentence]:
    """An over-long sentence counts as several."""
    split = (_split(sentence) for sentence in _SENTENCE_END.split(text))
    return [words[i : i + _WORDS] for words in split for i in range(0, len(words), _WORDS)]


def _split(text: str) -> list[str]:
    """Words. In a script without spaces, a long run counts as a word for every three letters."""
    long = (w if len(w) <= _LONGEST_WORD else _UNSPACED.sub(r"\g<0> ", w) for w in text.split())
    return " ".join(long).split()


def _trigrams(text: str) -> set[str]:
    spelling = f" {' '.join(_WORD.findall(text.casefold()))} "
    return {spelling[i : i + 3] for i in range(len(spelling) - 2)}


def _word_pairs(text: str) -> set[str]:
    """A long text has nearly every trigram, but not every pair of words."""
    words = _WORD.findall(text.casefold())
    return {" ".join(words[i : i + 2]) for i in range(len(words))}


def _share(wanted: set[str], given: set[str]) -> float:
    return len(wanted & given) / (len(wanted) or 1)
