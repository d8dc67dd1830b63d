"""A whole problem in one file: take 1 to K stones from one of several heaps.

Whoever cannot move loses. The input is the number of heaps and K, and then the heaps.

    winnable solve take.py heaps=3,5,9 K=3
    winnable run take.py < input.txt
    winnable stress take.py -- ./mine
"""
from random import randint

K = 3


def moves(heaps):
    for i, h in enumerate(heaps):
        for take in range(1, min(K, h) + 1):
            yield heaps[:i] + (h - take,) + heaps[i + 1:]


# Reads the judge's input and prints its output. `wins` takes a position, then constants by name.
def main():
    _, k = map(int, input().split())
    heaps = list(map(int, input().split()))
    print("First" if wins(heaps, K=k) else "Second")


# Prints one input for `stress`, which starts at size 1.
def generate(size):
    n = randint(1, size)
    print(n, randint(1, size))
    print(*[randint(0, size) for _ in range(n)])
