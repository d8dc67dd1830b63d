//! A game for each kind of rule that can be proved.

use super::*;

/// Each game is a comment with a true claim, perhaps after its `--where`, and then the rules.
const GAMES: &str = include_str!("games.txt");

#[test]
fn each_kind_of_game_is_proved() {
    for source in GAMES.split("\n\n\n") {
        let heading = source.lines().next().unwrap().trim_start_matches("# ");
        let (filter, claim) = heading.split_once(" => ").unwrap_or(("True", heading));
        assert_eq!(Subject::new(source).filtered(filter).check(claim), Ok(None), "{source}");
    }
}

#[test]
fn fields_may_be_tuples_bools_and_strings() {
    let misere = "MISERE = True
def moves(heaps):
    for i, h in enumerate(heaps):
        for left in range(h):
            yield tuple(sorted(heaps[:i] + (left,) + heaps[i + 1:]))";
    let mut game = Subject::new(misere).bounded(vec![Bound::Tuple(vec![Bound::AtLeast(0); 3])]);
    assert_eq!(game.check("loses == (xor(heaps) == (max(heaps) < 2))"), Ok(None));

    let one_pass = "def moves(n, may_pass, name):
    if may_pass:
        yield n, False, name + '!'
    if n:
        yield n - 1, may_pass, name";
    let bounds = vec![
        Bound::AtLeast(0),
        Bound::Exactly(Datum::Bool(true)),
        Bound::Exactly(Datum::Str("a".into())),
    ];
    assert_eq!(Subject::new(one_pass).bounded(bounds).check("wins == (n % 2 == 0)"), Ok(None));
}

#[test]
fn what_cannot_be_translated_is_declined_with_its_line() {
    let refusals = [
        (
            "for k in range(1, n):\n        yield n - k * k",
            "line 3: the prover cannot follow a product",
        ),
        (
            "for k in range(1, n):\n        if (n + 1) % k == 0:\n            yield k",
            "line 3: the prover cannot follow `%`",
        ),
        (
            "total = 0\n    for k in range(n):\n        total += k\n    yield total",
            "line 4: the prover cannot follow this value",
        ),
        ("yield len([k for k in range(n)])", "line 2: the prover cannot follow this use of a list"),
        ("yield split(*range(n))", "line 2: the prover cannot follow"),
    ];
    for (body, expected) in refusals {
        let refusal = Subject::new(&format!("def moves(n):\n    {body}\n")).refusal();
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
fn long_constant_tables_are_declined() {
    let refusals = [
        ("yield TABLE.index(n)", "nested too deep"),
        ("yield (n,) * 4096 < TABLE", "nested too deep"),
        ("yield TABLE[n]", "so many cases"),
    ];
    for (body, expected) in refusals {
        let source = format!("TABLE = tuple(range(100_000))\ndef moves(n):\n    {body}\n");
        let refusal = Subject::new(&source).refusal();
        assert!(refusal.contains(expected), "{body}: {refusal}");
    }
}

#[test]
fn values_that_nest_without_bound_are_declined() {
    let nest = |round: &str| format!("t = (n,)\n for _ in (0,) * 500:\n  t = {round}\n yield");
    let bodies = [
        nest("((t,),)") + " t == t",
        nest("t, t") + " t == t",
        nest("[t]") + " t == t",
        nest("again(again(t))") + " t",
        nest("iter(t)") + " from t",
        "t = [n]\n t.append(t)\n yield t == t".into(),
        "yield deep()".into(),
        "yield DEEP".into(),
    ];
    let deep = "def deep():\n t = ()\n for _ in range(100_000):\n  t = (t,)\n return t";
    for body in bodies {
        let source = format!("{deep}\nDEEP = deep()\ndef moves(n):\n {body}\n");
        let refusal = Subject::new(&source).refusal();
        assert!(refusal.contains("nested so deep"), "{body}: {refusal}");
    }
}

#[test]
fn loops_that_nest_deep_across_calls_are_declined() {
    let indented = |depth: usize, line: &str| format!("{}{line}\n", " ".repeat(depth));
    let loops: String = (1..90).map(|depth| indented(depth, "for _ in range(1):")).collect();
    let source = format!("def moves(n):\n{loops}{}", indented(90, "yield from moves(n)"));
    assert!(Subject::new(&source).refusal().contains("code that is nested so deep"));
}
