# The solver of exported programs. A part is printed if the game has what its mark names.
#@ asks


$title

# A state is a position$turn_note. An outcome is 1, 0 or -1 for the mover.
def _frozen(value):
    if isinstance(value, (list, tuple)):
        return tuple([_frozen(item) if isinstance(item, (list, tuple)) else item for item in value])
    return value
#@ sided ends !scoring | endless_matters | knows_outcome | ends !scoring


def _for_mover(verdict, state):
#@ sided ends !scoring | endless_matters | sided knows_outcome
    if verdict == "first" or verdict == "second":
        return 1 if (verdict == "second") == state[1] else -1
#@ sided ends !scoring | endless_matters | knows_outcome | ends !scoring
    return {"win": 1, "loss": -1, "draw": 0, True: 1, False: -1}[verdict]
#@ expands


def _moves(state):
#@ expands !rich !sided
    return $moves
#@ expands !rich sided
    return ((to, 1 - state[1]) for to in $moves)
#@ expands rich
    return map(_move, $moves)
#@ ends


def _ended(state):
    verdict = $result
#@ ends scoring
    return None if verdict is None else _whole(verdict)
#@ ends !scoring
    return None if verdict is None else _for_mover(verdict, state)
#@ knows_grundy


def _known_grundy(state):
$known_grundy
#@ knows_outcome


def _known_outcome(state):
$known_outcome
#@ searches


class _Cycle(Exception):
    pass


_OPEN = object()


def _search(evaluate, values, root$known_parameter):
    """Memoised search on a stack of its own: `evaluate` yields each state whose value it lacks."""
    stack, state, value = [], root, None
    while True:
        value = values.get(state)
#@ searches knows
        if value is None and known:
            value = known(state)
#@ searches
        if value is _OPEN:
            for state, _ in stack:
                del values[state]
            raise _Cycle("the game has a cycle")
        if value is None:
            values[state] = _OPEN
            stack.append((state, evaluate(state, values.get)))
        while stack:
            try:
                state = stack[-1][1].send(value)
                break
            except StopIteration as done:
                value = values[stack.pop()[0]] = done.value
        else:
            return value
#@ searches_outcome


def _evaluate_outcome(state, found):
#@ searches_outcome ends
    best = _ended(state)
    if best is not None:
        return best
#@ searches_outcome
    best = -2
    for move in _moves(state):
        target = $after
        reply = found(target)
        if reply is None or reply is _OPEN:
            reply = yield target
        reply = $reply
        if reply > best:
            best = reply
            if best == 1:
                break
    return $stuck if best == -2 else best
#@ searches_outcome cycles | searches_score endless_matters


def _explore(root, values):
    """The arcs into each state that the root reaches, the number out of each, and the known values."""
    arcs_into, degree, ends, waiting = {root: []}, {}, {}, [root]
    for state in waiting:
        value = values.get(state)
        degree[state] = 0
#@ searches_outcome cycles knows_outcome
        if value is None:
            value = _known_outcome(state)
#@ searches_outcome cycles ends | searches_score endless_matters ends
        if value is None or value is _OPEN:
            value = _ended(state)
#@ searches_outcome cycles | searches_score endless_matters
        if value is None or value is _OPEN:
            value = $stuck
            for move in _moves(state):
                target = $after
                if target not in arcs_into:
                    arcs_into[target] = []
                    waiting.append(target)
                arcs_into[target].append((state, move))
                degree[state] += 1
        if not degree[state]:
            ends[state] = value
    return arcs_into, degree, ends
#@ searches_outcome cycles


def _forced(arcs_into, degree, ends):
    """Retrograde analysis: spreads wins and losses backwards."""
    values = {state: value for state, value in ends.items() if value}
    decided, waiting = list(values), dict(degree)
    for target in decided:
        reply = values[target]
        for state, move in arcs_into[target]:
            if state not in values:
                value = $reply
                waiting[state] -= 1
                if value == 1 or not waiting[state]:
                    values[state] = value
                    decided.append(state)
    return values


def _solve_cycles(root, values):
    arcs_into, degree, ends = _explore(root, values)
    forced = _forced(arcs_into, degree, ends)
