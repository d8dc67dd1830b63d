"""The names that a rules file has without importing them, for editors and for CPython."""

import functools
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Final


class _Ending(str):
    """A verdict is equal to its outcome: `solution.outcome == WIN`."""

    name: str

    @classmethod
    def make(cls, name: str, value: str) -> "_Ending":
        verdict = cls(value)
        verdict.name = name
        return verdict


WIN: Final[str] = _Ending.make("WIN", "win")
LOSS: Final[str] = _Ending.make("LOSS", "loss")
DRAW: Final[str] = _Ending.make("DRAW", "draw")
FIRST_WINS: Final[str] = _Ending.make("FIRST_WINS", "first")
SECOND_WINS: Final[str] = _Ending.make("SECOND_WINS", "second")


@dataclass(frozen=True)
class _Yielded:
    parts: tuple[Any, ...]
    points: int = 0
    again: bool = False
    name: Any = None


def _wrapped(to: Any) -> _Yielded:
    return to if isinstance(to, _Yielded) else _Yielded((to,))


def split(*parts: Any) -> Any:
    """A move to the sum of these positions."""
    return _Yielded(parts)


def gain(points: int, to: Any, /) -> Any:
    """A move that scores for the mover."""
    return replace(_wrapped(to), points=points)


def again(to: Any, /) -> Any:
    """A move after which the same player moves."""
    return replace(_wrapped(to), again=True)


def named(label: Any, to: Any, /) -> Any:
    """A move with a name for the output."""
    return replace(_wrapped(to), name=label)


def xor(values: Iterable[int], /) -> int:
    """The nim-sum of the values."""
    return functools.reduce(operator.xor, values, 0)


def _question(name: str) -> Callable[..., Any]:
    def ask(*position: Any, turn: int = 0, **constants: Any) -> Any:
        raise RuntimeError(f"only Winnable answers `{name}`: use `winnable run`, or `Game.run`")

    ask.__name__ = ask.__qualname__ = name
    ask.__doc__ = "In `main`, asks about a position: its fields or inputs, then constants by name."
    return ask


wins: Callable[..., bool] = _question("wins")
loses: Callable[..., bool] = _question("loses")
draws: Callable[..., bool] = _question("draws")
grundy: Callable[..., int] = _question("grundy")
score: Callable[..., int] = _question("score")
winning_moves: Callable[..., list[Any]] = _question("winning_moves")
