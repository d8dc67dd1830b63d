"""A long game, with a tuple and a string in its positions."""
def moves(n, heaps, word):
    if n:
        yield n - 1, heaps, word
    elif heaps:
        yield 0, heaps[1:], word + "x"
        yield 0, tuple(h - 1 for h in heaps if h > 1), word[1:]

def main():
    print(wins(30001, [3, 1, 2], "ab"), winning_moves(0, (2, 2, 5), ""), grundy(20000, (), "a"))
