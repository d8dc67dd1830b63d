"""Wythoff's game: take from one of two heaps, or equally from both.

The losing positions lie along two lines whose slopes are the golden ratio and its inverse.

    winnable table wythoff.py a=0..100 b=0..100 --plot wythoff.png
    winnable guess wythoff.py
"""
import sys
from random import randint


def moves(a, b):
    for take in range(1, a + 1):
        yield a - take, b
    for take in range(1, b + 1):
        yield a, b - take
    for take in range(1, min(a, b) + 1):
        yield a - take, b - take


# As POJ 1067 asks: each line has two heaps, and gets 1 if the first player wins.
def main():
    for line in sys.stdin:
        if line.strip():
            a, b = map(int, line.split())
            print(1 if wins(a, b) else 0)


def generate(size):
    print(randint(0, size), randint(0, size))
