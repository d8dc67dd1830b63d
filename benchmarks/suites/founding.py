"""The three contest problems, in their judges' formats."""

from __future__ import annotations

import random
from collections.abc import Iterable
from pathlib import Path

from harness import Command, example, plain, race, require_same, scratch, winnable
from report import memory, seconds, summary, table, times

VALUES_IN_A_DECK = (4, 7, 11)


def run() -> None:
    divisor_cards()
    remove_pairs()
    add_or_multiply()


def judge(game: str, path: Path, *flags: str) -> Command:
    return winnable("judge", game, *flags, stdin=path)


def write_input(name: str, *lines: Iterable[int]) -> Path:
    path = scratch(f"{name}.in")
    path.write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))
    return path


def juniper_green(cards: int) -> Path:
    return write_input(f"juniper_{cards}", range(1, cards + 1), range(2, cards + 1, 2))


def divisor_cards() -> None:
    rng = random.Random(1)
    products = (2**a * 3**b * 5**c for a in range(24) for b in range(16) for c in range(10))
    smooth = [value for value in products if value <= 10**18]
    inputs = {
        "1..10^5, even openings": juniper_green(10**5),
        "1..10^6, even openings": juniper_green(10**6),
        "10^6 cards over 1..100": write_input(
            "repeats", rng.choices(range(1, 101), k=10**6), range(1, 101)
        ),
        f"{len(smooth):,} values up to 10^18": write_input("smooth", smooth, smooth),
    }
    *ours, petgraph = race(
        *(judge("divisor-cards", path) for path in inputs.values()),
        Command([example("winnable-families", "petgraph_matching"), str(10**5)]),
    )
    names = [*inputs, "1..10^5, one `petgraph` matching"]
    rows = (
        (name, seconds(result.seconds), memory(result.peak_bytes))
        for name, result in zip(names, [*ours, petgraph], strict=True)
    )
    table("Divisor cards", ["Cards", "Time", "Peak memory"], rows)
    small, large = ours[:2]
    growth, lead = large.seconds / small.seconds, petgraph.seconds / small.seconds
    summary(
        f"Ten times the cards take {times(growth)} the time, "
        f"and `petgraph` takes {times(lead)} as long."
    )


def random_deck(cards: int, values: int) -> Path:
    rng = random.Random(values)
    deck = [(rng.randint(1, values), rng.randint(1, values)) for _ in range(cards)]
    return write_input(f"deck_{cards}_{values}", [cards], *deck)


def deck_without_twins(cards: int, values: int) -> Path:
    """Different cards of a full square: one dense group, in which none stands for another."""
    square = [(front, back) for front in range(1, values + 1) for back in range(1, values + 1)]
    deck = random.Random(values).sample(square, cards)
    return write_input(f"distinct_{cards}_{values}", [cards], *deck)


def remove_pairs() -> None:
    rows = []
    for values in VALUES_IN_A_DECK:
        deck = random_deck(26, values)
        ours, dp, memo = race(
            judge("remove-pairs", deck), plain("pairs-dp", deck), plain("pairs-memo", deck)
        )
        require_same(deck.name, ours.output, dp.output, memo.output)
        against_dp = [seconds(dp.seconds), times(dp.seconds / ours.seconds)]
        against_memo = [seconds(memo.seconds), times(memo.seconds / ours.seconds)]
        rows.append([values, seconds(ours.seconds), *against_dp, *against_memo])
    header = ["Values", "Winnable", "`pairs-dp`", "Speed-up", "`pairs-memo`", "Speed-up"]
    table("Remove Pairs, 26 random cards", header, rows)
    large_decks()


def large_decks() -> None:
    decks = {f"random over {values}": random_deck(34, values) for values in VALUES_IN_A_DECK}
    decks |= {f"all different, over {n}": deck_without_twins(34, n) for n in (6, 7, 9)}
    rows = []
    for name, deck in decks.items():
        ours, alone = race(
            judge("remove-pairs", deck), judge("remove-pairs", deck, "--threads", "1"), runs=3
        )
        require_same(deck.name, ours.output, alone.output)
        rows.append([name, seconds(ours.seconds), seconds(alone.seconds), memory(ours.peak_bytes)])
    table("Remove Pairs, 34 cards", ["Values", "All threads", "One thread", "Peak memory"], rows)


def add_or_multiply() -> None:
    rng = random.Random(1)
    rows = []
    for name, most in [("1..10^9", 10**9), ("1..100", 100)]:
        numbers = (rng.randint(1, most) for _ in range(10**6))
        path = write_input(f"numbers_{most}", [10**6], numbers)
        ours, theirs = race(judge("add-or-multiply", path), plain("add-or-multiply", path), runs=15)
        require_same(path.name, ours.output, theirs.output)
        lead = theirs.seconds / ours.seconds
        both = [seconds(ours.seconds), seconds(theirs.seconds)]
        rows.append([name, *both, times(lead), memory(ours.peak_bytes)])
    header = ["Values", "Winnable", "`add-or-multiply`", "Speed-up", "Peak memory"]
    table("Add or multiply, a million numbers", header, rows)
