"""The report as its reader meets it, in Chromium."""

import os
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from support.blended import load_demo
from support.cli import cutline
from support.embeddings_server import EmbeddingsServer
from support.rows import load, made_up, scored

pytestmark = pytest.mark.slow

GOOD = {"good": "good"}
SECTIONS = "recommendation systems comparison curves thresholds audit examples agreement method"
CUT_OFF = """[...document.querySelectorAll("html, table, td, article, figure, p, h1")]
    .filter(e => e.getBoundingClientRect().right > innerWidth || e.scrollWidth > e.clientWidth + 1)
    .map(e => e.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def report(browser):
    """Writes the report and opens it, making sure that it loads nothing and shows no gap."""
    page, loaded = browser.new_page(offline=True), []
    page.on("request", lambda request: loaded.append(request.url))

    def show(*options):
        done = cutline("report", "-o", "report.html", *options)
        assert done.status == 0, done.err
        address = Path("report.html").resolve().as_uri()
        page.goto(address)
        assert set(loaded) == {address}
        assert not re.search(r"\b(None|nan|inf)\b", page.inner_text("main"))
        for width in 360, 1280:
            page.set_viewport_size({"width": width, "height": 640})
            assert page.evaluate(CUT_OFF) == []
        return page

    yield show
    page.close()


def test_the_recommendation_comes_first_and_is_what_export_writes(workspace, report):
    load(workspace, made_up(300), label="human")
    page, exported = report(), cutline("export").json["models"]["good"]
    sections = page.locator("section").evaluate_all("all => all.map(each => each.id)")
    assert [name for name in sections if name != "blend"] == SECTIONS.split()
    assert page.inner_text("h1") == "Approve."
    assert page.inner_text("#rule") == (
        f"The grader passes a response when its good score is {exported['threshold']} or higher."
    )
    leak = round(100 * exported["false_pass_rate"]["value"])
    assert page.locator(".card").first.inner_text().startswith(f"{leak} in 100\nwrong answers")
    assert page.locator("#curves svg").count() == 2 * len(workspace.calibrate().models)
    assert "No signal" in page.inner_text("#comparison")


def test_each_plot_can_be_saved_as_a_png(workspace, report):
    load(workspace, made_up(100), label="human")
    page = report("--png", "plots")
    links = page.get_by_text("Save as PNG")
    assert links.count() == page.locator("svg").count() == len(list(Path("plots").iterdir())) >= 6
    with page.expect_download() as download:
        links.first.click()
    saved = Path("plots", download.value.suggested_filename)
    assert download.value.path().read_bytes() == saved.read_bytes()
    with Image.open(saved) as image:
        assert (image.format, image.width > 800) == ("PNG", True)


def test_users_text_stays_text(workspace, report):
    markup, name = "<script>alert(1)</script><img src=x>{{ 7 * 7 }}", "模型 <b>$x^$"
    rows = [{**row, "system": markup if i % 2 else "a"} for i, row in enumerate(made_up(100))]
    rows[0] |= {"good": 1.0, "human": 0, "id": markup, "response": f"{markup}\x1b[2J Hà Nội 里斯本"}
    rows[1] |= {"good": 0.0, "human": 1, "response": "长" * 20_000}
    load(workspace, rows, label="human", scores={name: "good"})
    page = report()
    assert page.locator("script, img, #rule b").count() == 0
    assert name in page.inner_text("#rule")
    assert markup in page.inner_text("#groups")
    assert f"{markup}\\x1b[2J Hà Nội 里斯本" in page.inner_text("#examples")
    assert "and 19,500 more characters" in page.inner_text("#examples")


@pytest.mark.parametrize("label", [None, "human"])
def test_without_a_usable_model_nothing_is_recommended(workspace, report, label):
    load(workspace, made_up(400), label=label, scores={"noise": "noise"})
    assert report().inner_text("h1") == "Do not approve a threshold from this report."


def test_an_unsettled_threshold_is_called_provisional(workspace, report):
    load(workspace, made_up(2000), scores=GOOD)
    good = {row["id"]: row["good"] for row in made_up(2000)}
    batch = sorted((row.id for row in workspace.sample(8)), key=good.get)
    workspace.add_labels(dict(zip(batch, [0, 0, 1, 0, 1, 0, 1, 1], strict=True)))
    page = report()
    assert page.inner_text("h1").startswith("Do not approve yet")
    assert "is not settled" in page.inner_text("#decision")


def test_a_promise_is_made_for_a_certified_threshold_and_not_for_a_pinned_one(workspace, report):
    load(workspace, made_up(600), label="human", scores=GOOD)
    workspace.set_objective("precision:0.8")
    assert workspace.calibrate().models["good"].guarantee in report().inner_text(".promise")
    workspace.pin("good", -3)
    words = report().inner_text("#recommendation")
    assert words.startswith("Do not approve")
    assert "promised" not in words


def test_groups_are_judged_by_their_own_thresholds_when_asked(workspace, report):
    rows = [
        {**row, "system": "wordy" if i % 2 else "terse", "good": row["good"] - 0.5 * (i % 2)}
        for i, row in enumerate(made_up(600))
    ]
    load(workspace, rows, label="human", scores=GOOD)
    assert "Misjudged" in report().inner_text("#groups")
    words = report("--by-group").inner_text("#recommendation")
    for group in cutline("export", "--by-group").json["models"]["good"]["groups"].values():
        assert str(group["threshold"]) in words


def test_todays_threshold_is_audited(workspace, report):
    rows = made_up(300)
    load(workspace, rows, label="human", scores=GOOD)
    matches = [row["good"] for row in rows if row["human"]]
    failed = sum(score < 0.9 for score in matches) / len(matches)
    page = report("--at", "0.9")
    assert f"fails {failed:.1%} of right ones" in page.inner_text("#recommendation")
    assert f"{failed:.1%}" in page.inner_text("#audit")


def test_labellers_who_disagree_are_a_reason_for_caution(workspace, report):
    truth = load(workspace, made_up(200), scores=GOOD)
    labels = {row.id: truth[row.id] for row in workspace.sample(80)}
    workspace.add_labels(labels, who="ana")
    other = {id_: labels[id_] ^ (i % 3 == 0) for i, id_ in enumerate(list(labels)[:30])}
    workspace.add_labels(other, who="bo")
    page = report()
    assert "20 of the 30" in page.inner_text("#agreement")
    assert "10 of the 30" in page.inner_text("#decision")


def test_a_distance_passes_when_it_is_low(workspace, report):
    rows = [{**row, "gap": 1 - row["good"]} for row in made_up(200)]
    load(workspace, rows, label="human", scores={}, distances={"gap": "gap"})
    workspace.set_objective("cost:false-pass=4", positive="mismatch", prevalence=0.1)
    assert report().inner_text("#rule").endswith("or lower.")


@pytest.mark.parametrize(
    ("scores", "labels"),
    [([0.5, 0.5], [1, 0]), ([0, 1] * 20, [0, 1] * 20), ([0.1, 0.2, 0.3], [0, 0, 0])],
)
def test_degenerate_scores_still_make_a_page(workspace, report, scores, labels):
    load(workspace, scored(scores, labels), label="human", scores=GOOD)
    assert "pprove" in report().inner_text("h1")


def test_an_empty_workspace_gets_no_report(workspace):
    done = cutline("report")
    assert (done.status, "no rows" in done.err) == (2, True)
    assert not Path("report.html").exists()


def test_a_phones_first_screen_says_whether_to_approve_and_its_plots_are_legible(workspace, report):
    rows = [{**row, "good": row["good"] + 2 * row["noise"]} for row in made_up(600)]
    load(workspace, rows, label="human")
    page = report()
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.inner_text("h1") == "Weak: do not approve."
    assert "would still pass" in page.inner_text("#decision")
    box = page.locator("#decision").bounding_box()
    assert box["y"] + box["height"] < 640
    sizes = page.locator("#comparison svg text").evaluate_all(
        "all => all.map(e => parseFloat(getComputedStyle(e).fontSize)"
        " * Math.hypot(e.getScreenCTM().a, e.getScreenCTM().b))"
    )
    assert min(sizes) >= 10


def test_examples_keep_their_lines_and_can_be_left_out(workspace, report):
    first = made_up(100)
    first[0] |= {"good": 1.0, "human": 0, "response": "<think>Hm.</think>secret one\nsecret two"}
    second = [row | {"response": "secret", "human": 0, "good": 0.0} for row in first[1:9]]
    load(workspace, first, label="human", scores=GOOD, run="v1")
    load(workspace, second + first[9:], "new.jsonl", label="human", scores=GOOD, run="v2")
    page = report()
    assert "RESPONSE\n\nsecret one\nsecret two" in page.inner_text("#examples")
    assert workspace.compare("v1", "v2").sentence in page.inner_text("#systems")
    assert "worse in B" in page.inner_text("#systems")
    report("--no-examples")
    html = Path("report.html").read_text(encoding="utf-8")
    assert not re.search(r"secret (one|two)|>secret|question \d|reference \d|answer number", html)


def test_the_blend_and_the_cascade_are_explained(workspace, report):
    load_demo(workspace)
    workspace.set_cascade("judge")
    page, rates = report(), workspace.rates()
    assert workspace.blend_weights()[0].title in page.inner_text("#blend")
    assert workspace.cascade_tradeoff().sentence in page.inner_text("#cascade")
    assert f"{rates.groups['hasty'].value:.1%}" in page.inner_text("#systems")
    workspace.forget("judge")
    assert workspace.calibrate().recommended == "blend"
    assert "The chance of a match" in report().inner_text("#examples .why")


def test_a_cosine_is_audited_at_the_common_default_without_being_asked(
    workspace, report, monkeypatch
):
    load_demo(workspace)
    with EmbeddingsServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
        workspace.score("openai:text-embedding-3-small", yes=True)
    page = report()
    assert page.locator("#audit .joined td:first-child").all_inner_texts() == [
        "openai:text-embedding-3-small"
    ]
    assert "audited" not in page.inner_text("#recommendation")
    page = report("--at", "0.5", "--model", "lexical:token-f1")
    assert page.locator("#audit .joined td:first-child").all_inner_texts() == ["lexical:token-f1"]
