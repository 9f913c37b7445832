"""The whole loop as a labeller sees it, in Chromium."""

import os
import shutil

import pytest

from cutline import Workspace, load_thresholds
from support.cli import cutline
from support.rows import load, scored

MARKUP = '<img src=x onerror="document.title=1"> $question **bold**\n    indented 北京 Hà Nội'


@pytest.fixture
def page(studio):
    chromium = shutil.which("chromium")
    if not chromium and os.environ.get("CI") != "true":
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(90_000)
        page.route("**/heidi-tips*/**", lambda route: route.abort())  # It has the server call out.
        page.goto(f"{studio.url}/user/login/?next=/health/")
        page.fill("#email", studio.email)
        page.fill("#password", studio.password)
        page.click("button[type=submit]")
        page.wait_for_url(lambda url: "/user/login" not in url)
        yield page


def test_push_label_by_hotkey_pull_calibrate_export(studio, page):
    rows = scored([0.91, 0.87, 0.83, 0.37, 0.23, 0.11], [1, 1, 1, 0, 0, 0])
    rows[0] |= {"response": MARKUP, "reference": ["one", "two"]}
    rows[1] |= {"response": "and so on " * 2000 + "to the end"}
    with Workspace() as workspace:
        human = load(workspace, rows, scores={"good": "good"})
        batch = workspace.sample(6)
    cutline("guidelines", "--question", "Is <b>$response</b> worth $5?")

    page.goto(cutline("push", "--json").json["stream"])
    for row in batch:
        page.locator(".lsf-htx-richtext", has_text=row.question).first.wait_for()
        shown = page.inner_text("body").replace("\u2060", "")
        assert row.response in shown
        assert "Is <b>$response</b> worth $5?" in shown
        assert not any(str(other["good"]) in shown for other in rows)
        assert page.locator("input[name=match]").bounding_box()["y"] < page.viewport_size["height"]
        verdict = "match" if human[row.id] else "mismatch"
        page.keyboard.press("1" if human[row.id] else "2")
        page.locator(f"input[name={verdict}]:checked").wait_for(state="attached")
        with page.expect_response(lambda r: "/annotations" in r.url and r.request.method == "POST"):
            page.keyboard.press("Control+Enter")

    assert cutline("pull", "--json").json["new"] == 6
    assert cutline("calibrate", "--json").json["models"]["good"]["f1"]["value"] == 1
    assert cutline("export", "-o", "thresholds.json").status == 0
    cut = load_thresholds("thresholds.json")["good"]
    assert cut.passes(0.83)
    assert not cut.passes(0.37)
