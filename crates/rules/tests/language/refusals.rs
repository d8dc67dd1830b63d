//! What lies outside the language, or past a limit, is refused at its line with the way out.

use winnable_core::{Budget, Error, ErrorKind, Source};
use winnable_rules::{Datum, Kind, ParsedRules, constant_expression};

use crate::{each_move, load, small_budget};

fn failure_within(source: &str, budget: &Budget) -> Error {
    let ran = load(source, budget)
        .and_then(|rules| each_move(&rules, &[Datum::Int(5)], budget, |_, _| {}));
    ran.err().unwrap_or_else(|| panic!("this ran:\n{source}"))
}

#[track_caller]
fn assert_refused(source: &str, line: usize, says: &str) {
    let error = failure_within(source, &small_budget(60.0));
    assert_eq!((error.kind(), error.line()), (ErrorKind::Input, Some(line)), "{error}");
    assert!(error.to_string().contains(says), "{error}");
}

#[test]
fn a_line_of_moves_is_refused_with_the_way_out() {
    for (line, says) in [
        ("yield sqrt(n)", "from math import sqrt"),
        ("yield 1j", "complex"),
        ("yield n % (n - 5)", "division by zero"),
        ("yield rang(n)", "did you mean `range`?"),
        ("yield turn", "first parameter"),
        ("yield from combinations((1, 2), 1)", "from itertools import combinations"),
        ("print(n)", "--explain"),
        ("import os", "cannot import `os`"),
        ("from math import gdc", "did you mean `gcd`?"),
        ("global n", "belongs in the position"),
        ("class Board: pass", "classes"),
        ("x = yield n", "line of its own"),
        ("yield [n].apend(1)", "did you mean `append`?"),
        ("yield n is 5", "use `==`"),
        ("yield abs", "cannot be used as a value"),
        ("(1, 2)[0] = n", "list(…)"),
        ("yield (1, 2) + [n]", "tuple(…)"),
        ("yield {[n]}", "tuple(…)"),
        ("yield min(range(0))", "default="),
        ("yield len(1, 2)", "takes 1 argument, not 2"),
        ("yield （n）", "looks like '('"),
        ("assert n < 5, f'n is {n}'", "assertion failed: n is 5"),
        ("break", "outside any loop"),
        ("yield (0,) * 10**9", "limit"),
        ("yield tuple(range(10**18))[0] if False else len([*'ab'] * 10**17)", "limit"),
    ] {
        assert_refused(&format!("def moves(n):\n    {line}\n    yield 0\n"), 2, says);
    }
}

#[test]
fn a_file_is_refused_with_the_way_out() {
    for (source, line, says) in [
        ("def move(n):\n    yield 0", 1, "call it `moves`"),
        ("def moves(n, turn):\n    yield 0", 1, "first parameter"),
        ("def moves(*heaps):\n    yield 0", 1, "one field that is a tuple"),
        ("def moves(a, b):\n    yield 0\ndef result(b, a):\n    pass", 3, "in the order"),
        ("def moves(n):\n    yield 0\ndef result(n):\n    return n > 0", 3, "`WIN`, `LOSS`"),
        ("ENDLESS = WIN\ndef moves(n):\n    yield 0", 1, "FIRST_WINS"),
        ("MISERE = True\ndef moves(n):\n    yield split(0, 1)", 3, "normal play"),
        ("memo = {}\ndef moves(n):\n    memo[n] = 1\n    yield 0", 3, "@functools.cache"),
        ("TAKE = map(abs, (1, 2))\ndef moves(n):\n    yield from TAKE", 3, "tuple(…)"),
        ("def f(n):\n    return f(n + 1)\ndef moves(n):\n    yield f(n)", 2, "too deep"),
        ("def f(n):\n    yield from f(n + 1)\ndef moves(n):\n    yield from f(n)", 2, "too deep"),
        (
            "def moves(n):\n    a = []\n    a.append(a)\n    yield a == [a, 1][:1] == [[a]]; yield str(a)",
            4,
            "nests more than",
        ),
        (
            "def moves(n):\n    z = [n]\n    for _ in range(20000):\n        z = zip(*[z])\n    yield next(z)",
            5,
            "too deep",
        ),
        ("def moves(n):\n    return n", 1, "must `yield` each next position"),
        ("misere = True\ndef moves(n):\n    yield 0", 1, "`MISERE`"),
        ("def moves(n):\n    yield 0\ndef results(n):\n    pass", 3, "`result`"),
    ] {
        assert_refused(source, line, says);
    }
}

