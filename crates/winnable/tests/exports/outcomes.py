"""Any graph, with ends, extra turns and each way to judge an endless play."""
ARCS = [[(0, False)]]
ENDS = (0,)
MISERE = False
ENDLESS = DRAW
VERDICTS = (None, WIN, LOSS, DRAW, FIRST_WINS, SECOND_WINS)

def result(v):
    return VERDICTS[ENDS[v]]

def moves(turn, v):
    for to, repeats in ARCS[v]:
        yield again(to) if repeats else to

def main():
    for case in range(int(input())):
        n, m = map(int, input().split())
        ends = [int(word) if int(word) < 6 else 0 for word in input().split()]
        arcs = [[] for _ in range(n)]
        for _ in range(m):
            a, b, w = map(int, input().split())
            arcs[a].append((b, w == 0))
        endless = (DRAW, FIRST_WINS, SECOND_WINS)[case % 3]
        for v in range(n):
            for turn in (0, 1):
                print(wins(v, turn=turn, ARCS=arcs, ENDS=ends, MISERE=case % 2 == 1, ENDLESS=endless),
                      draws(v, turn=turn, ARCS=arcs, ENDS=ends, MISERE=case % 2 == 1, ENDLESS=endless),
                      winning_moves(v, turn=turn, ARCS=arcs, ENDS=ends, MISERE=case % 2 == 1, ENDLESS=endless))
