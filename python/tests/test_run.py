import pickle

import pytest

import winnable

ECHO = """
    import sys
    from winnable import wins

    def moves(n):
        yield from range(n)

    def main():
        print("reading", file=sys.stderr)
        for line in sys.stdin:
            print(wins(int(line)))
"""


def test_run_returns_what_main_prints(example):
    take = example("take")
    assert take.run("2 3\n5 9\n") == "Second\n"
    assert take.run(b"2 4\r\n5 9\r\n", backend="interpreter", time_limit=60) == "First\n"


def test_standard_error_has_the_debugging_and_the_explanation(capsys):
    assert winnable.loads(ECHO).run("0\n1\n", explain=True) == "False\nTrue\n"
    assert capsys.readouterr().err.startswith("reading\nQuestions asked: 2.\n")


def test_an_error_has_its_line_and_the_output_until_then():
    with pytest.raises(winnable.InputError, match="not an int") as raised:
        winnable.loads(ECHO).run("1\nx\n")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.line, error.output) == (11, "True\n")


def test_a_limit_stops_main():
    endless = winnable.loads("def moves(n): yield n\ndef main():\n    while True: pass")
    with pytest.raises(winnable.TimeLimitError):
        endless.run(time_limit=0.1)
    with pytest.raises(TypeError, match="no option"):
        endless.run(colour=True)


def test_the_questions_are_names_for_editors_and_say_so():
    with pytest.raises(RuntimeError, match="winnable run"):
        winnable.wins(3, K=2)