#[test]
fn a_line_that_no_author_means_is_refused() {
    for (line, says) in [
        ("return WIN", "def result"),
        ("if n: return 0", "is lost"),
        ("return [n - 1]", "is lost"),
        ("MISERE = True", "at top level"),
        ("a, ENDLESS = 1, DRAW", "at top level"),
        ("def result(n): return WIN", "at top level"),
        ("n - 1", "does nothing"),
        ("n == 1", "one `=`"),
        ("gain(1, n - 1)", "put `yield` before"),
        ("moves(n - 1)", "put `yield from` before"),
    ] {
        assert_refused(&format!("def moves(n):\n    {line}\n    yield 0\n"), 2, says);
    }
    for (top, line, says) in [
        ("MISERE = 'no'", 1, "`True` or `False`"),
        ("MISERE = (False,)", 1, "`True` or `False`"),
        ("def MISERE(): return True", 1, "cannot be a function"),
        ("MISERE = True\nA = gain(1, 0)", 1, "scoring game"),
        ("MISERE: True", 1, "write `=`"),
        ("for k in (1, 2):\n    @cache\n    def f(): return k", 3, "top-level loop"),
        ("turn = 1", 1, "with the question"),
        ("def result(n): pass\nresult = 1", 1, "another meaning"),
        ("if 0:\n    def start(a, b): return a", 2, "`start` is not defined"),
        ("if 1:\n    def start(a): return a\nelse:\n    def start(b): return b", 4, "same names"),
        ("def gamma(a): return a\nfrom math import *", 2, "could replace `gamma`"),
        ("def f(n):\n    yield 1\n    return n", 3, "is lost"),
        ("match 1:\n    case WIN: pass", 2, "case x if x == WIN"),
        ("match 1:\n    case k: pass\n    case 2: pass", 2, "no later case"),
        ("match 1:\n    case (a, a): pass", 2, "twice"),
        ("match 1:\n    case (a, 0) | (0, b): pass", 2, "same names"),
    ] {
        assert_refused(&format!("{top}\ndef moves(n):\n    yield 0\n"), line, says);
    }
}

#[test]
fn deep_source_is_refused_without_overflowing_the_stack() {
    for depth in [300, 5000, 1_000_000] {
        let shapes = [
            ("(", ")"),
            ("-", ""),
            ("not ", ""),
            ("n + ", ""),
            ("", ".a"),
            ("", "[0]"),
            ("n ** ", ""),
            ("lambda a, b: ", ""),
            ("n if n else ", ""),
        ];
        for (before, after) in shapes {
            assert_refused(
                &format!(
                    "def moves(n):\n    yield {}n{}\n",
                    before.repeat(depth),
                    after.repeat(depth)
                ),
                2,
                "nests too deeply",
            );
        }
    }
    let chain = format!(
        "def moves(n):\n    if n:\n        yield 0\n{}",
        "    elif n:\n        yield 0\n".repeat(1000)
    );
    assert!(failure_within(&chain, &small_budget(60.0)).message().contains("nests too deeply"));
}

#[test]
fn source_just_within_the_nesting_limit_runs_in_deep_recursion() {
    let source = format!(
        "def f(n):\n    return n and {}f(n - 1){}\ndef moves(n):\n    yield f(500)",
        "abs(".repeat(190),
        ")".repeat(190)
    );
    let (budget, mut moves) = (small_budget(60.0), Vec::new());
    let rules = load(&source, &budget).unwrap();
    each_move(&rules, &[Datum::Int(0)], &budget, |_, to| moves.push(to)).unwrap();
    assert_eq!(moves, [Datum::Int(0)]);
}

