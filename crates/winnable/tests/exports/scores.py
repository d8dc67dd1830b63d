"""Any graph, on which the first player pays for each arc and wants the walk to end."""
ARCS = {0: [(0, 1)]}
ENDLESS = SECOND_WINS

def moves(turn, v):
    for to, w in ARCS.get(v, []):
        yield gain(w if turn else -w, again(to) if w == 2 else to)

def main():
    for _ in range(int(input())):
        n, m = map(int, input().split())
        input()
        arcs = {}
        for _ in range(m):
            a, b, w = map(int, input().split())
            arcs.setdefault(a, []).append((b, w))
        print(*[score(v, ARCS=arcs) for v in range(n)], loses(0, turn=1, ARCS=arcs))
