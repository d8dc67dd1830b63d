"""What `winnable stress` costs beyond starting the program under test."""

from __future__ import annotations

import json

from harness import HERE, Command, compiled, race, require_same, winnable
from report import seconds, table, times

CASES = 2000


def run() -> None:
    solution = compiled(HERE / "baselines" / "trivial_solution.cpp")
    starter = compiled(HERE / "baselines" / "start_many.cpp")
    jobs = {
        "add-or-multiply": ["add-or-multiply", "--", solution, "add-or-multiply"],
        "subtraction.py, n=0..10^6": ["examples/subtraction.py", "n=0..1e6", "--", solution],
        "subtraction.py, n=0..10^18": ["examples/subtraction.py", "n=0..1e18", "--", solution],
    }
    flags = ["--cases", str(CASES), "--threads", "1", "--json"]
    starts, *runs = race(
        Command([starter, str(CASES), solution]),
        *(winnable("stress", *flags, *map(str, job)) for job in jobs.values()),
        runs=3,
    )
    rows = []
    for name, result in zip(jobs, runs, strict=True):
        require_same(name, json.loads(result.output)["cases"], CASES)
        overhead = max(result.seconds - starts.seconds, 0) / starts.seconds
        rows.append([name, seconds(result.seconds), seconds(starts.seconds), times(overhead)])
    header = ["Problem", "`stress`", "Starts alone", "Overhead, in starts"]
    table(f"Stress, {CASES:,} cases on one thread", header, rows)
