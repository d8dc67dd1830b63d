"""Runs rules programs in CPython, with no NaN, ints held to 14,000 bits and values to 2**26 items.

Reads a JSON list of [source, positions]. For each position of each program, prints one line of
JSON: the moves as text, the line of the error that ended them if one did, and the number of items
in all the values that operators and calls gave.
"""

import ast
import functools
import json
import math
import operator
import sys
import traceback


def checked(value):
    if isinstance(value, complex) or (isinstance(value, float) and math.isnan(value)):
        raise ArithmeticError
    if isinstance(value, int) and value.bit_length() > 14_000:
        raise OverflowError
    return value


def folded(step):
    return lambda items, start=0: functools.reduce(lambda a, b: checked(step(a, b)), items, start)


def strict_next(*arguments):
    """CPython's StopIteration would quietly end a `map` or a `filter` around the call."""
    try:
        return next(*arguments)
    except StopIteration:
        raise LookupError from None


class CheckInts(ast.NodeTransformer):
    def wrap(self, node):
        call = ast.Call(ast.Name("checked", ast.Load()), [self.generic_visit(node)], [])
        return ast.copy_location(call, node)

    visit_BinOp = visit_UnaryOp = visit_Call = wrap

    def visit_Set(self, node):
        """The order of a set of constants depends on the compiler's seeing that they are."""
        varies = any(isinstance(part, ast.Name) for part in ast.walk(node))
        return self.generic_visit(node) if varies else node

    def visit_AugAssign(self, node):
        target = ast.parse(ast.unparse(node.target), mode="eval").body
        check = ast.Expr(ast.Call(ast.Name("checked", ast.Load()), [target], []))
        for part in ast.walk(check):
            ast.copy_location(part, node)
        return [self.generic_visit(node), check]


def answer(code, position):
    built = 0

    def measured(value):
        nonlocal built
        items = len(value) if isinstance(value, (str, tuple, list, set, dict)) else 0
        built += items
        if items > 2**26:
            raise OverflowError
        return checked(value)

    names = {"checked": measured, "sum": folded(operator.add), "xor": folded(operator.xor)}
    names["next"] = strict_next
    names["divmod"] = lambda a, b: tuple(map(checked, divmod(a, b)))
    names["named"] = lambda label, to: (label, to)
    moves = []
    try:
        exec(code, names)
        for label, to in names["moves"](*eval(position)):
            moves.append(f"{label!r} {to!r}")
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == "rules.py"]
        return moves, lines[-1], built
    return moves, None, built


for source, positions in json.load(sys.stdin):
    tree = ast.fix_missing_locations(CheckInts().visit(ast.parse(source)))
    code = compile(tree, "rules.py", "exec")
    for position in positions:
        print(json.dumps(answer(code, position)))
