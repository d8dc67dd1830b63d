"""Runs each `main` on its input in CPython, and prints its output and the line of its error."""

import io
import json
import sys
import traceback
from typing import Any


def frozen(value: Any) -> Any:
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


def echo(*values: Any, turn: int = 0, **constants: Any) -> Any:
    return frozen((values, turn, sorted(constants.items())))


def run(source: str, text: str) -> tuple[str, int | None]:
    printed = io.BytesIO()
    stdin = sys.stdin = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    stdout = sys.stdout = io.TextIOWrapper(printed, "utf-8", newline="", write_through=True)
    sys.stderr = io.StringIO()
    names = {"wins": echo, "grundy": echo, "exit": sys.exit, "quit": sys.exit, "__name__": "rules"}
    names["open"] = lambda _, mode="r": stdin.buffer if "b" in mode else stdin
    line = None
    try:
        exec(compile(source, "rules.py", "exec"), names)
        if not source.rstrip().endswith("\nmain()"):
            eval("main()", names)
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            frames = traceback.extract_tb(error.__traceback__)
            line = [frame.lineno for frame in frames if frame.filename == "rules.py"][-1]
    stdout.flush()
    return printed.getvalue().decode(), line


answers = sys.stdout
json.dump([run(*case) for case in json.load(sys.stdin)], answers)
