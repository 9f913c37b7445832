"""The labelling page as one person sees it, in Chromium."""

import pytest

from cutline import Workspace, load_thresholds
from cutline.db import labels
from support.browser import MAC
from support.cli import cutline
from support.rows import load, scored

pytestmark = pytest.mark.slow

MARKUP = '<img src=x onerror="document.title=1"> $question **bold**\n    indented 北京 Hà Nội'
LEFT_EDGES = """(words) => words.map((word) => {
  const text = document.querySelector('.response .lsf-richtext__line').firstChild;
  const range = new Range(), start = text.data.indexOf(word);
  range.setStart(text, start), range.setEnd(text, start + word.length);
  return range.getBoundingClientRect().left;
})"""


def only_row(response):
    with Workspace("one.db") as workspace:
        load(workspace, [{**scored([0.5], [1])[0], "response": response}], scores={"good": "good"})
        workspace.sample(1)
        workspace.push()
        return workspace.invite()


def test_two_plain_keys_a_row_from_the_invitation_to_a_threshold(studio, labellers):
    rows = scored([0.91, 0.87, 0.83, 0.37, 0.23, 0.11], [1, 1, 1, 0, 0, 0])
    rows[0] |= {"response": MARKUP, "reference": ["one", "two"]}
    with Workspace() as workspace:
        human = load(workspace, rows, scores={"good": "good"})
        batch = workspace.sample(6)
    cutline("guidelines", "--question", "Is <b>$response</b> worth $5?")
    cutline("push")

    ann = labellers().join(cutline("studio", "invite").out.strip())
    for position, row in enumerate(batch, 1):
        ann.reaches(row)
        ann.sees(f"{position} of 6")
        shown = ann.page.inner_text("body").replace("\u2060", "")
        assert row.response in shown
        assert "Is <b>$response</b> worth $5?" in shown
        assert not any(str(other["good"]) in shown for other in rows)
        ann.answer("match" if human[row.id] else "mismatch")

    assert cutline("pull", "--json").json["new"] == 6
    assert cutline("export", "-o", "thresholds.json").status == 0
    cut = load_thresholds("thresholds.json")["good"]
    assert cut.passes(0.83)
    assert not cut.passes(0.37)


def test_the_keyboard_comments_skips_goes_back_and_leaves_a_draft(studio, workspace, labellers):
    first, second, third, *_ = workspace.waiting()
    workspace.push()
    ann = labellers().join(workspace.invite())
    ann.sees("To change an earlier answer")
    ann.choose("match")
    ann.page.keyboard.type("cSame city, 2 spellings")
    ann.send()
    ann.reaches(second)
    ann.send("s")
    ann.reaches(third)

    ann.send("ArrowLeft")
    ann.reaches(second)
    ann.answer("mismatch")
    ann.reaches(second)
    ann.send("ArrowLeft")
    ann.reaches(first)
    ann.choose("mismatch")
    ann.send("ArrowRight")

    pulled = workspace.pull()
    assert [vote.answer for vote in labels.standing(workspace.store)] == ["match", "mismatch"]
    assert pulled.drafts == (first.id,)
    assert "Same city, 2 spellings" in cutline("agreement").out


def test_new_rows_appear_by_themselves_and_are_counted(studio, workspace, labellers):
    workspace.add_labels({row.id: True for row in workspace.waiting()[1:]})
    workspace.push()
    ann = labellers().join(workspace.invite())
    ann.answer("match")
    ann.sees("All tasks in the queue have been completed")
    workspace.sample(3)
    workspace.push()
    ann.sees("2 of 4")


def test_an_answer_given_from_the_table_is_a_second_vote(studio, workspace, labellers):
    pushed = workspace.push()
    task = studio.next_task(pushed.project)
    studio.annotate(task, "match")
    bob = labellers().join(workspace.invite())
    bob.page.goto(f"{studio.url}/projects/{pushed.project}/data?task={task['id']}")
    bob.page.locator("input[name=match]:checked").wait_for(state="attached")
    bob.page.click("input[name=mismatch]")
    bob.page.keyboard.press("Enter")
    bob.sees("Annotation updated successfully")
    assert not workspace.pull().drafts
    votes = {vote.who: vote.answer for vote in labels.standing(workspace.store)}
    assert votes == {studio.email: "match", bob.email: "mismatch"}


def test_a_filter_on_the_table_hides_no_row_and_a_mac_has_its_keys(either, workspace, labellers):
    pushed = workspace.push()
    item = {"filter": "filter:tasks:id", "operator": "less", "type": "Number", "value": 0}
    view = {"title": "None", "filters": {"conjunction": "and", "items": [item]}}
    either.call("POST", "/api/dm/views/", json={"project": pushed.project, "data": view})
    ann = labellers(MAC).join(workspace.invite()).open(pushed.stream)
    own = workspace.studio_state() == "own"
    ann.sees("Mac: Cmd+Enter" if own else "then Enter")
    ann.choose("match")
    ann.send("Meta+Enter" if own else "Enter")
    ann.reaches(workspace.asked()[1])
    ann.send("Alt+Enter" if own else "s")
    ann.reaches(workspace.asked()[2])
    pulled = workspace.pull()
    assert (pulled.new, pulled.passed, pulled.waiting) == (1, 1, 4)


def test_a_long_answer_is_wide_and_scrolls_beside_its_reference(either, labellers):
    page = labellers().join(only_row("\r\n".join(["and so on " * 20] * 60) + "\r\nThe end")).page
    assert page.locator(".response .lsf-richtext__line").count() == 61
    for width, least in ((1280, 800), (360, 320)):
        page.set_viewport_size({"width": width, "height": 720})
        page.keyboard.press("ArrowDown")
        page.keyboard.press("PageDown")
        page.wait_for_function("scrollY > 300")
        assert page.locator(".response").bounding_box()["width"] > least
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for part in (".context", ".verdict", "[data-testid=bottombar-submit-button]"):
            box = page.locator(part).bounding_box()
            assert 0 <= box["y"] <= 720 - box["height"]
            assert box["x"] + box["width"] <= width


@pytest.mark.parametrize(
    "words", [["العاصمة", "هي", "Canberra", "وليست", "سيدني"], ["iPhone", "הוא", "טלפון"]]
)
def test_right_to_left_text_keeps_its_order(studio, labellers, words):
    edges = labellers().join(only_row(" ".join(words))).page.evaluate(LEFT_EDGES, words)
    assert edges == sorted(edges, reverse=True)
