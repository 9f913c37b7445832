"""People who label in Chromium, by keyboard."""

import os
import shutil
import uuid

import pytest

MAC = "Object.defineProperty(navigator, 'platform', {get: () => 'MacIntel'})"


class Labeller:
    """One person's browser."""

    def __init__(self, page):
        self.page, self.email, self.submit_key = (
            page,
            f"{uuid.uuid4().hex[:8]}@example.com",
            "Enter",
        )

    def join(self, invitation):
        """Make an account, and return at the first row. On a stock server that takes a click."""
        self.page.goto(invitation)
        self.page.fill("#email", self.email)
        self.page.fill("#password", uuid.uuid4().hex)
        self.page.click("button[type=submit]")
        self.page.wait_for_url(lambda url: "/projects/" in url and "/user/" not in url)
        return self._enter()

    def open(self, link):
        self.page.goto(link)
        return self._enter()

    def _enter(self):
        if "labeling=1" not in self.page.url:
            self.page.get_by_role("button", name="Label All Tasks").click()
            self.submit_key = "Control+Enter"
        self.page.locator(".cutline").wait_for()
        return self

    @property
    def question(self):
        """That of the row on the screen, or None."""
        shown = "document.querySelector('.question .lsf-richtext__container')?.textContent"
        return self.page.evaluate(shown)

    def sees(self, text):
        self.page.get_by_text(text).first.wait_for()

    def reaches(self, row):
        self.page.locator(".question").get_by_text(row.question, exact=True).wait_for()

    def choose(self, verdict):
        self.page.keyboard.press({"match": "1", "mismatch": "2"}[verdict])
        self.page.locator(f"input[name={verdict}]:checked").wait_for(state="attached")

    def send(self, key=None):
        """Press a key that saves an annotation, and wait until the page has moved on."""
        page = self.page.query_selector(".cutline")
        self.page.keyboard.press(key or self.submit_key)
        page.wait_for_element_state("hidden")

    def answer(self, verdict):
        self.choose(verdict)
        self.send()


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium")
    if not program and os.environ.get("CI") != "true":
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def labellers(chromium):
    """Call it for a person with a browser of their own."""

    def new(script=""):
        context = chromium.new_context(ignore_https_errors=True)
        context.set_default_timeout(90_000)
        context.add_init_script(script)
        context.route("**/heidi-tips*/**", lambda route: route.abort())  # A stock server calls out.
        return Labeller(context.new_page())

    yield new
    for context in chromium.contexts:
        context.close()
