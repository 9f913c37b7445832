"""Whatever is saved comes back, and whatever is damaged is read or refused, with no crash."""

import gzip
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.errors import InputError
from cutline.workflow.importing.formats.json_cursor import JsonCursor
from cutline.workflow.importing.formats.number_formats import shown
from cutline.workflow.importing.source import preview
from support.files import FORMATS, as_csv, read, save, texts
from support.rows import made_up

pytestmark = pytest.mark.slow

AWKWARD = st.sampled_from([*",;\t|\"'\n\\{}=# ", "NA", "null", "007", "é", "北", "😀", "\u2028"])
TEXT = st.lists(AWKWARD | st.text("abc", max_size=3), max_size=6).map("".join)
KEYS = st.sampled_from(
    """id question reference references response group human cos data results role content type
    text prompt provider vars testCase assert value epoch input target output doc doc_id resps
    filtered_resps inputs outputs actual_output annotations cutline_key label verdict""".split()  # noqa: SIM905
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)
SHAPES = [
    ("id", "reference", "response", "human", "cos"),
    ("prompt", "provider", "vars", "testCase", "response", "gradingResult"),
    ("id", "epoch", "input", "target", "output"),
    ("doc_id", "doc", "target", "filtered_resps", "resps", "filter"),
    ("inputs", "outputs", "reference"),
    ("input", "actual_output", "expected_output", "context"),
    ("id", "question", "reference", "response", "group", "label", "weight", "who"),
    ("cutline_key", "annotations"),
    ("cutline_key", "verdict", "annotator", "lead_time", "updated_at"),
]
ODD_RECORDS = st.sampled_from(SHAPES).flatmap(
    lambda keys: st.lists(
        st.fixed_dictionaries(dict.fromkeys(keys, VALUES)), min_size=1, max_size=2
    )
)


def survives(work):
    """The work ends, or is refused with one line."""
    try:
        work()
    except InputError as error:
        return "\n" not in str(error).replace("\\n", "")
    return True


@pytest.mark.parametrize("format", FORMATS)
@given(st.lists(st.tuples(TEXT, TEXT.filter(str.strip), TEXT), min_size=1, max_size=4))
def test_texts_come_back_exactly(format, rows):
    records = [{"question": q, "reference": r, "response": s} for q, r, s in rows]
    assert texts(FORMATS[format](records)) == [(q, (r,), s) for q, r, s in rows]


@given(
    st.lists(TEXT.filter(str.strip), min_size=1, max_size=4), st.sampled_from([repr, json.dumps])
)
def test_a_list_in_a_cell_comes_back_exactly(references, spell):
    (row,) = read(as_csv([{"reference": spell(references), "response": "s"}]))
    assert list(row.references) == references


class Trickle(io.StringIO):
    """Gives a few characters at a time, so that every value is split between reads."""

    def read(self, size):
        return super().read(3)


@settings(max_examples=200)
@given(st.lists(VALUES), st.sampled_from([None, 1]), st.integers(0, 200), st.sampled_from(',]"x1 '))
def test_the_cursor_agrees_with_the_json_module(values, indent, place, stray):
    def walk(text):
        cursor = JsonCursor(Trickle(text))
        found = list(cursor.items())
        if cursor.peek():
            raise ValueError("more follows")
        return found

    def outcome(parse, text):
        with suppress(ValueError):
            return json.dumps(parse(text))

    whole = json.dumps(values, indent=indent)
    place = 1 + place % len(whole)
    for text in (whole, whole[:place], whole[:place] + stray + whole[place:]):
        assert outcome(walk, text) == outcome(json.JSONDecoder(strict=False).decode, text)


@pytest.mark.parametrize("format", [*FORMATS, "gzip"])
def test_damaged_files(format):
    records = made_up(4)
    sound = gzip.compress(FORMATS["csv"](records)) if format == "gzip" else FORMATS[format](records)
    edit = st.tuples(st.integers(0, len(sound)), st.integers(0, 40), st.binary(max_size=4))

    @settings(max_examples=100)
    @given(st.lists(edit, min_size=1, max_size=3))
    def check(edits):
        content = sound
        for place, length, inserted in edits:
            content = content[:place] + inserted + content[place + length :]
        assert survives(lambda: read(content, scores={"good": "good"}, label="human"))

    check()


@settings(max_examples=300)
@given(
    st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.datetimes() | st.times(),
    st.lists(st.sampled_from([*'0#?,.%/; "\\[]@ymdhs', "E+00", "General", "[h]"])).map("".join),
)
def test_no_number_format_makes_a_cell_unreadable(value, code):
    assert isinstance(shown(value, code), str | None)


def test_records_of_any_shape(workspace):
    workspace.import_file(save(made_up(1)))

    @settings(max_examples=150)
    @given(ODD_RECORDS | VALUES)
    def check(content):
        file = save(json.dumps(content))
        assert survives(lambda: preview(file))
        assert survives(lambda: workspace.import_file(file))
        assert survives(lambda: workspace.import_labels(file))

    check()
