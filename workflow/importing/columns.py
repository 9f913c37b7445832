"""Which column plays which part, by what the user said or by its name."""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ...errors import InputError
from .records import plain

ROLES = ("id", "question", "reference", "response", "group")

# Usual names, a line for each rank. Of two reference or response columns of one rank, neither
# is chosen. `answer` can be either, and goes to whichever has no better name. Labels and
# annotators are looked for only in a file of labels.
_RANKED = {
    "id": """
        id
        row_id sample_id example_id item_id test_id case_id custom_id uid uuid
        qid question_id query_id""",
    "question": """
        question
        user_input query user_query input prompt instruction problem questions""",
    "reference": """
        reference references
        reference_answer reference_answers reference_output reference_text ref refs ground_truth \
        ground_truths ground_truth_answer expected_output expected_answer expected_response \
        expected gold_answer gold_answers golden_answer golden_answers gold correct_answer \
        correct_answers true_answer ideal ideal_answer
        target targets truth
        answer answers""",
    "response": """
        response
        actual_output actual_answer actual prediction predicted_answer predicted pred candidate \
        generated_answer generated_text generation model_output model_response model_answer \
        llm_output llm_response llm_answer student_answer hypothesis responses predictions
        output output_text completion
        answer""",
    "label": """
        human_label human verdict
        label""",
    "annotator": """
        annotator annotator_id rater who""",
    "group": """
        group
        system system_name answering_model model model_name model_id llm provider""",
}
_USUAL = {
    role: [list(map(plain, line.split())) for line in ranks.strip().splitlines()]
    for role, ranks in _RANKED.items()
}
_ALL_USUAL = {name for ranks in _USUAL.values() for rank in ranks for name in rank}
_CONTENTS = (".text", ".content", ".value")


@dataclass(frozen=True)
class Columns:
    """Column names or dotted paths. None asks for a usual name, and "" for no column."""

    id: str | None = None
    question: str | None = None
    reference: str | None = None
    response: str | None = None
    group: str | None = None
    label: str | None = None
    """Never guessed, since a column called `label` as often holds something else."""
    scores: Mapping[str, str] = field(default_factory=dict)
    """Columns by the name of their model."""
    distances: Mapping[str, str] = field(default_factory=dict)
    match: Sequence[str] = ()
    """The label column's words for a match. Its other words are then mismatches."""
    sheet: str | None = None
    """The workbook's sheet, or the dotted path of the JSON list, that holds the rows."""

    def __post_init__(self) -> None:
        for role in (*ROLES, "label", "sheet"):
            if not isinstance(given := getattr(self, role), str | None):
                raise InputError(f"`{role}=` takes one name, not {reprlib.repr(given)}.")
        for kind in ("scores", "distances"):
            given = getattr(self, kind)
            if not (isinstance(given, Mapping) and _all_named(*given, *given.values())):
                raise InputError(
                    f"`{kind}=` takes a column's name for each model's name, as in "
                    f"{{'e5': 'cosine'}}, not {reprlib.repr(given)}."
                )
        if twice := self.scores.keys() & self.distances.keys():
            raise InputError(f"{min(twice)} cannot be both a score and a distance.")
        words = self.match
        if not (isinstance(words, list | tuple) and _all_named(*words)):
            raise InputError(f"`match=` takes a word or a list of words, not {words!r}.")

    def named(self) -> list[str]:
        given = (*(getattr(self, role) for role in ROLES), self.label)
        return [*filter(None, given), *self.scores.values(), *self.distances.values()]

    def recognises(self, name: str) -> bool:
        key = plain(name[:200])
        return key in _ALL_USUAL or key in map(plain, self.named())


def _all_named(*names: object) -> bool:
    return all(isinstance(name, str) and name.strip() for name in names)


def usual(role: str, names: Sequence[str]) -> list[str]:
    """The names of the best rank for a role. A nested name counts where no outer one does."""
    return next(filter(None, _by_rank(role, names)), [])


def _by_rank(role: str, names: Sequence[str]) -> Iterator[list[str]]:
    keys = [(name, _without_contents(plain(name))) for name in names]
    for rank in _USUAL[role]:
        yield [name for wanted in rank for name, key in keys if key == wanted]
    if role in ("question", "reference", "response"):  # A nested id may be anything's.
        for rank in _USUAL[role]:
            yield [name for wanted in rank for name, key in keys if key.endswith(f".{wanted}")]


def _without_contents(key: str) -> str:
    return key.rpartition(".")[0] if key.endswith(_CONTENTS) else key
