//! Programs that use a proof or a table agree with `winnable run`, also just outside what is proved.

use crate::export::{Case, check_in_cpp, check_in_python};
use crate::run::{Scratch, winnable};

/// A file, flags, words of the program, and words of its warning if it has one.
type Kind = (&'static str, &'static [&'static str], &'static str, &'static str);

const SEARCHES: &str = "the program searches";

const KINDS: [Kind; 13] = [
    ("formula", &[], "loses == (xor(heaps) == 0)", ""),
    ("automaton", &[], "on an automaton", ""),
    ("period", &[], "[n % 12]", ""),
    ("constants", &[], "K >= ", ""),
    ("sum", &[], "The value of an item comes from search", SEARCHES),
    ("proved_runs", &[], "is proved for every length", ""),
    ("tabled_runs", &[], "a table by length", SEARCHES),
    ("moves", &[], "Proved", "`winning_moves` tries every move"),
    ("edges", &[], "EDGES_index1", SEARCHES),
    ("changed_constant", &[], "no proof", SEARCHES),
    ("own_xor", &[], "no proof", SEARCHES),
    ("field_named_min", &[], "no proof", SEARCHES),
    ("conjecture", &["--conjecture"], "NOT proved", "only checked"),
];

#[test]
fn each_kind_agrees_with_run_and_warns_only_where_it_may_be_slow() {
    let (scratch, mut cases) = (Scratch::new(), Vec::new());
    let files = include_str!("export_shortcuts.txt").replace('\r', "");
    for (name, flags, words, warning) in KINDS {
        let (_, rest) = files.split_once(&format!("### {name}\n")).unwrap();
        let rules = scratch.file(&format!("{name}.py"), rest.split("### ").next().unwrap());
        let case = Case { rules, input: String::new() };
        let [cpp, python] = ["cpp", "python"].map(|language| {
            let run = winnable(&[&["export", &case.rules, "--lang", language], flags].concat());
            assert!(run.answer().contains(words), "{name}: {}", run.stdout);
            assert!(run.stderr.contains(warning), "{name}: {}", run.stderr);
            assert_eq!(run.stderr.lines().count(), usize::from(!warning.is_empty()), "{name}");
            run.stdout
        });
        check_in_python(&case, &python, &scratch);
        cases.push((case, cpp));
    }
    check_in_cpp(&cases, &scratch);
}
