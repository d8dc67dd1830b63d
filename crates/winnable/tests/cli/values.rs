//! A value is read by the type of what it is given for, and constants replace what the file says.

use crate::run::{Run, Scratch, winnable};

const CONSTANTS: &str = "
K, FLAG, WORD, END = 3, False, 'ab', WIN
ROW = (1, 2)
EDGES = [(0, 1)]
WORDS = 'ab cd'.split()
def moves(n):
    yield from ()
";

fn solve(rules: &str, arguments: &[&str]) -> Run {
    let scratch = Scratch::new();
    winnable(&[&["solve", &scratch.file("rules.py", rules)], arguments].concat())
}

fn with_file(name: &str, text: &str) -> Run {
    let scratch = Scratch::new();
    solve(CONSTANTS, &["0", &format!("{name}=@{}", scratch.file("value.txt", text))])
}

#[track_caller]
fn assert_read(run: &Run, understood: &str) {
    let verdict = run.answer().lines().next().unwrap().trim_end_matches(": the game is over.");
    assert!(verdict.trim_end_matches('.').ends_with(understood), "{understood}: {run:?}");
}

#[test]
fn a_constant_is_read_as_what_it_replaces() {
    for (typed, understood) in [
        ("ROW=5 -2 -3", "ROW=(5, -2, -3)"),
        ("ROW=[5 -2  +3]", "ROW=[5, -2, 3]"),
        ("ROW=5 - 2", "ROW=(3,)"),
        ("ROW=-7", "ROW=(-7,)"),
        ("ROW=1,200", "ROW=(1, 200)"),
        ("ROW=2**5-1,4", "ROW=(31, 4)"),
        ("EDGES=1,2", "EDGES=((1, 2),)"),
        ("EDGES=(1 -2) (3 4)", "EDGES=((1, -2), (3, 4))"),
        ("K=100-1", "K=99"),
        ("K=1e20", "K=100000000000000000000"),
        ("K=0.5", "K=0.5"),
        ("FLAG=Off", "FLAG=False"),
        ("MISERE=no", "MISERE=False"),
        ("MISERE=FALSE", "MISERE=False"),
        ("MISERE=yes", "MISERE=True"),
        ("WORD=no", "WORD='no'"),
        ("WORD=110", "WORD='110'"),
        ("WORDS=abc", "WORDS=('abc',)"),
        ("WORDS=[ab,c]", "WORDS=('ab', 'c')"),
        ("END=first_wins", "END=FIRST_WINS"),
    ] {
        assert_read(&solve(CONSTANTS, &["0", typed]), &format!("n=0 with {understood}"));
    }
}

#[test]
fn a_value_that_could_be_misread_is_refused() {
    for (typed, cause) in [
        ("ROW=1-3", "range(1, 4)"),
        ("ROW=1,3-5", "subtraction"),
        ("ROW=[5, 3 -2]", "could start an item"),
        ("ROW=1,000,000", "thousands"),
        ("ROW=1,5;2,5", "decimals"),
        ("ROW=five", "used as a list"),
        ("K=1-100", "1..100"),
        ("K=1,200", "thousands"),
        ("K=5 -2", "one number"),
        ("K=five", "used as a number"),
        ("MISERE=nope", "used as a bool"),
        ("MISERE=2", "`True` or `False`"),
        ("MISERE='no'", "`True` or `False`"),
        ("END=first", "used as a verdict"),
    ] {
        let run = solve(CONSTANTS, &["0", typed]);
        assert!(run.failure(2).contains(cause), "{typed}: {run:?}");
    }
}

#[test]
fn a_file_of_ints_is_read_or_refused_with_the_cause() {
    for (name, text, understood) in [
        ("ROW", "5 -2\n-3\n", "(5, -2, -3)"),
        ("ROW", "# coins (three)\n5\t6\t7", "(5, 6, 7)"),
        ("ROW", "\"5\",\"6\"\r\n", "(5, 6)"),
        ("ROW", "1.500000e+01\n2.000000e+00\n", "(15, 2)"),
        ("ROW", "[\n  1,\n  2\n]\n", "[1, 2]"),
        ("EDGES", "1 2\n2 3\n3 1\n", "((1, 2), (2, 3), (3, 1))"),
        ("EDGES", "[[1 2]\n [3 4]]", "[[1, 2], [3, 4]]"),
        ("K", "10**3\n", "1000"),
    ] {
        assert_read(&with_file(name, text), &format!("{name}={understood}"));
    }
    for (name, text, cause) in [
        ("ROW", "5\n\"1,200\"\n30\n", "line 2: `1,200`"),
        ("ROW", "1,200\n3,400\n", "line 1: `1,200`"),
        ("ROW", "7 1,200 30", "thousands"),
        ("ROW", "7;1\u{a0}200", "thousands"),
        ("ROW", "7\n2.000\n", "thousands"),
        ("ROW", "7\n1.23457E+11\n", "rounded"),
        ("ROW", "10 3\n1 3 4\n", "sizes"),
        ("ROW", "10 2\n1 3\n", "sizes"),
        ("ROW", "\n3\n7\n8\n9\n", "line 2: 3 could be"),
        ("ROW", "1\n2\n7 8\n", "count"),
        ("ROW", "7\n(6)\n", "negative"),
        ("ROW", "7,inf,8\n", "`inf` is not an int"),
        ("ROW", "coins\n7\n8\n", "heading"),
        ("EDGES", "4 3\n1 2\n2 3\n3 4\n", "sizes"),
        ("EDGES", "4\n1 2\n2 3\n3 4\n", "count"),
    ] {
        let run = with_file(name, text);
        assert!(run.failure(2).contains(cause), "{text}: {run:?}");
    }
}

