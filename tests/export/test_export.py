"""What `export` writes and leaves out, whatever the format."""

import json
from pathlib import Path

import numpy as np
import pytest
import yaml

from cutline import InputError, load_thresholds
from cutline.workflow.export.exporting import FORMATS
from support.cli import cutline
from support.rows import load, made_up, scored


def test_the_file_holds_the_calibrated_threshold_with_its_figures_and_provenance(labelled):
    calibrated = cutline("calibrate", "--json").json["models"]["good"]
    document = cutline("export").json
    entry = document["models"]["good"]
    for key in ("threshold", "operator", "verdict", "precision", "recall", "f1", "false_pass_rate"):
        assert entry[key] == calibrated[key]
    for key in ("accuracy", "kappa", "macro_f1"):
        assert entry[key] == calibrated[key] is not None
    assert entry["identity"] == {"kind": "imported"}
    assert (document["version"], document["recommended"]) == (1, "good")
    assert [document["provenance"][key] for key in ("objective", "rows", "labels")] == [
        "macro-f1",
        300,
        300,
    ]


@pytest.mark.slow
def test_every_format_states_the_false_pass_rate_and_names_what_it_leaves_out(labelled):
    help = cutline("export", "--help").out
    for format in FORMATS:
        exported = labelled.export(format=format)
        assert "false_pass_rate" in exported.text
        assert "noise" in exported.left_out
        assert format in help
    assert "Left out noise" in cutline("export").err


def test_a_model_without_signal_has_no_threshold_in_the_file(labelled):
    document = cutline("export").json
    assert list(document["models"]) == ["good"]
    assert "no_signal" in document["left_out"]["noise"]


@pytest.mark.parametrize("spec", ["f1", "precision:0.9"])
def test_with_nothing_to_export_it_exits_1_and_keeps_the_old_file(workspace, spec):
    load(workspace, made_up(50))
    workspace.set_objective(spec)
    Path("t.json").write_text("old")
    done = cutline("export", "-o", "t.json")
    assert (done.status, done.out) == (1, "")
    assert "good: it has no threshold until there are more labels" in done.err
    assert Path("t.json").read_text() == "old"


@pytest.mark.slow
def test_an_unsettled_threshold_is_marked_provisional(workspace):
    rows = made_up(3000)
    load(workspace, rows, scores={"good": "good"})
    good = {row["id"]: row["good"] for row in rows}
    batch = sorted(workspace.sample(8), key=lambda row: good[row.id])
    workspace.add_labels(
        dict(zip((row.id for row in batch), [0, 0, 1, 0, 1, 0, 1, 1], strict=True))
    )
    assert "Provisional" in cutline("export", "-o", "t.json").out
    assert load_thresholds("t.json")["good"].provisional
    for format in ("csv", "env", "sql", "ragas", "promptfoo"):
        assert "provisional" in workspace.export(format=format).text


@pytest.mark.slow
def test_a_pinned_threshold_is_exported_as_such_and_loses_the_guarantee(labelled):
    labelled.set_objective("precision:0.8", model="good")
    assert cutline("export").json["models"]["good"]["guarantee"]
    labelled.pin("good", 0.25)
    labelled.pin("noise", 0.5)
    models = cutline("export").json["models"]
    assert [models["good"][key] for key in ("threshold", "pinned", "guarantee")] == [
        0.25,
        True,
        None,
    ]
    assert models["noise"]["threshold"] == 0.5
    assert "pinned, with no guarantee" in labelled.export(format="env").text


@pytest.mark.slow
def test_a_threshold_pinned_before_any_label_claims_no_figures(workspace):
    load(workspace, made_up(50))
    workspace.pin("good", 0.8)
    for format in FORMATS:
        assert list(workspace.export(format=format).models) == ["good"]
    workspace.export("t.json")
    assert load_thresholds("t.json")["good"].false_pass_rate is None


@pytest.mark.slow
def test_groups_get_their_own_cuts_only_when_asked(grouped):
    assert cutline("export").json["models"]["good"]["groups"] == {}
    groups = cutline("export", "--by-group").json["models"]["good"]["groups"]
    assert groups["terse"]["threshold"] - groups["wordy"]["threshold"] == pytest.approx(
        0.4, abs=0.2
    )


@pytest.mark.slow
def test_an_export_is_never_stale(labelled):
    before = cutline("export").json["models"]["good"]["threshold"]
    labelled.set_objective("cost:false-pass=40")
    assert cutline("export").json["models"]["good"]["threshold"] > before


@pytest.mark.slow
def test_model_narrows_the_export(labelled):
    assert cutline("export", "--model", "good").json["left_out"] == {}
    assert cutline("export", "--model", "noise").status == 1
    unknown = cutline("export", "--model", "goood")
    assert (unknown.status, "Known: good, noise" in unknown.err) == (2, True)


