"""Grundy's game: split a heap into two heaps of different sizes.

Whether its Grundy values ever become periodic is an open problem.

    winnable table grundys_game.py n=0..20000 --grundy --plot grundy.png
"""
from random import randint


def moves(n):
    for small in range(1, (n + 1) // 2):
        yield split(small, n - small)


# As CSES 2207 asks: a count of tests, and then a heap on each line.
def main():
    for _ in range(int(input())):
        print("first" if wins(int(input())) else "second")


def generate(size):
    print(1)
    print(randint(1, size))
