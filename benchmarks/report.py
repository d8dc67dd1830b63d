"""Prints results as Markdown, ready for docs/performance.md."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as soon as it comes, so `rows` may be a slow generator."""
    print(f"\n### {title}\n")
    _row(header)
    _row(["---"] + ["--:"] * (len(header) - 1))
    for row in rows:
        _row(row)


def summary(sentence: str) -> None:
    print(f"\n{sentence}", flush=True)


def seconds(value: float) -> str:
    return f"{_rounded(value * 1000)} ms" if value < 1 else f"{_rounded(value)} s"


def memory(size: int) -> str:
    return f"{_rounded(size / 2**20)} MiB"


def times(ratio: float) -> str:
    return f"{_rounded(ratio)}x"


def _rounded(value: float) -> str:
    """Three significant digits, with no exponent."""
    places = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{round(value, places):,.{max(places, 0)}f}"


def _row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
