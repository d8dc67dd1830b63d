"""Lists, tuples, sets, dicts, strings and iterators."""
import heapq
import sys
from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict, deque
from copy import deepcopy
from itertools import *

input = sys.stdin.readline
ARROWS = ((1, 3), (0,), (), (0, 1, 2))
NAMES = {"a": 1, "bb": 2}
SQUARES = []
for i in range(5):
    SQUARES.append(i * i)

def moves(n):
    yield from range(n)

def fill(items, value):
    items.append(value)
    return items

def mex(values):
    seen = set(values)
    return next(g for g in count() if g not in seen)

def lists(a):
    same, copy = a, a[:]
    same.append(9)
    copy[0], copy[-1] = copy[-1], copy[0]
    print(a, copy, fill(copy, 1) == copy, a[1:-1], a[::-1], a[::2], a[5:1:-2], a[-99:99], a + [0] * 2)
    rows = [[0] * 2] * 2
    grid = [[0] * 2 for _ in range(2)]
    rows[0][1] = grid[0][1] = 5
    other = deepcopy(grid)
    other[1][0] += 3
    print(rows, grid, other, list(zip(*grid)), [sum(row) for row in other])
    a.sort(key=lambda x: x % 3, reverse=True)
    a.insert(1, a.pop())
    a.remove(9)
    del a[0]
    a[1:2] = [7, 7]
    a += [a.pop(0), a.pop()]
    first, *middle, last = a
    print(a, first, middle, last, a.index(7), a.count(7), 7 in a, min(a), max(a, key=lambda x: -x), sorted(a, reverse=True))
    queue = [0]
    for v in queue:
        queue.extend(w for w in ARROWS[v] if w not in queue)
    flags = [False] * 3
    flags[1] = not flags[0]
    print(queue, flags, sum(flags), any(flags), all(x > 0 for x in a), mex(x % 4 for x in a), *SQUARES)

def tuples(a):
    t = tuple(a)
    t = t[:1] + (4,) + t[2:]
    pairs = sorted((x % 3, str(x)) for x in t)
    print(t, t < (9,), t == (1, 2), (1,) * 2, (), pairs, max(pairs), [i * x for i, x in enumerate(t, 1)], (*t, 0))

def sets(a):
    s = {x * 37 % 101 for x in a}
    s |= {64, 128, 8, -1}
    s.discard(8)
    s.add(1000)
    cells = {(x, x % 3) for x in a}
    print(s, s - {64}, s & {64, 1, 128}, s ^ {5, 64}, list(cells), s.pop(), {1} < s, [x for x in {50, 3, 17, 24}])
    frozen = frozenset(a) - {a[0]}
    print(sorted(frozen | {0}), len({frozen, frozenset(frozen)}), 3 in frozen)

def dicts(a):
    places = {x: i for i, x in enumerate(a)}
    places[100] = len(places)
    del places[a[0]]
    places[a[0]] = places.get(-5, 0) + 1
    groups = defaultdict(list)
    for x in a:
        groups[x % 3].append(x)
    counts = Counter(x % 2 for x in a)
    counts[5] += 2
    print(list(places.items()), places.get(-5), places.pop(100), [(k, v) for k, v in groups.items()], max(places, key=places.get))
    print(counts.most_common(2), counts[77], sum(counts.values()), NAMES["a"], "c" in NAMES, len(groups))

def library(a):
    heap, line = list(a), deque(a)
    heapq.heapify(heap)
    heapq.heappush(heap, 2)
    line.rotate(2)
    line.appendleft(line.pop() + line.popleft())
    ordered = sorted(a)
    insort(ordered, 4)
    print(heapq.heappop(heap), heap, list(line), bisect_left(ordered, 4), bisect_right(ordered, 4))
    size = len(a) - 3
    print(list(combinations(a[:4], 2)), list(permutations(a[:3])), list(product(range(2), "ab")), list(combinations(a, size))[-3:])
    print(list(accumulate(a)), list(pairwise(a)), list(chain(a, (1, 2))), list(islice(count(5), 3)), list(product((0, 1), repeat=size))[:3])
    print([(k, len(list(g))) for k, g in list(groupby("aabccc"))])
    print([(k, len(list(g))) for k, g in groupby("aabccc")], list(takewhile(lambda x: x > 1, a)), list(filter(None, [0, 2])))

def strings(s):
    letters = list(s)
    letters[0] = "zz"
    print(s[1], s[-2:], s[::-1], s * 2, s.count("a"), s.find("b"), s.replace("a", "xy"), s.upper(), "".join(letters), "ab" in s)
    print(s.split("b"), s.strip("a"), s.startswith("ab"), s[0].isdigit(), chr(ord(s[0]) + 1), s < "b", sorted(s), s.zfill(9), s[0] in "xa")

def idioms(a):
    answers = []
    add = answers.append
    add(a[0] if a[0] > 2 else "none")
    add("NO")
    add(a[1])
    marks = [True] * 9
    marks[2::3] = [False] * len(marks[2::3])
    following = iter(a).__next__
    rows = {1: [2, 3]}
    print(" ".join(map(str, answers)), marks, following() - following(), a[:2] if a[0] > 2 else -1)
    print([x for key in (0, 1) for x in rows.get(key, ())], marks, marks.pop())

def main():
    a = list(map(int, input().split()))
    for case in range(2):
        lists(list(a))
        tuples(a)
        sets(a)
        dicts(a)
        library(a)
        idioms(a)
        a = [x * 5 % 13 for x in a]
    strings(input().strip())
    words = iter(sys.stdin.read().split())
    n = int(next(words))
    print([int(next(words)) - int(next(words)) for _ in range(n)], [(x, y) for x, y in zip(words, words)])
