"""Make the README's picture of the app on the demo workspace: `python scripts/screenshot.py`.

It needs the `dev` extra, Chromium and the DejaVu fonts.
"""

import asyncio
import os
import shutil
import sys
from collections.abc import Iterator
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright
from rich.style import Style
from textual.strip import Strip

from cutline import Workspace
from cutline.workflow.demo.setup import set_up_demo

ROOT = Path(__file__).resolve().parents[1]
PICTURE = ROOT / "docs" / "images" / "app.png"
COLUMNS, LINES = 144, 46
KEYS = ("3", "home", *["right"] * 6)

# A box for each cell, since a browser's fonts do not keep braille and blocks to the grid.
PAGE = f"""<style>
body {{ margin: 0; font: 15px/17px "DejaVu Sans Mono", monospace }}
main {{ display: inline-grid; grid: auto-flow 17px / repeat({COLUMNS}, 9px) }}
</style><main>"""


async def screen(workspace: Path) -> list[Strip]:
    sys.path.append(str(ROOT / "tests"))
    from support.app import opened

    async with opened(workspace, (COLUMNS, LINES)) as user:
        await user.press(*KEYS)
        return user.strips


def cells(strips: list[Strip]) -> Iterator[str]:
    for strip in strips:
        for text, style, _ in strip:
            css = (style or Style()).get_html_style()
            yield from (f'<span style="{css}">{escape(character)}</span>' for character in text)


def main() -> None:
    with TemporaryDirectory() as scratch:
        os.environ["CUTLINE_THEME"] = "dark"
        with Workspace(Path(scratch, "cutline-demo.db")) as workspace:
            set_up_demo(workspace)
        strips = asyncio.run(screen(workspace.path))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(device_scale_factor=2)
        page.set_content(PAGE + "".join(cells(strips)))
        page.locator("main").screenshot(path=PICTURE)
    print(f"Wrote {PICTURE}.")


if __name__ == "__main__":
    main()
