//! The search on tables whose formulas are known, and the printers against CPython and g++.

use std::fmt::Write;
use std::process::Command;

use winnable_core::Budget;
use winnable_rules::Datum;

use crate::samples::{Cell, Kind};
use crate::term::Term;
use crate::{Constant, Guess, Samples, Vocabulary, Wanted, cpp, grammar, python, search};

fn table(
    names: &[&str],
    truths: bool,
    rows: impl IntoIterator<Item = (Vec<Datum>, i64)>,
) -> Samples {
    let names: Vec<String> = names.iter().map(|&name| name.into()).collect();
    let mut samples = Samples::new(&names, truths, &Budget::default());
    for (values, label) in rows {
        samples.push(&values, label).unwrap();
    }
    samples
}

fn claim(samples: &Samples) -> Option<String> {
    let guess = search(samples, Wanted::default(), &Budget::default()).unwrap();
    guess.map(|guess: Guess| guess.claim("it", &str::to_owned))
}

fn claim_of_sequence(truths: bool, length: i64, label: impl Fn(i64) -> i64) -> Option<String> {
    claim(&table(&["n"], truths, (0..length).map(|n| (vec![Datum::Int(n)], label(n)))))
}

fn claim_of_pairs(truths: bool, label: impl Fn(i64, i64) -> i64) -> Option<String> {
    let mut pairs: Vec<_> = (0..64).flat_map(|a| (0..64).map(move |b| (a, b))).collect();
    pairs.sort_by_key(|&(a, b)| a.max(b));
    let row = |(a, b)| (vec![Datum::Int(a), Datum::Int(b)], label(a, b));
    claim(&table(&["a", "b"], truths, pairs.into_iter().map(row)))
}

#[test]
fn finds_sequences() {
    let truth =
        |label: fn(i64) -> bool| claim_of_sequence(true, 4096, |n| label(n).into()).unwrap();
    assert_eq!(truth(|n| n % 7 == 0 || n % 7 == 2), "it == (n % 7 in (0, 2))");
    assert_eq!(truth(|n| n % 3 == 0 || n == 1), "it == (n == 1 or n % 3 == 0)");
    assert_eq!(truth(|n| (n + 1).count_ones() == 1), "it == ((n & (n + 1)) == 0)");
    let triangular_root = |n| (0..).take_while(|k| k * (k + 1) / 2 <= n).last().unwrap();
    let claim = claim_of_sequence(false, 64, triangular_root).unwrap();
    assert_eq!(claim, "it == (isqrt(8 * n + 1) - 1) // 2");
}

#[test]
fn finds_bands_that_grow() {
    let wins = |n: i64| (0..9).any(|k| 18i64.pow(k) < n && n <= 9 * 18i64.pow(k));
    assert_eq!(
        claim_of_sequence(true, 8000, |n| wins(n).into()).unwrap(),
        "it == any(18**k <= n - 1 < 9 * 18**k for k in range((n - 1).bit_length()))"
    );
}

#[test]
fn finds_cases() {
    let label = |a: i64, b: i64| if a % 2 == 0 { a < b } else { b % 5 == 1 };
    assert_eq!(
        claim_of_pairs(true, |a, b| label(a, b).into()).unwrap(),
        "it == (a < b if a % 2 == 0 else b % 5 == 1)"
    );
}

#[test]
fn a_fit_is_no_formula() {
    let noise = |n| fastrand::Rng::with_seed(n as u64).i64(0..2);
    for length in [0, 1, 5, 20, 60] {
        assert_eq!(claim_of_sequence(true, length, noise), None, "{length}");
    }
    let scattered = |n| [3, 17, 90, 410, 2000].contains(&n).into();
    assert_eq!(claim_of_sequence(true, 3000, scattered), None);
}

#[test]
fn the_steps_alone_decide_how_far_the_search_goes() {
    let label = |n: i64| i64::from((n + 1).count_ones() == 1);
    let samples = table(&["n"], true, (0..4096).map(|n| (vec![Datum::Int(n)], label(n))));
    let within = |steps: u64| {
        let budget = Budget::default();
        let found = budget.within(steps, || search(&samples, Wanted::default(), &budget));
        (found.unwrap().flatten().map(|guess| guess.claim("it", &str::to_owned)), budget.steps())
    };
    let (claim, needed) = within(u64::MAX);
    assert!(claim.is_some());
    assert_eq!(within(needed + 1), (claim, needed));
    assert_eq!(within(1000).0, None);
}

/// Rows with an int of each sign, a tuple and a string, up to the largest inputs that are promised.
fn wild_rows(rng: &mut fastrand::Rng) -> Samples {
    let row = |index: usize| {
        let largest = [3, 40, 1_000_000_000_000_000_000][index % 3];
        let items = (0..rng.usize(0..6)).map(|_| Datum::Int(rng.i64(0..=largest))).collect();
        let text = (0..rng.usize(0..6)).map(|_| rng.choice(['a', '\'']).unwrap()).collect();
        let ints = [rng.i64(0..=largest), rng.i64(-largest..=largest), rng.i64(0..=largest)];
        let values =
            ints.map(Datum::Int).into_iter().chain([Datum::Tuple(items), Datum::Str(text)]);
        (values.collect(), 0)
    };
    let constants = vec![Constant { name: "k".into(), value: 7 }];
    let vocabulary = Vocabulary { constants, classes: vec!["a'b".into()], ..Default::default() };
    table(&["int", "x", "i", "heaps", "s"], false, (0..24).map(row)).in_context(5, &vocabulary)
}

