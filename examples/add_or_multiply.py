"""Add or multiply: merge cards by + or *; the first player wants the last one odd.

From Nowcoder 9983 J. Only parities matter, so a position counts the odd and the even cards.

    winnable solve add_or_multiply.py odd=4 even=1
    winnable table add_or_multiply.py odd=0..12 even=0..12
    winnable run add_or_multiply.py judge/add-or-multiply.in
"""
from random import randint


# The players want different things, so the side to move is part of every position.
def result(odd, even):
    if odd + even == 1:
        return FIRST_WINS if odd else SECOND_WINS


def moves(odd, even):
    if odd >= 2:  # odd + odd
        yield odd - 2, even + 1
    if odd >= 2 or odd and even:  # odd * odd, or odd * even
        yield odd - 1, even
    if even >= 2 or odd and even:  # even + even, even * even, or odd + even
        yield odd, even - 1


def main():
    n = int(input())
    odd = sum(int(word) % 2 for word in input().split())
    print("NiuNiu" if wins(odd, n - odd) else "NiuMei")


# With many even cards the second player always wins, so most inputs have few.
def generate(size):
    n = randint(1, min(size, 10**6))
    even = randint(0, n if randint(0, 1) else min(n, 2))
    cards = [2 * randint(1, 5 * 10**8) - 1 for _ in range(n - even)]
    for _ in range(even):
        cards.insert(randint(0, len(cards)), 2 * randint(1, 5 * 10**8))
    print(n)
    print(*cards)