#@ searches_outcome cycles !endless_matters
    for state in degree:
        values[state] = forced.get(state, 0)
#@ searches_outcome cycles endless_matters
    # Whoever loses an endless play settles for a drawn end.
    escapes = _forced(arcs_into, degree, {s: v or -_for_mover(ENDLESS, s) for s, v in ends.items()})
    for state in degree:
        values[state] = forced.get(state, 0 if state in escapes else _for_mover(ENDLESS, state))
#@ searches_grundy


def _evaluate_grundy(state, found):
#@ searches_grundy misere
    if MISERE:
        raise ValueError("misere play has no Grundy values")
#@ searches_grundy
    seen = set()
    for move in _moves(state):
#@ searches_grundy splits
        total = 0
        for target in move.parts:
            reply = found(target)
            total ^= (yield target) if reply is None or reply is _OPEN else reply
        seen.add(total)
#@ searches_grundy !splits
        target = $after
        reply = found(target)
        seen.add((yield target) if reply is None or reply is _OPEN else reply)
#@ searches_grundy
    least = 0
    while least in seen:
        least += 1
    return least
#@ searches_score


def _evaluate_score(state, found):
#@ searches_score ends
    best = _ended(state)
    if best is not None:
        return best
#@ searches_score
    best = None
    for move in _moves(state):
        target = $after
        reply = found(target)
        if reply is None or reply is _OPEN:
            reply = yield target
        reply = move.points + ($reply)
        if best is None or reply > best:
            best = reply
    return 0 if best is None else best
#@ searches_score endless_matters


def _solve_cycles(root, values):
    """Dijkstra's algorithm, on the points of the player who wins an endless play."""
    from heapq import heappop, heappush
    arcs_into, degree, ends = _explore(root, values)
    states = list(degree)
    number = {state: i for i, state in enumerate(states)}
    side = {state: _for_mover(ENDLESS, state) for state in states}
    if not side[root] or any(m.points * side[s] < 0 for arcs in arcs_into.values() for s, m in arcs):
        raise _Cycle("a scoring game has a cycle")
    nearest, settled, most = sorted((v * side[s], number[s]) for s, v in ends.items()), {}, {}
    while nearest:
        value, i = heappop(nearest)
        if states[i] not in settled:
            settled[states[i]] = value
            for state, move in arcs_into[states[i]]:
                offer = value + move.points * side[state]
                most[state] = max(most.get(state, offer), offer)
                degree[state] -= 1
                if side[state] < 0 or not degree[state]:
                    heappush(nearest, (offer if side[state] < 0 else most[state], number[state]))
    for state in states:
        values[state] = settled.get(state, float("inf")) * side[state]
#@ searches


_tables = {}, {}  # Grundy values, and outcomes or scores
#@ searches_score


def _score(state):
#@ searches_score !endless_matters
    return _search(_evaluate_score, _tables[1], state)
#@ searches_score endless_matters
    try:
        return _search(_evaluate_score, _tables[1], state)
    except _Cycle:
        _solve_cycles(state, _tables[1])
        return _tables[1][state]
#@ asks_grundy


def _grundy(state):
#@ searches_grundy
    return _search(_evaluate_grundy, _tables[0], state$known_grundy_argument)
#@ asks_grundy !searches_grundy
    return _known_grundy(state)
#@ splits asks_moves | starts_split


def _grundy_of_sum(move):
    total = 0
    for part in move.parts:
        total ^= _grundy(part)
    return total
#@ asks_outcome


def _outcome(state):
#@ searches_outcome !cycles
    return _search(_evaluate_outcome, _tables[1], state$known_outcome_argument)
#@ searches_outcome cycles
    try:
        return _search(_evaluate_outcome, _tables[1], state$known_outcome_argument)
    except _Cycle:
        _solve_cycles(state, _tables[1])
        return _tables[1][state]
#@ asks_outcome !searches_outcome knows_outcome
    value = _known_outcome(state)
#@ asks_outcome !searches_outcome knows_outcome !searches_score !asks_grundy
    return value
#@ asks_outcome !searches_outcome knows_outcome searches_score | asks_outcome !searches_outcome knows_outcome asks_grundy
    if value is not None:
        return value
#@ asks_outcome searches_score
    value = _score(state)
    return (value > 0) - (value < 0)