#[test]
fn endless_work_ends_at_a_limit() {
    for (line, kind) in [
        ("while True: pass", ErrorKind::TimeLimit),
        ("yield sum(1 for _ in range(10**18))", ErrorKind::TimeLimit),
        ("sorted([(0,) * 10**5 + (i,) for i in range(2)] * 10**6)", ErrorKind::TimeLimit),
        ("a = [0] * 10**6\n    while 1 not in a: pass", ErrorKind::TimeLimit),
        ("a = []\n    while True: a.append([0] * 10**6)", ErrorKind::MemoryLimit),
    ] {
        let seconds = if kind == ErrorKind::TimeLimit { 0.05 } else { 60.0 };
        let error = failure_within(
            &format!("def moves(n):\n    {line}\n    yield 0\n"),
            &small_budget(seconds),
        );
        assert_eq!(error.kind(), kind, "{line}");
    }
}

#[test]
fn values_are_exact_ints_on_the_command_line() {
    let value = |text: &str| {
        constant_expression(Source::new("value", text), &small_budget(60.0))
            .map(|datum| datum.to_string())
    };
    assert_eq!(value("1e18 + 1").unwrap(), "1000000000000000001");
    assert_eq!(value(" 2.5e3,\n -1_0, comb(5, 2)").unwrap(), "(2500, -10, 10)");
    assert_eq!(value("range(3)").unwrap(), "(0, 1, 2)");
    assert_eq!(
        value("1.5, 1e23, -2**64").unwrap(),
        "(1.5, 100000000000000000000000, -18446744073709551616)"
    );
    assert!(value("1e9999").unwrap_err().message().contains("overflow"));
}

#[test]
fn a_replaced_constant_keeps_its_kind_and_reaches_later_ones() {
    let source = "A, B = 1, 2\nROWS = [[0]]\nALL = ROWS + [[A + B] + ROWS[0]]\ndef moves(n):\n    yield named(ALL, 0)";
    let (budget, rows) =
        (small_budget(60.0), Datum::Tuple(vec![Datum::Tuple(vec![Datum::Int(7)])]));
    let parsed = ParsedRules::parse(Source::new("rules.py", source)).unwrap();
    let rules = parsed
        .load(
            &[
                ("B".into(), Datum::Int(10)),
                ("ROWS".into(), rows),
                ("MISERE".into(), Datum::Bool(true)),
            ],
            &budget,
        )
        .unwrap();
    assert!(rules.form.misere);
    let mut labels = Vec::new();
    each_move(&rules, &[Datum::Int(0)], &budget, |label, _| labels.push(label.to_string()))
        .unwrap();
    assert_eq!(labels, ["[[7], [11, 7]]"]);
}

#[test]
fn the_use_of_a_field_shows_its_kind() {
    for (body, kind) in [
        ("yield s - 1", Kind::Unknown),
        ("yield s[1:]", Kind::Sequence),
        ("yield s[:1] + '0' + s[2:]", Kind::Str),
        ("for i, c in enumerate(s):\n        if c in '01': yield s[i + 1:]", Kind::Str),
        ("if first(s): yield s[1:]", Kind::Str),
        ("b = list(s)\n    yield ''.join(b)", Kind::Str),
        ("if s.count('1'): yield s[1:]", Kind::Str),
        ("if s[0] == 'x': yield s[1:] + ('o',)", Kind::Sequence),
        ("if s[0][0] == 'x': yield s[1:]", Kind::Sequence),
        ("yield named(f'{s}', s - 1)", Kind::Unknown),
        ("s = str(s)\n    yield int(s[1:])", Kind::Unknown),
        ("yield s - first('12') - sum(int(s) for s in '12')", Kind::Unknown),
        ("if first('12') + first(s): yield s[1:] + (0,)", Kind::Sequence),
        ("yield from [s[:i] + s[i + 1:] for i, c in enumerate(s) if c == 'x']", Kind::Str),
        ("def inner(): return s.strip()\n    yield inner()", Kind::Str),
    ] {
        let source =
            format!("def first(row):\n    return int(row[0])\ndef moves(s):\n    {body}\n");
        assert_eq!(
            ParsedRules::parse(Source::new("rules.py", &source)).unwrap().kind("s"),
            kind,
            "{body}"
        );
    }
}
