"""Divisor cards: take a card that divides the last one taken, or is a multiple of it.

From the Lanqiao Cup. Whoever cannot take a card loses. `winnable judge divisor-cards` solves
large decks by matching; these rules are the brute force.

    winnable solve divisor_cards.py cards=1,2,2,3,3,4,5 openings=3,4,5 --moves
    winnable run divisor_cards.py judge/divisor-cards.in
"""
from random import randint, sample


def start(cards, openings):
    return tuple(sorted(cards)), tuple(sorted(set(cards) & set(openings)))


# `allowed` holds the values that may be taken now.
def moves(cards, allowed):
    for card in allowed:
        i = cards.index(card)
        rest = cards[:i] + cards[i + 1:]
        related = {other for other in rest if other % card == 0 or card % other == 0}
        yield named(card, (rest, tuple(sorted(related))))


def main():
    cards = [int(word) for word in input().split()]
    openings = [int(word) for word in input().split()]
    print(min(winning_moves(cards, openings), default=-1))


def generate(size):
    cards = [randint(1, min(size + 5, 100)) for _ in range(randint(1, min(size, 100)))]
    values = sorted(set(cards))
    print(*cards)
    print(*sample(values, randint(1, len(values))))
