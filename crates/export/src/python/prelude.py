# What comes before the file's own text. A part is printed if the program uses what its mark names.
#@
from __future__ import annotations
import sys as _sys
#@ gcd !any_gcd
from math import gcd
#@ isqrt
from math import isqrt
#@ functools.cache

import functools as _functools
if not hasattr(_functools, "cache"):
    _functools.cache = _functools.lru_cache(maxsize=None)
    _functools.__all__.append("cache")
#@ itertools.pairwise

import itertools as _itertools
if not hasattr(_itertools, "pairwise"):
    def _pairwise(items):
        first, second = _itertools.tee(items)
        next(second, None)
        return zip(first, second)
    _itertools.pairwise = _pairwise
#@ math.lcm | any_gcd

import functools as _functools, math as _math
if not hasattr(_math, "lcm"):
    _gcd = _math.gcd
    _math.gcd = lambda *ints: _functools.reduce(_gcd, ints, 0)
    _math.lcm = lambda *ints: _functools.reduce(lambda a, b: abs(a * b) // (_gcd(a, b) or 1), ints, 1)
#@ gcd any_gcd
gcd = _math.gcd
#@ _deque
from collections import deque as _deque
#@

_sys.setrecursionlimit(12000)
#@ has_guard
__name__ = "rules"
#@ WIN | LOSS | DRAW | FIRST_WINS | SECOND_WINS
WIN, LOSS, DRAW, FIRST_WINS, SECOND_WINS = "win", "loss", "draw", "first", "second"
#@ _bit_count


def _bit_count(n):
    return bin(n).count("1")
#@ xor


def xor(values):
    total = 0
    for value in values:
        total ^= value
    return total
#@ rich


class _Move:
    __slots__ = "parts", "points", "again", "label"

    def __init__(self, parts, points=0, again=False, label=None):
        self.parts, self.points, self.again, self.label = parts, points, again, label


def _move(to):
    return to if type(to) is _Move else _Move((to,))
#@ split


def split(*parts):
    return _Move(parts)
#@ gain


def gain(points, to):
    if type(to) is not _Move:
        return _Move((to,), _whole(points))
    return _Move(to.parts, to.points + _whole(points), to.again, to.label)
#@ scoring


def _whole(points):
    if points != int(points):
        raise ValueError("points must be whole numbers")
    return int(points)
#@ again


def again(to):
    to = _move(to)
    return _Move(to.parts, to.points, True, to.label)
#@ named


def named(label, to):
    to = _move(to)
    return _Move(to.parts, to.points, to.again, label)
