"""The parts of the standard library that are simplest to give in the rules' own language.

A parameter called `key` or `predicate` stands for a function of one argument that the caller
passes, `supplier` for one of none, `func` for one of two, and `spread` for one of a tuple's items.
Each `def` is read apart from the rest, and may call those whose names start with `_`.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from math import hypot, inf, isqrt
from secrets import randbelow
from typing import Any, TypeAlias

Items = Iterable[Any]
Stream = Iterator[Any]
Function: TypeAlias = "Callable[..., Any]"


def accumulate(
    iterable: Items, func: Function = lambda total, item: total + item, *, initial: Any = None
) -> Stream:
    total = initial
    started = initial is not None
    if started:
        yield total
    for item in iterable:
        total = func(total, item) if started else item
        started = True
        yield total


def _below(n: int) -> int:
    if n <= 2**62:
        return randbelow(n)
    # The spare bits make the remainder as good as uniform.
    drawn = 0
    for _ in range(n.bit_length() // 32 + 2):
        drawn = drawn << 32 | randbelow(2**32)
    return drawn % n


def binary_lines() -> Stream:
    while line := sys.stdin.buffer.readline():
        yield line


def bisect_left(
    a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Function = lambda item: item
) -> int:
    return _first_index(lambda index: not key(a[index]) < x, lo, len(a) if hi is None else hi)


def bisect_right(
    a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Function = lambda item: item
) -> int:
    return _first_index(lambda index: x < key(a[index]), lo, len(a) if hi is None else hi)


def capitalize(text: str) -> str:
    return _in_title_case(text[:1]) + text.lower()[len(text[:1].lower()) :]


def casefold(text: str) -> str:
    assert all(c.isascii() or c.upper() == c.lower() for c in text), "use `lower`, beyond ASCII"
    return text.lower()


def chain(*iterables: Items) -> Stream:
    for iterable in iterables:
        yield from iterable


def chain_from_iterable(iterables: Items) -> Stream:
    for iterable in iterables:
        yield from iterable


def choice(seq: Any) -> Any:
    assert len(seq) > 0, "there is nothing to choose from"
    return seq[_below(len(seq))]


def choices(
    population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
) -> list[Any]:
    assert len(population) > 0 or k <= 0, "there is nothing to choose from"
    if weights is None and cum_weights is None:
        return [population[_below(len(population))] for _ in range(k)]
    totals = list(cum_weights if weights is None else accumulate(weights))
    assert len(totals) == len(population), "each item needs one weight"
    assert totals[-1] > 0, "the weights must add up to more than 0"
    last = len(totals) - 1
    return [population[bisect_right(totals, _fraction() * totals[-1], 0, last)] for _ in range(k)]


def compress(data: Items, selectors: Items) -> Stream:
    for item, selected in zip(data, selectors, strict=False):
        if selected:
            yield item


def count(start: int = 0, step: int = 1) -> Stream:
    while True:
        yield start
        start += step


def cycle(iterable: Items) -> Stream:
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen


def dist(p: Items, q: Items) -> float:
    return hypot(*[float(a) - b for a, b in zip(p, q, strict=True)])


def dropwhile(predicate: Function, iterable: Items) -> Stream:
    dropping = True
    for item in iterable:
        dropping = dropping and predicate(item)
        if not dropping:
            yield item


def elements(counter: Any) -> Stream:
    for item, times in counter.items():
        for _ in range(times):
            yield item


def filterfalse(predicate: Function = lambda item: item, iterable: Items = ()) -> Stream:
    for item in iterable:
        if not predicate(item):
            yield item


def _first_index(predicate: Function, low: int, high: int) -> int:
    assert low >= 0, "`lo` cannot be negative"
    while low < high:
        middle = (low + high) // 2
        if predicate(middle):
            high = middle
        else:
            low = middle + 1
    return low


def _fraction() -> float:
    return randbelow(2**53) / 2.0**53


def fromkeys(iterable: Items, value: Any = None) -> dict[Any, Any]:
    entries = {}
    for item in iterable:
        entries[item] = value
    return entries


def getrandbits(k: int) -> int:
    return _below(1 << k)


def groupby(iterable: Items, key: Function = lambda item: item) -> Stream:
    # The groups share the source, as CPython's do: moving on to the next empties the last.
    source = iter(iterable)
    ahead: list[Any] = []
    number = 0

    def fetch() -> int:
        if not ahead:
            for item in source:
                ahead.append((key(item), item))
                break
        return len(ahead)

    def group(own_number: int, own_key: Any) -> Stream:
        while own_number == number and fetch() and ahead[0][0] == own_key:
            yield ahead.pop()[1]

    while fetch():
        current = ahead[0][0]
        yield current, group(number, current)
        number += 1
        while fetch() and ahead[0][0] == current:
            ahead.pop()


def heapify(heap: list[Any]) -> None:
    for root in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, root, heap[root])


def heappop(heap: list[Any]) -> Any:
    assert heap, "cannot pop from a heap that is empty"
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heappush(heap: list[Any], item: Any) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1, item)


def heappushpop(heap: list[Any], item: Any) -> Any:
    return heapreplace(heap, item) if heap and heap[0] < item else item


def heapreplace(heap: list[Any], item: Any) -> Any:
    least = heap[0]
    _sink(heap, 0, item)
    return least


def _in_title_case(c: str) -> str:
    is_plain = len(c.upper()) < 2 and not ("\u01c4" <= c <= "\u01f3" or "\u10d0" <= c <= "\u10ff")
    assert is_plain, "rules do not know this letter's title case"
    return c.upper()


def insort_left(
    a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Function = lambda item: item
) -> None:
    a.insert(bisect_left(a, key(x), lo, hi, key=key), x)


def insort_right(
    a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Function = lambda item: item
) -> None:
    a.insert(bisect_right(a, key(x), lo, hi, key=key), x)


def isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    assert rel_tol >= 0 and abs_tol >= 0, "a tolerance cannot be negative"
    a, b = a + 0.0, b + 0.0
    if a == b or inf in (abs(a), abs(b)):
        return a == b
    return abs(a - b) <= max(rel_tol * abs(a), rel_tol * abs(b), abs_tol)


def isfinite(x: float) -> bool:
    return abs(x + 0.0) != inf


def isinf(x: float) -> bool:
    return abs(x + 0.0) == inf


def islice(iterable: Items, first: Any, *bounds: Any) -> Stream:
    start = (first or 0) if bounds else 0
    stop = bounds[0] if bounds else first
    step = bounds[1] if len(bounds) > 1 and bounds[1] is not None else 1
    assert start >= 0 and step > 0 and (stop is None or stop >= 0), "islice counts forwards"
    if stop == 0 == start:
        return
    for index, item in enumerate(iterable):
        if index >= start and (index - start) % step == 0 and (stop is None or index < stop):
            yield item
        if stop is not None and index + 1 >= max(start, stop):
            return


def istitle(text: str) -> bool:
    return text.title() == text and text.upper() != text.lower()


def iter_until(supplier: Function, sentinel: Any) -> Stream:
    while (item := supplier()) != sentinel:
        yield item


def lines() -> Stream:
    while line := sys.stdin.readline():
        yield line


def maketrans(old: Any, new: Any = None, deleted: str = "") -> dict[int, Any]:
    if new is None:
        return {ord(c) if isinstance(c, str) else c: to for c, to in old.items()}
    table = {ord(c): ord(to) for c, to in zip(old, new, strict=True)}
    return table | dict.fromkeys(map(ord, deleted))


def merge(*iterables: Items, key: Function = lambda item: item, reverse: bool = False) -> Stream:
    sources = [((item,) for item in iterable) for iterable in iterables]
    heads = {at: found[0] for at, source in enumerate(sources) if (found := next(source, ()))}
    while heads:
        if reverse:
            first = max(heads, key=lambda at: key(heads[at]))
        else:
            first = min(heads, key=lambda at: key(heads[at]))
        yield heads[first]
        if found := next(sources[first], ()):
            heads[first] = found[0]
        else:
            del heads[first]


def most_common(counter: Any, n: int | None = None) -> list[Any]:
    entries = sorted(counter.items(), key=lambda entry: entry[1], reverse=True)
    return entries if n is None else entries[: max(n, 0)]


def nlargest(n: int, iterable: Items, key: Function = lambda item: item) -> list[Any]:
    return sorted(iterable, key=key, reverse=True)[:n] if n > 0 else []


def nsmallest(n: int, iterable: Items, key: Function = lambda item: item) -> list[Any]:
    return sorted(iterable, key=key)[:n] if n > 0 else []


def pairwise(iterable: Items) -> Stream:
    items = iter(iterable)
    for previous in items:
        for item in items:
            yield previous, item
            previous = item


def randint(a: int, b: int) -> int:
    assert a <= b, f"there is no int from {a} to {b}"
    return a + _below(b - a + 1)


def random() -> float:
    return _fraction()


def randrange(start: int, stop: int | None = None, step: int = 1) -> int:
    if stop is None:
        start, stop = 0, start
    size = -((start - stop) // step)
    assert size > 0, f"there is no int in {range(start, stop, step)}"
    return start + step * _below(size)


def repeat(item: Any, times: int | None = None) -> Stream:
    while times is None or times > 0:
        yield item
        if times is not None:
            times -= 1


def reversed_as_value(sequence: Any) -> Stream:
    # A list is read from where its end is now, whatever is added to it before the first item.
    def down_from(index: int) -> Stream:
        while 0 <= index < len(sequence):
            yield sequence[index]
            index -= 1

    def whole() -> Stream:
        yield from reversed(sequence)

    return down_from(len(sequence) - 1) if isinstance(sequence, list) else whole()


def _rise(heap: list[Any], root: int, hole: int, item: Any) -> None:
    while hole > root and item < heap[(hole - 1) // 2]:
        heap[hole] = heap[(hole - 1) // 2]
        hole = (hole - 1) // 2
    heap[hole] = item


def sample(population: Any, k: int) -> list[Any]:
    # The first steps of a shuffle, which notes only the places whose items have moved.
    assert 0 <= k <= len(population), f"cannot take {k} of {len(population)} items"
    moved: dict[int, int] = {}
    chosen = []
    for place in range(k):
        other = place + _below(len(population) - place)
        chosen.append(population[moved.get(other, other)])
        moved[other] = moved.get(place, place)
    return chosen


def shuffle(x: list[Any]) -> None:
    for place in range(len(x) - 1):
        other = place + _below(len(x) - place)
        x[place], x[other] = x[other], x[place]


def _sink(heap: list[Any], root: int, item: Any) -> None:
    # Bottom-up, after Floyd. Rules can see the list, so ties go right, as they do in CPython.
    hole = root
    while (child := 2 * hole + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[hole] = heap[child]
        hole = child
    _rise(heap, root, hole, item)


def _sort_by(items: list[Any], func: Function, reverse: bool = False) -> None:
    items[:] = _sorted_by(items, func, reverse)


def _sorted_by(iterable: Items, func: Function, reverse: bool = False) -> list[Any]:
    # Each item goes in after its equals, by halving. A reversed sort is stable too.
    ordered: list[Any] = []
    step = -1 if reverse else 1
    for item in list(iterable)[::step]:
        ordered.insert(_first_index(lambda i: func(item, ordered[i]) < 0, 0, len(ordered)), item)  # noqa: B023
    return ordered[::step]


def starmap(spread: Function, iterable: Items) -> Stream:
    for arguments in iterable:
        yield spread(arguments)


def takewhile(predicate: Function, iterable: Items) -> Stream:
    for item in iterable:
        if not predicate(item):
            return
        yield item


def title(text: str) -> str:
    assert "\u03a3" not in text, "rules do not know which sigma ends a word here"
    cased = [False] + [c.islower() or c.isupper() for c in text]
    return "".join(c.lower() if cased[i] else _in_title_case(c) for i, c in enumerate(text))


def total(counter: Any) -> Any:
    return sum(counter.values())


def translate(text: str, table: dict[int, Any]) -> str:
    pieces = [table.get(ord(c), c) for c in text]
    return "".join(chr(to) if isinstance(to, int) else to for to in pieces if to is not None)


def uniform(a: float, b: float) -> float:
    return a + (b - a) * _fraction()


def zip_longest(*iterables: Items, fillvalue: Any = None) -> Stream:
    sources = [((item,) for item in iterable) for iterable in iterables]
    while True:
        row = [next(source, ()) for source in sources]
        if not any(row):
            return
        yield tuple(found[0] if found else fillvalue for found in row)


def zip_strictly(*iterables: Items) -> Stream:
    sources = [((item,) for item in iterable) for iterable in iterables]
    while True:
        row = [next(source, ()) for source in sources]
        if not any(row):
            return
        assert all(row), "the arguments of `zip` differ in length"
        yield tuple(found[0] for found in row if found)


def divisors(n: int) -> Any:
    small = [d for d in range(1, isqrt(max(n, 0)) + 1) if n % d == 0]
    return small + [n // d for d in reversed(small) if d * d != n]


def is_fibonacci(n: int) -> bool:
    # Gessel's test: 5n^2 + 4 or 5n^2 - 4 is a square.
    return abs(isqrt(5 * n**2 + 4) ** 2 - 5 * n**2) == 4


def is_prime(n: int) -> bool:
    return n > 1 and all(n % d for d in range(2, isqrt(n) + 1))


def prime_factors(n: int) -> Any:
    factors, d = [], 2
    while d * d <= n:
        if n % d == 0:
            factors.append(d)
            n //= d
        else:
            d += 1 + d % 2
    return [*factors, n] if n > 1 else factors


def zeckendorf(n: int) -> Any:
    terms, term, following = [], 1, 2
    while following <= n:
        term, following = following, term + following
    while n > 0:
        if term <= n:
            terms.append(term)
            n -= term
        term, following = following - term, term
    return terms[::-1]