/// Seeds of every sort, and random terms over them.
fn wild_terms(samples: &Samples, rng: &mut fastrand::Rng) -> Vec<Term> {
    let mut terms: Vec<Term> =
        crate::seeds::seeds(samples, &[], &[]).into_iter().map(|seed| seed.term).collect();
    rng.shuffle(&mut terms);
    let mut sorts = hashbrown::HashSet::new();
    terms.retain(|term| {
        let digitless = |text: String| text.replace(|c: char| c.is_ascii_digit(), "");
        sorts.insert(match term {
            Term::Fold(fold) => digitless(format!("{:?} {:?}", fold.total, fold.list)),
            Term::Unary(op, _) => format!("{op:?}"),
            Term::Binary(op, _) => format!("{op:?}"),
            other => format!("{other:?}"),
        })
    });
    let band = crate::bands::Band { ratio: 4, low: 5, high: 8 };
    terms.extend([0, 1].map(|name| Term::Within(Term::Name(name).into(), band)));
    let counts = terms.iter().filter(|term| term.is_count());
    terms.extend(counts.map(|count| count.among(&[0])).collect::<Vec<_>>());
    terms.push(Term::Name(1).with(
        crate::operator::Binary::Mod,
        Term::Constant(samples.vocabulary.constants[0].clone().into()),
    ));
    let binary = grammar::binary_shapes().into_iter().map(|shape| shape.0);
    let shapes: Vec<_> = grammar::unary_shapes().into_iter().chain(binary).collect();
    for shape in shapes.iter().chain(&shapes) {
        let numbers: Vec<_> = terms.iter().filter(|term| !term.is_truth()).collect();
        let mut pick = || {
            if rng.bool() {
                Term::Name(rng.usize(0..3))
            } else {
                (*rng.choice(&numbers).unwrap()).clone()
            }
        };
        let (number, other) = (shape.term.applied_to(&[pick(), pick()]), pick());
        let test = number.among(&[0, 1, 2, 5][..rng.usize(1..=4)]);
        let index = number.with(crate::operator::Binary::Mod, 3);
        let extra = match rng.u8(0..4) {
            0 => test.negated().choose(number.clone(), other),
            1 => other.among(&[0, 3]).choose(Term::Truth(rng.bool()), test),
            2 => Term::Table(index.into(), [4, -1, 7].into()),
            _ => Term::Except([other, index].into(), [(1, 9), (2, -5)].into()),
        };
        terms.extend([number, extra]);
    }
    terms.retain(|term| crate::magnitude::Magnitude::of(term, &samples.names).fits_128_bits());
    terms
}

fn literal(cell: &Cell, kind: Kind, brackets: [&str; 2]) -> String {
    let items = cell.items().iter();
    match kind {
        Kind::Text => {
            format!("\"{}\"", items.map(|&code| char::from(code as u8)).collect::<String>())
        }
        Kind::Tuple => format!(
            "{}{}{}",
            brackets[0],
            items.map(|i| format!("{i},")).collect::<String>(),
            brackets[1]
        ),
        _ => cell.items()[0].to_string(),
    }
}

/// What a program printed, or `None` if it is not installed.
fn output(command: &mut Command) -> Option<String> {
    let output = command.output().ok()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap())
}

#[test]
fn python_and_cpp_agree_with_the_search() {
    let mut rng = fastrand::Rng::with_seed(1);
    let samples = wild_rows(&mut rng);
    let library = concat!(env!("CARGO_MANIFEST_DIR"), "/../rules/src/lower/library.py");
    let mut script = format!(
        "exec(open({library:?}).read())\nfrom math import gcd\nfrom functools import reduce\n\
        from collections import Counter\nfrom itertools import groupby\nk = 7\n\
        xor = lambda items: reduce(lambda a, b: a ^ b, items, 0)\n"
    );
    let mut program = String::new();
    let mut main = "#include <cstdio>\nint main() {\n".to_owned();
    for (index, term) in wild_terms(&samples, &mut rng).iter().enumerate() {
        let (python, cpp) =
            (python::python(term, &samples.names), cpp::cpp(&[("f", term)], &samples.names));
        let (includes, code): (Vec<_>, Vec<_>) =
            cpp.lines().partition(|line| line.starts_with('#'));
        writeln!(
            program,
            "{}\nnamespace t{index} {{\n{}\n}}",
            includes.join("\n"),
            code.join("\n")
        )
        .unwrap();
        writeln!(script, "f = lambda int, x, i, heaps, s: {python}").unwrap();
        let rows = samples.rows.iter();
        for (row, value) in rows.filter_map(|row| Some((row, term.value(row)?))) {
            let arguments = |brackets| {
                let cells = row.iter().zip(&samples.names);
                cells
                    .map(|(cell, name)| literal(cell, name.kind, brackets))
                    .collect::<Vec<_>>()
                    .join(", ")
            };
            writeln!(
                script,
                "if f({}) != {value}: print({:?})",
                arguments(["(", ")"]),
                python.text
            )
            .unwrap();
            if rng.u8(0..3) == 0 {
                let arguments = arguments(["{", "}"]);
                writeln!(
                    main,
                    "if (t{index}::f({arguments}) != {value}) std::puts({:?});",
                    python.text
                )
                .unwrap();
            }
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let [py, cpp, built] = ["check.py", "check.cpp", "check"].map(|name| folder.path().join(name));
    std::fs::write(&py, script).unwrap();
    std::fs::write(&cpp, format!("{program}{main}}}\n")).unwrap();
    assert_eq!(output(Command::new("python3").arg(&py)).unwrap_or_default(), "");
    let mut compile = Command::new("g++");
    if output(
        compile.args(["-std=c++11", "-ftrapv", "-fno-exceptions", "-o"]).arg(&built).arg(&cpp),
    )
    .is_some()
    {
        assert_eq!(output(&mut Command::new(built)).unwrap(), "");
    }
}
