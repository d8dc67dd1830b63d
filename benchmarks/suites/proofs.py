"""How many games `guess` proves from their rules alone, in ten seconds each.

The games are the rules files in the folder that `WINNABLE_GAMES` names, or else the examples that
have a proof.
"""

from __future__ import annotations

import json
import os
import statistics
from pathlib import Path

from harness import ROOT, Measurement, measure, winnable
from report import memory, seconds, table

EXAMPLES = (
    "add_or_multiply",
    "fibonacci_nim",
    "kayles",
    "misere_nim",
    "nim",
    "subtraction",
    "wythoff",
)
AT_A_LIMIT = 3


def guess(game: Path) -> Measurement:
    limits = ("--time-limit", "10", "--memory-limit", "2G")
    return measure(winnable("guess", game, "--json", *limits, statuses=(0, AT_A_LIMIT)))


def answer(run: Measurement) -> dict[str, object]:
    return {"status": "limit"} if run.status == AT_A_LIMIT else json.loads(run.output)


def run() -> None:
    folder = os.environ.get("WINNABLE_GAMES")
    examples = [ROOT / "examples" / f"{name}.py" for name in EXAMPLES]
    games = sorted(Path(folder).resolve().glob("*.py")) if folder else examples
    runs = {game.stem: guess(game) for game in games}
    proved = {name: run for name, run in runs.items() if answer(run)["status"] == "proved"}
    peak = max(run.peak_bytes for run in runs.values())
    rows = [
        ("Games", len(runs)),
        ("Proved", len(proved)),
        ("Proved, with a formula", sum(bool(answer(run)["claim"]) for run in proved.values())),
        ("Median time", seconds(statistics.median(run.seconds for run in runs.values()))),
        ("Most memory", memory(peak)),
        ("Not proved", ", ".join(f"`{name}`" for name in runs if name not in proved) or "none"),
    ]
    table("Proofs", ["", "`guess --time-limit 10`"], rows)
