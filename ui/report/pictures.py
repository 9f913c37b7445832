"""A plot as the page holds it: inline SVG to look at, and a PNG to save."""

import base64
import io
import re
import warnings
from typing import NamedTuple

import matplotlib
from markupsafe import Markup
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from ..text import printable

INK, MUTED = "#1b2330", "#5b6575"
_RULE = "#dfe3ea"
_INCHES = 4.2
"""As wide as a phone, so that a plot is never scaled down until its labels cannot be read."""
_WIDE_FONTS = re.compile("CJK|Han Sans|YaHei|JhengHei|PingFang|Hiragino|WenQuanYi|Arial Unicode")
_NAME_CHARACTERS = 60


class Picture(NamedTuple):
    svg: Markup
    png: bytes
    file_name: str

    @property
    def link(self) -> str:
        """An address that holds the PNG itself, so that saving it takes no script or network."""
        return "data:image/png;base64," + base64.b64encode(self.png).decode()


def frame(across: str, up: str, height: float = 3.1) -> tuple[Figure, Axes]:
    """Empty axes in the report's style, with these titles."""
    figure = Figure(figsize=(_INCHES, height), layout="constrained")
    axes = figure.add_subplot()
    axes.set_xlabel(across, color=MUTED, fontsize=10)
    axes.set_ylabel(up, color=MUTED, fontsize=10)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, pad=5, labelsize=10, labelcolor=MUTED)
    axes.grid(color=_RULE, linewidth=0.6)
    axes.set_axisbelow(True)
    return figure, axes


def picture(figure: Figure, stem: str, title: str, legend: tuple[str, ...] = ()) -> Picture:
    """The page sets `title` and `legend` as ordinary text, so only the PNG has them drawn in."""
    words = re.findall(r"\w+", title[:_NAME_CHARACTERS])
    name = "-".join([stem, *words]) + ".png"
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return Picture(_svg(figure), _png(figure, title, legend), name)


def plain_text(text: Text) -> None:
    """Set a user's text as it is, with no mathematics, in a font that has its characters."""
    wide = sorted(filter(_WIDE_FONTS.search, font_manager.get_font_names()))
    text.set(parse_math=False, fontfamily=["DejaVu Sans", *wide[:1]])


def _svg(figure: Figure) -> Markup:
    """An element to place in a page that holds others like it."""
    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(text, format="svg", transparent=True)
    element = text.getvalue()[text.getvalue().index("<svg") :]
    unwanted = r' xmlns(:\w+)?="[^"]*"|(?<=<g) id="[^"]*"|<metadata>.*?</metadata>'
    return Markup(re.sub(unwanted, "", element, flags=re.DOTALL))


def _png(figure: Figure, title: str, legend: tuple[str, ...]) -> bytes:
    title, *names = (printable(name[:_NAME_CHARACTERS]) for name in (title, *legend))
    texts = [figure.suptitle(title, fontsize=10)]
    if names:
        axes = figure.axes[0]
        texts += axes.legend(
            axes.lines[: len(names)], names, frameon=False, fontsize=8.5
        ).get_texts()
    for text in texts:
        plain_text(text)
    drawn, packed = io.BytesIO(), io.BytesIO()
    figure.savefig(drawn, format="tiff", dpi=200)
    # A palette makes the picture, and so the page, a third of the size.
    Image.open(drawn).convert("RGB").quantize().save(packed, format="png")
    return packed.getvalue()
