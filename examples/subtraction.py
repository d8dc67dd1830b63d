"""A subtraction game: take one of a fixed set of amounts from a heap.

    winnable table subtraction.py n=0..59 --grundy
    winnable solve subtraction.py TAKE=2,5,7 n=10**6
"""
from random import randint, sample

TAKE = (1, 3, 4)  # TAKE=... on the command line replaces this


def moves(n):
    for amount in TAKE:
        if amount <= n:
            yield named(amount, n - amount)  # the label shows in answers


# As CSES 1729 asks: n and the count of amounts, then the amounts. Each heap to n gets W or L.
def main():
    n, _ = map(int, input().split())
    amounts = [int(word) for word in input().split()]
    print("".join("W" if wins(heap, TAKE=amounts) else "L" for heap in range(1, n + 1)))


def generate(size):
    n = randint(1, size)
    amounts = sample(range(1, n + 1), randint(1, min(n, 100)))
    print(n, len(amounts))
    print(*amounts)