#[test]
fn a_field_is_read_by_its_own_uses() {
    let mask = "def mask(s):\n    return sum(1 << i for i in s)\n";
    for (body, typed, understood) in [
        ("if s & mask([0]): yield s ^ 1", "110", "s=110"),
        ("s = str(s)\n    if len(s) > 3: yield int(s[1:])", "110", "s=110"),
        ("if s: yield False", "no", "s=False"),
        ("if s == 'x': yield None", "None", "s=None"),
        ("if s & 1: yield s - 1", "18446744073709551614", "s=18446744073709551614"),
        ("if s == 1: yield None", "None", "s=None"),
        ("for x in s: yield s - {x}", "{2,1}", "s=frozenset({1, 2})"),
        ("for x in s: yield s - {x}", "2,1", "s=frozenset({1, 2})"),
        ("if s in dict(zip((7, 8), 'ab')): yield None", "7", "s=7"),
        ("if s[:1] in {'1', '2', '3'}: yield s[1:]", "110", "s='110'"),
        ("yield from ()", "e", "s='e'"),
    ] {
        assert_read(&solve(&format!("{mask}def moves(s):\n    {body}\n"), &[typed]), understood);
    }
}

#[test]
fn a_replaced_constant_may_name_a_player() {
    for (own, used, typed) in [
        ("WIN", "END", "END=SECOND_WINS"),
        ("(WIN, LOSS)", "END[1]", "END=WIN,SECOND_WINS"),
        ("{0: WIN}", "END[0]", "END={0: SECOND_WINS}"),
    ] {
        let rules = format!(
            "END = {own}\ndef result(n):\n    if n == 0: return {used}\ndef moves(n):\n    yield n - 1"
        );
        assert_eq!(solve(&rules, &["1", typed, "--json"]).json()["outcome"], "loss", "{typed}");
    }
}

#[test]
fn constants_choose_among_definitions() {
    let rules = "
LAST_LOSES = SCORED = False
if LAST_LOSES:
    def result(n):
        return WIN if n == 0 else None
if SCORED:
    def moves(n):
        if n: yield gain(1, gain(2, 0))
else:
    def moves(n):
        yield from range(max(0, n - 3), n)
";
    let answer = |arguments: &[&str]| solve(rules, &[arguments, &["--json"]].concat()).json();
    assert_eq!(answer(&["4", "--grundy"])["grundy"], 0);
    assert_eq!(answer(&["4", "LAST_LOSES=yes"])["outcome"], "win");
    assert_eq!(answer(&["4", "SCORED=1"])["score"], 3);
}

#[test]
fn constants_decide_whether_there_is_a_start() {
    let rules = "
PAIR = False
if PAIR:
    def start(a, b):
        return a + b
def moves(n):
    if n: yield n - 1
";
    assert_read(&solve(rules, &["3"]), "wins at n=3");
    assert_read(&solve(rules, &["3", "1", "PAIR=on"]), "loses at a=3, b=1 with PAIR=True");
    let scratch = Scratch::new();
    let run = winnable(&["table", &scratch.file("rules.py", rules), "n=1", "PAIR=0..1", "--count"]);
    assert!(run.failure(2).contains("`start` is not defined"), "{run:?}");
}

#[test]
fn a_constant_is_replaced_under_an_if_and_then_worked_on() {
    let rules = "
BIG = True
if BIG:
    K = 50
else:
    K = 5
if K > 60:
    K = 60
ROW = [2, 1]
ROW = sorted(ROW)
N = int(input())
def moves(n):
    if n: yield named((K, ROW, N), 0)
";
    for (typed, name) in [
        ("BIG=no", "[5,[1,2],0]"),
        ("K=7", "[7,[1,2],0]"),
        ("K=99", "[60,[1,2],0]"),
        ("ROW=4,3", "[50,[3,4],0]"),
    ] {
        let answer = solve(rules, &["1", "N=0", typed, "--json"]).json();
        assert_eq!(answer["best_move"]["name"].to_string(), name);
    }
}

#[test]
fn a_table_repeats_its_constants() {
    let run = winnable(&["table", "examples/subtraction.py", "n=0..3", "TAKE=1 2"]);
    assert!(run.answer().ends_with("With TAKE=(1, 2).\n"), "{run:?}");
}

#[test]
fn the_memory_limit_holds_while_a_file_is_read() {
    let items = "1, ".repeat(100_000);
    let large = format!("A = [{items}]\ndef moves(n):\n    yield from ()\n");
    assert!(solve(&large, &["0", "--memory-limit", "8M"]).failure(3).contains("the parsed source"));

    let scratch = Scratch::new();
    let list = format!("ROW=@{}", scratch.file("list", &format!("[{items}]")));
    solve(CONSTANTS, &["0", &list, "--memory-limit", "14M"]).answer();
    assert!(
        solve(CONSTANTS, &["0", &list, "--memory-limit", "2M"]).failure(3).contains("the list")
    );
}
