"""How many contest problems are answered at their full limits, from brute-force rules.

`games/full_limits.jsonl` has the questions, in the form of the games' test suite. Each expected
value was worked out from the problem's known solution, apart from Winnable.
"""

from __future__ import annotations

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from harness import HERE, ROOT, Measurement, measure, require_same, winnable
from report import memory, seconds, summary, table

GAMES = ROOT / "crates" / "winnable" / "tests" / "games"
LIMITS = ("--time-limit", "10", "--memory-limit", "2G")
AT_A_LIMIT = 3


def ask(case: dict[str, Any]) -> Measurement:
    command, rules, *words = case["args"]
    run = measure(
        winnable(command, GAMES / rules, *words, "--json", *LIMITS, statuses=(0, AT_A_LIMIT))
    )
    if run.status == 0:
        answer = json.loads(run.output)
        answer["names"] = sorted({move["name"] for move in answer.get("winning_moves", [])})
        require_same(rules, case["expect"], {key: answer[key] for key in case["expect"]})
    return run


def run() -> None:
    runs: defaultdict[str, list[Measurement]] = defaultdict(list)
    for line in (HERE / "games" / "full_limits.jsonl").read_text().splitlines():
        case = json.loads(line)
        problem = runs[Path(case["args"][1]).stem]
        if all(run.status == 0 for run in problem):
            problem.append(ask(case))
    missed = [name for name, problem in runs.items() if problem[-1].status != 0]
    answered = [run for name in runs if name not in missed for run in runs[name]]
    slowest = max(
        (name for name in runs if name not in missed),
        key=lambda name: max(run.seconds for run in runs[name]),
    )
    rows = [
        ("Problems", len(runs)),
        ("Answered", len(runs) - len(missed)),
        ("Slowest answer", f"{seconds(max(run.seconds for run in answered))}, `{slowest}`"),
        ("Most memory", memory(max(run.peak_bytes for run in answered))),
    ]
    table("Contest problems at their limits", ["", "In 10 s and 2 GiB"], rows)
    summary(f"Not answered: {', '.join(f'`{name}`' for name in missed) or 'none'}.")