def test_the_name_of_the_file_picks_a_data_format(labelled):
    for name in ("t.json", "t.yml", "t.csv", ".env", "t.sql", "t.txt"):
        labelled.export(name)
    assert cutline("export", "-o", ".env.local").status == 0
    assert Path(".env.local").read_text() == Path(".env").read_text()
    assert Path("t.csv").read_text().startswith("model,group,")
    assert "CUTLINE_GOOD_THRESHOLD=" in Path(".env").read_text()
    assert "CREATE VIEW" in Path("t.sql").read_text()
    models = json.loads(Path("t.txt").read_text())["models"]
    assert yaml.safe_load(Path("t.yml").read_text())["models"] == models
    assert load_thresholds("t.yml")["good"].threshold == models["good"]["threshold"]


def test_a_reader_of_the_old_file_never_sees_the_new_one_half_written(labelled):
    old = labelled.export("t.json", format="csv").text
    with Path("t.json").open() as reader:
        labelled.export("t.json")
        assert reader.read() == old
    assert "good" in load_thresholds("t.json")
    assert not list(Path().glob("*.tmp"))


@pytest.mark.parametrize("command", [("export",), ("labels", "export"), ("report",)])
@pytest.mark.slow
def test_nothing_overwrites_the_workspace(labelled, command):
    Path("link.json").symlink_to("cutline.db")
    for target in ("cutline.db", "link.json"):
        done = cutline(*command, "-o", target)
        assert (done.status, "destroy" in done.err) == (2, True)
    assert cutline("status", "--json").json["labels"] == 300


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--format", "xml"), "no format 'xml'"),
        (("-o", "absent/t.json"), "Cannot write absent/t.json"),
        (("-o", "grader.py"), "Say with --format which tool"),
        (("--by-group",), "no groups"),
    ],
)
@pytest.mark.slow
def test_bad_options_are_named(labelled, options, cause):
    done = cutline("export", *options)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


@pytest.mark.slow
def test_no_key_or_address_is_exported(embedded, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    for format in FORMATS:
        text = embedded.export(format=format).text
        assert "very-secret" not in text
        assert "127.0.0.1" not in text


def test_a_wrong_call_is_an_input_error(labelled):
    for call in ({"path": 3}, {"path": ""}, {"format": ["json"]}, {"model": 3}, {"model": [None]}):
        with pytest.raises(InputError):
            labelled.export(**call)


@pytest.mark.slow
def test_an_export_replaces_only_an_earlier_one(labelled):
    for format in [name for name in FORMATS if name != "env"] * 2:
        labelled.export("out", format=format, model="good")
    before = Path("rows.jsonl").read_bytes()
    for format in ("json", "env", "promptfoo"):
        with pytest.raises(InputError, match="would destroy it"):
            labelled.export("rows.jsonl", format=format)
    assert Path("rows.jsonl").read_bytes() == before


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_env_file_keeps_its_other_settings(labelled, ending):
    mine = [
        "# Mine \xe9",
        'export KEY="two',
        'lines"',
        "",
        "CUTLINE_HOME=/x",
        "CUTLINE_MY_THRESHOLD=1",
    ]
    file = Path(".env")
    file.write_bytes(ending.join([*mine, "CUTLINE_GOOD_THRESHOLD=0.8", "LAST=1"]).encode("latin-1"))
    file.chmod(0o600)
    labelled.pin("noise", 0.5)
    assert "KEY" not in labelled.export(file).text
    file.write_bytes(file.read_bytes() + f"AFTER=2{ending}".encode())
    for _ in range(2):
        ours = labelled.export(file, model="good").text.splitlines()
        lines = [*mine, "LAST=1", "", *ours, "AFTER=2", ""]
        assert file.read_bytes() == ending.join(lines).encode("latin-1")
    assert file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(InputError, match="would destroy it"):
        labelled.export(file, format="json")


@pytest.mark.slow
def test_every_export_of_a_weak_model_leads_with_that_word(workspace):
    rng = np.random.default_rng(1)
    labels = rng.random(800) < 0.5
    load(workspace, scored(rng.normal(size=800) + 0.8 * labels, labels), label="human")
    advice = workspace.calibrate().models["good"].advice
    assert advice
    for format in FORMATS:
        exported = workspace.export(f"weak-{format}", format=format, model="good")
        assert exported.summary()[0].startswith("Weak: good")
        opening = exported.text[:300] if format == "csv" else exported.text[:80]
        assert "weak" in opening.lower()
        assert advice[:20] in exported.text
        workspace.export(f"weak-{format}", format=format, model="good")
    assert Path("weak-env").read_text().count("# Weak") == 1
    assert load_thresholds("weak-json").recommended.weak


@pytest.mark.slow
def test_every_group_is_exported_or_named_with_the_reason(workspace):
    rows = [{**row, "system": f"g{i % 60}"} for i, row in enumerate(made_up(600))]
    rows = [{**row, "good": None} if row["system"] == "g7" else row for row in rows]
    load(workspace, rows, label="human", scores={"good": "good"})
    exported = workspace.export(by_group=True, model="good")
    entry = json.loads(exported.text)["models"]["good"]
    assert {*entry["groups"], *entry["groups_left_out"]} == {row["system"] for row in rows}
    assert list(entry["groups_left_out"]) == ["g7"]
    assert any("too few rows have a score: g7" in note for note in exported.notes)
