"""Coins in a row: take a coin from either end, and keep its value.

From AtCoder's Educational DP Contest, task L. `gain` makes this a scoring game, whose value is the
mover's points minus the opponent's.

    winnable solve coin_row.py COINS=4,2,9,7,1,5 --explain
"""
from random import randint

COINS = (10, 80, 90, 30)


def start():
    return 0, len(COINS)


# The coins left are COINS[lo:hi].
def moves(lo, hi):
    if lo < hi:
        yield named("left", gain(COINS[lo], (lo + 1, hi)))
        yield named("right", gain(COINS[hi - 1], (lo, hi - 1)))


def main():
    input()
    print(score(COINS=[int(word) for word in input().split()]))


def generate(size):
    n = randint(1, min(size, 3000))
    print(n)
    print(*[randint(1, size) for _ in range(n)])
