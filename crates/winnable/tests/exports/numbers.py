"""Arithmetic, control flow and functions. */ ??/
A line that ends in a backslash \\
"""
import math
import sys
from functools import cache, lru_cache, reduce
from math import inf
from operator import xor as either

LIMIT = 10**9 + 7
EOF = 3
calls = 0

def moves(n):
    yield from range(n)

def arithmetic(a, b):
    print(a + b, a - b, a * b, -a, ~a, a & b, a | b, a ^ b, a >> 2, a << 3, abs(a), a ** 2)
    if b:
        print(a // b, a % b, divmod(a, b), a / b, a * LIMIT * LIMIT % b, pow(a, 5, b))
    print(a < b <= 5, a == b, min(a, b), max(a, b, 0), math.gcd(a, b), math.lcm(a, b, 4))
    print(a.bit_length(), (a + 1).bit_count(), bin(a), hex(b), True + True, (a > 0) & (b > 0), int(a > b))
    print(a and b, a or b, not a, a if a > b else b, a > 0 and b > 0, bool(a), -(-a // 3))

def wide(d):
    print((d + math.isqrt(5 * d * d)) // 2, d * d > 10**18, pow(d, d, LIMIT), pow(d, -1, LIMIT), d * d >> 64)

def floats(n):
    best = -inf
    for k in range(n):
        best = max(best, k * 7 % 5)
    print(best, n / 4, n * 0.1, 1e16 + n, 1e-5 * n, int(n ** 0.5), round(n / 2), math.ceil(n / 3))
    print(f"{n / 3:.3f} {n:03d} {n:>4}|{n:<3}|{n:b}", "%d-%s-%5.2f%%" % (n, n > 1, n), "{} {}".format(n, None))
    print(math.floor(math.sqrt(n)), math.comb(40 + n, 20), math.factorial(n), float("inf") > n)

@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

def is_even(n):
    return n == 0 or is_odd(n - 1)

def is_odd(n):
    return n != 0 and is_even(n - 1)

def first_factor(n):
    for d in range(2, n):
        if n % d == 0:
            return d

def divisors(n):
    for d in range(1, n + 1):
        if n % d == 0:
            yield d

def walk(depth):
    if depth:
        yield from walk(depth - 1)
        yield depth

def pair_with(n, total):
    for a in divisors(n):
        for b in divisors(n):
            if b > total:
                break
            if a == b:
                continue
            if a + b == total:
                return a, b
    return None

def counted(value):
    global calls
    calls += 1
    print("counted", value)
    return value

def scale(x, factor=2, *more, shift=0):
    return x * factor + sum(more) + shift

def closures(n):
    total, seen = 0, []
    def visit(k):
        nonlocal total
        total += k
        seen.append(k)
        if k:
            visit(k // 2)
    @lru_cache(None)
    def ways(k):
        return 1 if k < 2 else ways(k - 1) + ways(k - n % 2 - 1)
    double = lambda x: 2 * x + total
    visit(n)
    print(total, seen, ways(30), double(1))

def loops(n):
    for i in range(n, 0, -2):
        if i % 5 == 0:
            break
    else:
        print("no multiple")
    while (n := n - 1) > 0:
        if n == 3:
            last = n
            break
    else:
        last = -1
    for i in range(3):
        i += 10
    print(i, last, n, [k for k in reversed(range(2, 5))], list(range(9, n, -n - 2)))

def retyped(line):
    n = line
    n = int(n)
    new, 长度, __class, int_ = n, 2, 3, 4
    n = [n] * 2
    print(n, new + 长度 + __class + int_ + EOF)

def classify(value):
    match value:
        case (0, y):
            return y
        case (x, 1) | (1, x) if x > 2:
            return -x
        case (x, *rest):
            return x + len(rest)

def main():
    for _ in range(int(input())):
        a, b = map(int, input().split())
        arithmetic(a, b)
        print(classify((a, b)))
    for d in (1, 10**9, 10**18):
        wide(d)
    for n in (0, 1, 6, 12):
        floats(n)
        closures(n)
        loops(n)
        print(first_factor(n), first_factor(n) or -1, is_even(n), pair_with(n, 7), list(walk(n % 5)))
    print(fibonacci(80), reduce(either, [1, 2, 7]), reduce(lambda a, b: a * 10 + b, divisors(6), 0))
    print(counted(1) + counted(2) * counted(3), counted(0) and counted(5), counted(1) < counted(2) < counted(0) < counted(9))
    print(calls, scale(1), scale(1, 3, 4, 5), scale(2, shift=1), next((d for d in divisors(9) if d > 1), None))
    retyped(input())
    print("é??/", 'a"b\\', repr("it's"), sep="|", end="!\n")
    while True:
        try:
            print(100 // int(input()))
        except ValueError:
            print("no number")
        except EOFError:
            break
    sys.exit()
    print("never")