#@ asks_outcome !searches_outcome !searches_score asks_grundy
    return 1 if _grundy(state) else -1
#@ asks_moves


def _winning_moves(state):
    found = {}
#@ asks_moves ends
    if _ended(state) is not None:
        return []
#@ asks_moves
    for move in _moves(state):
#@ asks_moves splits
        if not _grundy_of_sum(move):
            to = move.parts[0] if len(move.parts) == 1 else move.parts
#@ asks_moves scoring
        reply = _score($after)
        if move.points + ($reply) > 0:
#@ asks_moves !splits !scoring
        reply = _outcome($after)
        if ($reply) == 1:
#@ asks_moves !splits
            to = $to
#@ asks_moves labels
            found[to if move.label is None else move.label, to] = None
#@ asks_moves !labels
            found[to, to] = None
#@ asks_moves
    return [shown for shown, _ in found]
#@ given


def _shaped(value, like):
    """The value of a question, in the containers that the file uses for the constant."""
    if isinstance(value, dict):
        inner = next(iter(like.values()), None) if isinstance(like, dict) else None
        copy = value.copy()
        for key, item in value.items():
            copy[key] = _shaped(item, inner)
        return copy
    if isinstance(value, set):
        return set(value)
    if not isinstance(value, (list, tuple, range)):
        return value
    inner = next(iter(like), None) if isinstance(like, (list, tuple)) else None
    kind = type(like) if type(like) in (list, set, frozenset) else tuple
    return kind([item if type(item) is int else _shaped(item, inner) for item in value])


def _derive(_given):
$derive


def _snapshot(value):
    if isinstance(value, dict):
        return {key: _snapshot(item) for key, item in value.items()}
    if not isinstance(value, (list, tuple, set)):
        return value
    items = [item if type(item) is int else _snapshot(item) for item in value]
    is_same = type(value) is tuple and all(a is b for a, b in zip(items, value))
    return value if is_same else type(value)(items)


_constants = None
#@ given searches
_kept, _kept_room = {}, 0
#@ given restores
_own_values = _values = {name: globals()[name] for name in $varying if name in globals()}
#@ given


def _set_constants(given$last_parameter):
    global _constants$more_globals
#@ given steady
    # `_last` has what the same question set before, in a loop that cannot change its constants.
    if not (_last and _last[0] is _constants) and given != _constants:
#@ given !steady
    if given != _constants:
#@ given
        given = _snapshot(given)
#@ given searches
        # The tables of other constants are kept while they are small.
        _kept_room += len(_tables[0]) + len(_tables[1]) + 16
        if _kept_room > 1 << 21:
            _kept.clear()
            _kept_room = 0
        _tables = {}, {}
        if all(type(value) is int for value in given.values()):
            _tables = _kept.setdefault(frozenset(given.items()), _tables)
            _kept_room -= min(_kept_room, len(_tables[0]) + len(_tables[1]))
#@ given
        _derive(given)
        _constants = given
#@ given restores
        _values = {name: globals()[name] for name in $varying if name in globals()}
    globals().update(_values)
#@ given steady
    if _last is not None:
        _last[:] = [_constants]
#@ asks


def _question(answer$of_sum_parameter):
    def ask(*values, turn=0$last_parameter, **given):
        if turn != 0 and turn != 1:
            _sys.exit("`turn` must be 0 or 1")
#@ names_inputs
        values += tuple(given.pop(name) for name in $inputs[len(values):])
#@ asks
        try:
#@ asks given
            _set_constants({name: list(value) if hasattr(value, "__next__") else value for name, value in given.items()}$last_argument)
#@ asks starts
            position = start(*_frozen(values))
#@ asks !starts
            $unpacked = _frozen(values)
#@ asks starts_split
            return of_sum(_grundy_of_sum(_move(position)))
#@ asks !starts_split
            return answer($state)
#@ asks
        except Exception:
            # No `except` in `main` may hide a fault of the rules.
            _sys.excepthook(*_sys.exc_info())
            _sys.stdout.flush()
            __import__("os")._exit(1)
#@ asks restores
        finally:
            globals().update(_own_values)
#@ asks
    return ask


$questions
#@


main()
