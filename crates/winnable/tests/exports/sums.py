"""Splits, labels, and constants from which the top level derives others."""
from functools import cache

K: int = 2
CUTS = [1]
STEPS = [k for k in range(1, K + 1)]
if K > 3:
    STEPS.append(2 * K)
PRIMES = [p for p in range(2, 30) if all(p % d for d in range(2, p))]

@cache
def reach(n):
    return min(n, K + len(STEPS))

def spread(n, width=K):
    return n % width

def start(a, b):
    return a + b + spread(a), a % 2 == 0

def moves(n, may_cut):
    for step in STEPS:
        if step <= reach(n):
            yield named(f"take {step}", (n - step, n in PRIMES))
    for cut in CUTS + [7]:
        if may_cut and cut < n:
            yield named(f"cut {cut}", split((cut, False), (n - cut, False)))

def main():
    for k in (1, 4, 2, 4):
        print(K, STEPS, reach(9), [grundy(n, 1, K=k) for n in range(12)], winning_moves(8, k, K=k, CUTS=(2, k)))
        print(wins(20, 3), loses(b=k, a=4, CUTS=[3]), grundy(2, 3000, K=k))
