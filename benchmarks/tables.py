"""Markdown tables, as the docs hold them."""

from collections.abc import Iterable


def line(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def header(titles: list[str]) -> list[str]:
    return [line(titles), line("---" for _ in titles)]
