import math
import pickle
import signal
import subprocess
import sys
import threading
import types

import numpy
import pytest

import winnable

ENDLESS = "def moves(n):\n    while True:\n        pass\n    yield n"


def test_values_go_by_place_by_name_or_in_a_dict(example):
    nim = example("nim")
    first, second, third = nim.fields
    assert nim.solve(1, 2, 3).outcome == winnable.LOSS == "loss"
    assert nim.solve(**{first: 1, second: 2, third: 4}).outcome == "win"
    assert nim.solve({first: 1, second: 2, third: numpy.int64(4)}, grundy=True).grundy == 7


def test_a_name_in_the_rules_is_never_taken_for_an_option():
    game = winnable.loads(
        "def moves(position, threads):\n    yield from ((p, 0) for p in range(position))"
    )
    assert game.solve({"position": 2}, threads=5).best_move.to == ({"position": 0, "threads": 0},)
    with pytest.raises(TypeError, match="in a dict"):
        game.solve(position=2, threads=5)


def test_a_field_may_be_called_like_a_leading_argument():
    game = winnable.loads("def moves(claim, term):\n    return []")
    assert game.check("loses", claim=1, term=2).status == "proved"
    assert game.sum("term", claim=1, term=2) == 2


def test_moves_keep_their_labels_and_tuples():
    game = winnable.loads("""
        def moves(heaps):
            for i, h in enumerate(heaps):
                for left in range(h):
                    yield named((i, left), heaps[:i] + (left,) + heaps[i + 1:])
    """)
    solution = game.solve(numpy.array([1, 4]), moves=True, plies=True)
    assert solution.winning_moves == (winnable.Move(name=(1, 1), to=({"heaps": (1, 1)},)),)
    assert solution.plies == 3
    assert "wins" in str(solution)


def test_constants_verdicts_and_endless_scores():
    game = winnable.loads(
        "ARROWS = {0: [0]}\ndef moves(v):\n    for w in ARROWS[v]:\n        yield gain(0, w)"
    )
    assert game.solve(0, ENDLESS=winnable.SECOND_WINS).score == -math.inf
    assert game.solve(0, ARROWS={0: [1], 1: []}).score == 0
    assert game.solve(0, ARROWS=types.MappingProxyType({0: [1], 1: []})).score == 0


def test_sums_and_proofs(example):
    kayles = example("kayles")
    assert kayles.solve_sum([1, 2, 3]).outcome == "loss"
    assert kayles.solve_sum([1, 2, 2]).best_move.part is not None
    assert (kayles.solve(10**18, grundy=True).grundy, kayles.guess(grundy=True).period) == (1, 12)


def test_a_sum_takes_positions_as_answers_give_them(example):
    wythoff = example("wythoff")
    after = wythoff.solve(3, 4).best_move.to
    assert wythoff.solve_sum([*after, (0, 3)]).grundy == 3


def test_rules_without_inputs_have_one_row(example):
    assert [(row.position, row.score) for row in example("coin_row").table()] == [({}, 10)]


def test_check_gives_the_least_counterexample(example):
    game = example("subtraction")
    assert game.check("loses == (n % 3 == 0)", TAKE=[1, 2]).status == "proved"
    assert game.check("loses == (n % 2 == 0)", n=range(3, 9), TAKE=(1, 2)).counterexample == {
        "n": 3
    }


def test_a_table_as_rows_arrays_and_totals(example, tmp_path):
    wythoff, ranges = example("wythoff"), (range(3), range(4))
    table = wythoff.table(*ranges, grundy=True)
    assert numpy.asarray(table).tolist() == [[0, 1, 2, 3], [1, 2, 0, 4], [2, 0, 1, 5]]
    assert table.to_numpy("outcome")[1].tolist() == [1, 1, -1, 1]
    assert table.rows[6] == winnable.Row(position={"a": 1, "b": 2}, outcome="loss", grundy=0)
    assert table.to_pandas().iloc[6].to_dict() == {"a": 1, "b": 2, "outcome": "loss", "grundy": 0}
    assert (len(table), wythoff.count(*ranges, where="loses"), wythoff.sum("grundy", *ranges)) == (
        12,
        3,
        21,
    )
    assert wythoff.table(*ranges, where="a > 5").to_pandas().empty
    table.plot(tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_errors_keep_the_source_line():
    with pytest.raises(winnable.InputError) as caught:
        winnable.loads("def moves(n):\n    yield 1 // n\n").solve(0)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.source_line) == (2, "    yield 1 // n")
    assert "division by zero" in error.message
    assert "yield 1 // n" in str(error)
    assert "n=0" in str(error)


@pytest.mark.parametrize(
    ("values", "error", "says"),
    [
        ({"n": 2**14000}, winnable.InputError, "14000 bits"),
        ({"n": 1.5}, winnable.InputError, "position"),
        ({"n": 1j}, TypeError, "not a number"),
        ({"n": 1, "TAKEN": 2}, winnable.InputError, "TAKE"),
        ({"n": range(0, 9, 2)}, winnable.InputError, "count up by 1"),
        ({"n": 1, "memory_limit": "lots"}, winnable.InputError, "200M"),
        ({"n": 1, "threads": -1}, winnable.InputError, "1 to 1024"),
        ({"n": 1, "backend": "fast"}, winnable.InputError, "interpreter"),
    ],
)
def test_bad_values_are_refused(example, values, error, says):
    with pytest.raises(error, match=says):
        example("subtraction").solve(**values)


def test_a_limit_is_never_an_answer():
    with pytest.raises(winnable.TimeLimitError):
        winnable.loads(ENDLESS).solve(1, time_limit=0.1)
    with pytest.raises(winnable.MemoryLimitError):
        winnable.loads("def moves(n):\n    yield n - 1").solve(1, plies=True, memory_limit="20M")


def test_other_threads_run_and_ctrl_c_stops_a_long_call():
    # A background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can send the signal only if the solver has let go of the GIL.
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        winnable.loads(ENDLESS).solve(1, time_limit=60)


def test_numpy_and_pandas_are_not_required():
    program = (
        "import sys; sys.modules.update(numpy=None, pandas=None); import winnable\n"
        "print(len(winnable.load('examples/subtraction.py').table(range(5)).rows))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "5\n"
