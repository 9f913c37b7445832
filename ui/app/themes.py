"""The app's two themes. Everything else names its colours by their variables."""

import re
from collections.abc import Mapping

from textual.theme import Theme


def _variables(muted: str, rule: str, models: str) -> dict[str, str]:
    return {
        "muted": muted,
        "rule": rule,
        "border-blurred": rule,
        "scrollbar": rule,
        "scrollbar-hover": muted,
        "scrollbar-background": "transparent",
        "scrollbar-background-hover": "transparent",
        "scrollbar-background-active": "transparent",
        "footer-background": "transparent",
        "button-focus-text-style": "bold",
        **{f"model-{place}": colour for place, colour in enumerate(models.split())},
    }


DARK = Theme(
    "cutline-dark",
    primary="#6ea8fe",
    secondary="#b392f0",
    accent="#f2c14e",
    success="#4cc9a4",
    warning="#f2c14e",
    error="#f47f6b",
    foreground="#dde3ee",
    background="#12161f",
    surface="#1a202c",
    panel="#252d3d",
    variables={
        **_variables("#8d99ae", "#39445a", "#6ea8fe #e58fd0 #a5d86e #62d5e6"),
        "block-cursor-background": "#2d4670",
        "block-cursor-foreground": "#ffffff",
        "block-cursor-blurred-background": "#252d3d",
    },
)

LIGHT = Theme(
    "cutline-light",
    dark=False,
    primary="#1f5fc4",
    secondary="#6f42c1",
    accent="#9a6200",
    success="#0b7a5c",
    warning="#9a6200",
    error="#c23b22",
    foreground="#1d2433",
    background="#fbfbfd",
    surface="#f0f2f7",
    panel="#e1e6f0",
    variables={
        **_variables("#5c677d", "#b9c2d3", "#1f5fc4 #b02f8f #4d7c0f #0b7c8f"),
        "block-cursor-background": "#cfe0fb",
        "block-cursor-foreground": "#10151f",
        "block-cursor-blurred-background": "#e1e6f0",
    },
)


def resolve(style: str, variables: Mapping[str, str]) -> str:
    """A style such as `bold $success` in Rich's terms, for widgets that Rich draws."""
    return re.sub(r"\$([\w-]+)", lambda found: variables[found[1]], style)
