"""The same rows come out of a file, however it was saved."""

import gzip
import io
import json
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

from cutline.errors import InputError
from cutline.workflow.importing.decoding import read_text
from support.files import (
    FORMATS,
    as_csv,
    as_lines,
    as_workbook,
    chunks,
    read,
    refusal,
    save,
    texts,
)

RECORDS = [
    {"id": "a", "question": "Bond?", "reference": "007", "response": 'It is "007", I think; yes'},
    {"id": "b", "question": "Sodium?", "reference": "NA", "response": "null"},
    {"id": "c", "question": "", "reference": "café", "response": "two\nlines"},
    {"id": "d", "question": "A sum?", "reference": "1.50", "response": "=1+1"},
]
TEXTS = [(r["question"], (r["reference"],), r["response"]) for r in RECORDS]
CSV, LINES = as_csv(RECORDS, lineterminator="\n"), as_lines(RECORDS)
ONE = '{"reference": "a", "response": "b"}'


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_same_texts(format, pack):
    assert texts(pack(FORMATS[format](RECORDS))) == TEXTS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", [CSV, LINES], ids=["csv", "jsonl"])
def test_encodings(text, encoding):
    assert texts(text.encode(encoding)) == TEXTS


@pytest.mark.parametrize(
    ("answer", "encoding"),
    [
        *((word, "cp1252") for word in ("naïve", "El Niño", "“quoted”", "£5", "€9", "Ångström")),
        ("Müller für Größe £5 ½ ´", "cp1252"),
        ("北京是中国的首都", "gbk"),
        ("東京は日本の首都です", "cp932"),
        ("Москва — столица России", "cp1251"),
        ("é", "utf-8"),
        ("+AGE- ~{ab~}", "utf-8"),
    ],
)
def test_a_short_file_with_one_unusual_answer(answer, encoding):
    content = f"id,question,reference,response\n1,What is it?,{answer},I do not know\n"
    assert read(content.encode(encoding))[0].references == (answer,)


@pytest.mark.slow
def test_a_letter_beyond_ascii_may_come_late():
    content = "reference,response\n" + "a,b\n" * 300_000 + "café,b\n"
    assert chunks(content)[-1].references[-1] == ("café",)
    assert "row 300002: reference is not valid in the file's" in refusal(content.encode("cp1252"))


def test_a_small_text_file_is_decoded_in_the_same_way():
    assert read_text(Path(save("Soyez sévère.\r\n".encode("utf-16")))) == "Soyez sévère.\n"
    with pytest.raises(InputError, match="not a plain text file"):
        read_text(Path(save(FORMATS["xlsx"](RECORDS))))


@pytest.mark.parametrize(
    "content",
    [
        as_csv(RECORDS, ";"),
        as_csv(RECORDS, "|"),
        "sep=;\n" + as_csv(RECORDS, ";"),
        CSV.replace("\n", "\r"),
        CSV.replace("\n", "\r\n"),
        "[Draft] Results, March\n\n" + CSV,
        "Model,Question,Set 1\n" + CSV,
        "\n\n" + CSV + ",,,\n\n",
        CSV + CSV.partition("\n")[0],
        CSV.replace("id,question,reference,response", " ID ,Question,Ground Truth,RESPONSE,,"),
        "\n" + LINES.replace("\n", "\r\n\r\n"),
        "".join(json.dumps(record, indent=2) for record in RECORDS),
        {record["id"]: record for record in RECORDS},
        {"id": "run 7", "model": "m", "tags": [{"a": 1}], "outputs": RECORDS, "end": {"a": [1]}},
        {name: [record[name] for record in RECORDS] for name in RECORDS[0]},
        {name: {r["id"]: r[name] for r in RECORDS} for name in RECORDS[0]},
    ],
    ids=lambda content: ascii(content)[:30],
)
def test_ordinary_variation_changes_nothing(content):
    assert texts(content) == TEXTS


def test_an_object_keyed_by_id_gives_its_keys_as_ids():
    assert [row.id for row in read(f'{{"q7": {ONE}, "q2": {ONE}}}')] == ["q7", "q2"]


def test_a_workbook_is_read_from_the_sheet_with_the_rows():
    rows = [
        ["Run 7"],
        [],
        ["reference", "response", "note"],
        [12, 0.5],
        [datetime(2020, 5, 1), True],
    ]
    content = as_workbook(about=[["Made by", "us"]], rows=rows)
    assert texts(content) == [("", ("12",), "0.5"), ("", ("2020-05-01",), "TRUE")]


def test_a_workbook_as_excel_saves_it():
    """With shared strings, formatted runs, phonetic hints, formulas and a row left out."""
    namespace = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    strings = (
        "<si><t>reference</t></si><si><t>response</t></si>"
        '<si><r><t>東</t></r><r><t>京_x000A_</t></r><rPh sb="0" eb="1"><t>とう</t></rPh></si>'
    )
    rows = (
        '<row r="1"><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>'
        '<row r="3"><c t="s"><v>2</v></c><c><f>1+1</f><v>2</v></c></row>'
        '<row r="4"><c t="s"><v>0</v></c><c t="str"><f>TRIM(" ")</f><v></v></c></row>'
    )
    plain, file = zipfile.ZipFile(io.BytesIO(as_workbook(rows=[]))), io.BytesIO()
    parts = {name: plain.read(name).decode() for name in plain.namelist()}
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", listed)
    parts["xl/sharedStrings.xml"] = f"<sst {namespace}>{strings}</sst>"
    parts["xl/worksheets/sheet1.xml"] = (
        f'<worksheet {namespace}><dimension ref="A1"/><sheetData>{rows}</sheetData></worksheet>'
    )
    with zipfile.ZipFile(file, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    found = [(row.number, *row.references, row.response) for row in read(file.getvalue())]
    assert found == [(3, "東京\n", "2"), (4, "reference", "")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows"),
        ("reference,response\n", "has no rows"),
        ("[]", "has no rows"),
        ("reference,response\na,b\na,b,c\n", "row 3: it has 3 cells where the header has 2"),
        ("id,reference,response\n1,a\n", "row 2: it has 2 cells where the header has 3"),
        ('reference,response\na,b\na,"cut sh', "row 3: its quotes do not pair up"),
        ("| reference | response |\n|---|---|\n| a | b |\n", "a Markdown table"),
        (f"{ONE}\n\n{ONE[:20]}", "line 3: it is not valid JSON"),
        (f"{ONE}\n{ONE}\n[1]\n", "line 3: it is not an object"),
        (f'{ONE}\n{{"reference": "a"}}\n', "line 2: response is missing"),
        (f"[{ONE}, {ONE[:20]}", "record 2: the file is cut short"),
        (f"[{ONE}, {ONE}", "the file is cut short"),
        (f"[{ONE} {ONE}]", "record 2: it is not valid JSON (expecting ',' or ']' at"),
        (f"```json\n[{ONE}]\n```", "a comment or a code fence"),
        (gzip.compress(LINES.encode())[:-9], "damaged or cut short"),
        (FORMATS["xlsx"](RECORDS)[:-9], "damaged or cut short"),
        (FORMATS["parquet"](RECORDS)[:-9], "damaged or cut short"),
        (bytes(range(256)), "it is not plain text"),
        (Path("absent.csv"), "Cannot read absent.csv: No such file"),
        (Path(), "Is a directory"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(content, message):
    assert message in refusal(content)


def test_another_kind_of_zip_must_be_unpacked():
    with zipfile.ZipFile("rows.zip", "w") as archive:
        archive.writestr("rows.csv", CSV)
    assert "unpack it first" in refusal(Path("rows.zip"))
