"""Fibonacci Nim: take at most twice as many stones as the opponent just took.

The first move may not take the whole heap. Whoever takes the last stone wins.

    winnable table fibonacci_nim.py stones=2..100
    winnable solve fibonacci_nim.py n=13 limit=4 --position
"""
from random import randint


# The problem gives only the size of the heap, so questions ask for `stones`.
def start(stones):
    return stones, stones - 1


def moves(n, limit):
    for take in range(1, min(n, limit) + 1):
        yield named(take, (n - take, 2 * take))


# As HDU 2516 asks: a heap on each line, until a 0.
def main():
    while stones := int(input()):
        print("First win" if wins(stones) else "Second win")


def generate(size):
    print(randint(2, size + 1))
    print(0)
