"""Three contest problems. Each function also takes `time_limit`, `memory_limit` and `threads`."""

from collections.abc import Iterable
from typing import Any

from . import _native
from ._answers import Verdict, read
from ._errors import InputError, refusing_overflow


def judge(game: str, text: str | bytes, /, *, explain: bool = False, **limits: Any) -> Verdict:
    """Solves `divisor-cards`, `remove-pairs` or `add-or-multiply`, given in its judge's format."""
    data = text.encode() if isinstance(text, str) else text
    return read(Verdict, _native.judge(game, data, explain, _native.Limits(**limits)))


@refusing_overflow()
def divisor_cards(
    cards: Iterable[int],
    openings: Iterable[int] | None = None,
    *,
    explain: bool = False,
    **limits: Any,
) -> Verdict:
    """The smallest of the openings that wins, or -1. By default any card may open."""
    deck = list(cards)
    allowed = deck if openings is None else list(openings)
    return read(Verdict, _native.divisor_cards(deck, allowed, explain, _native.Limits(**limits)))


@refusing_overflow()
def remove_pairs(
    cards: Iterable[Iterable[int]], *, explain: bool = False, **limits: Any
) -> Verdict:
    """Who wins Remove Pairs, given each card's front and back."""
    deck = [tuple(card) for card in cards]
    if stray := [card for card in deck if len(card) != 2]:
        raise InputError(f"a card is a front and a back, not {stray[0]!r}")
    return read(Verdict, _native.remove_pairs(deck, explain, _native.Limits(**limits)))


@refusing_overflow()
def add_or_multiply(numbers: Iterable[int], *, explain: bool = False, **limits: Any) -> Verdict:
    """Who wins add-or-multiply on these numbers."""
    return read(Verdict, _native.add_or_multiply(list(numbers), explain, _native.Limits(**limits)))
