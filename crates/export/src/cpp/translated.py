# Functions of Python's library, which are translated like the file's own. Each is named for its
# module and itself. The heaps take CPython's steps, since a heap's order can be seen.

from bisect import bisect_left as bisect_bisect_left
from bisect import bisect_right as bisect_bisect_right
from collections.abc import Iterable, Iterator
from typing import Any


def math_factorial(n: int) -> int:
    assert n >= 0, "factorial of a negative number"
    product = 1
    for k in range(2, n + 1):
        product *= k
    return product


def math_comb(n: int, k: int) -> int:
    assert n >= 0 and k >= 0, "comb of a negative number"
    if k > n:
        return 0
    ways = 1
    for i in range(min(k, n - k)):
        ways = ways * (n - i) // (i + 1)
    return ways


def math_perm(n: int, k: int) -> int:
    assert n >= 0 and k >= 0, "perm of a negative number"
    if k > n:
        return 0
    ways = 1
    for i in range(k):
        ways *= n - i
    return ways


def bisect_insort_left(items: list[Any], item: Any) -> None:
    items.insert(bisect_bisect_left(items, item), item)


def bisect_insort_right(items: list[Any], item: Any) -> None:
    items.insert(bisect_bisect_right(items, item), item)


def heapq_lift(heap: list[Any], top: int, place: int) -> None:
    item = heap[place]
    while place > top and item < heap[(place - 1) // 2]:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place] = item


def heapq_sink(heap: list[Any], top: int) -> None:
    item = heap[top]
    place = top
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place] = heap[child]
        place = child
    heap[place] = item
    heapq_lift(heap, top, place)


def heapq_heappush(heap: list[Any], item: Any) -> None:
    heap.append(item)
    heapq_lift(heap, 0, len(heap) - 1)


def heapq_heapreplace(heap: list[Any], item: Any) -> Any:
    least = heap[0]
    heap[0] = item
    heapq_sink(heap, 0)
    return least


def heapq_heappop(heap: list[Any]) -> Any:
    last = heap.pop()
    return heapq_heapreplace(heap, last) if heap else last


def heapq_heappushpop(heap: list[Any], item: Any) -> Any:
    return heapq_heapreplace(heap, item) if heap and heap[0] < item else item


def heapq_heapify(heap: list[Any]) -> None:
    for top in reversed(range(len(heap) // 2)):
        heapq_sink(heap, top)


def heapq_nsmallest(n: int, items: Iterable[Any]) -> list[Any]:
    return sorted(items)[: max(n, 0)]


def heapq_nlargest(n: int, items: Iterable[Any]) -> list[Any]:
    return sorted(items, reverse=True)[: max(n, 0)]


def itertools_pairwise(items: Iterable[Any]) -> Iterator[Any]:
    row = tuple(items)
    for i in range(1, len(row)):
        yield row[i - 1], row[i]


def itertools_compress(items: Iterable[Any], choices: Iterable[Any]) -> Iterator[Any]:
    for item, choice in zip(items, choices):  # noqa: B905 (C++ has no `strict`)
        if choice:
            yield item


def itertools_cycle(items: Iterable[Any]) -> Iterator[Any]:
    row = tuple(items)
    while row:
        yield from row


def itertools_groupby(items: Iterable[Any]) -> Iterator[Any]:
    row = tuple(items)
    first = 0
    for i in range(1, len(row) + 1):
        if i == len(row) or row[i] != row[first]:
            group = iter(row[first:i])
            yield row[first], group
            for _ in group:
                pass
            first = i


def counter_most_common(counts: dict[Any, int], n: int | None = None) -> list[Any]:
    pairs = sorted(counts.items(), key=lambda pair: pair[1], reverse=True)
    return pairs if n is None else pairs[: max(n, 0)]


def counter_elements(counts: dict[Any, int]) -> Iterator[Any]:
    for item, times in counts.items():
        for _ in range(times):
            yield item
