"""Remove Pairs: discard two cards with equal fronts or equal backs.

From AtCoder ABC354 E. Whoever cannot move loses. The deck is a constant, and a position is the
bit mask of the cards that are left.

    winnable solve remove_pairs.py 'CARDS=(1,9),(2,5),(4,9),(1,4),(2,5)'
    winnable run remove_pairs.py judge/remove-pairs.in
"""
from itertools import combinations
from random import randint

CARDS = ((1, 9), (2, 5), (4, 9), (1, 4), (2, 5))

# This is worked out once, and after CARDS has been replaced from the command line.
PAIRS = [
    (i, j)
    for i, j in combinations(range(len(CARDS)), 2)
    if CARDS[i][0] == CARDS[j][0] or CARDS[i][1] == CARDS[j][1]
]


def start():
    return (1 << len(CARDS)) - 1


def moves(left):
    for i, j in PAIRS:
        both = 1 << i | 1 << j
        if left & both == both:
            yield named((i + 1, j + 1), left ^ both)


def main():
    n = int(input())
    cards = [tuple(map(int, input().split())) for _ in range(n)]
    print("Takahashi" if wins(CARDS=cards) else "Aoki")


def generate(size):
    n = randint(1, min(size, 18))
    faces = randint(1, n)
    print(n)
    for _ in range(n):
        print(randint(1, faces), randint(1, faces))
