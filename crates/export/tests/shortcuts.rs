//! Programs with shortcuts answer as those without them do, and also where search could not.

use std::io::Write;
use std::process::{Command, Stdio};

use winnable_core::Source;
use winnable_export::{Asked, FieldType, Knowledge, Language, Shortcut, export, questions};
use winnable_rules::{Datum, ParsedRules};

/// It hides two built-ins that the shortcuts use.
const TAKE: &str = "
from operator import xor
K = 3
len = 0

def moves(heaps):
    for i, h in enumerate(heaps):
        for take in range(1, min(K, h) + 1):
            yield heaps[:i] + (xor(h - take, len),) + heaps[i + 1:]

def main():
    for _ in range(int(input())):
        k, *heaps = map(int, input().split())
        print(wins(heaps, K=k), grundy(heaps, K=k), winning_moves(heaps, K=2))
";

fn parsed(text: &str) -> ParsedRules {
    ParsedRules::parse(Source::new("rules.py", text)).unwrap()
}

fn shortcut(name: &str, covers: Option<&str>, value: &str) -> Shortcut {
    let test = covers.map(|test| format!("def {name}_covers(heaps):\n    return {test}\n"));
    Shortcut {
        statement: format!("grundy == {value}"),
        is_proved: true,
        source: format!(
            "{name}_period = K + 1\n{}def {name}(heaps):\n    return {value}",
            test.unwrap_or_default()
        ),
        covers: covers.map(|_| format!("{name}_covers")),
        value: name.into(),
    }
}

/// `None` if this machine cannot run the language.
fn output(knowledge: &Knowledge, language: Language, input: &str) -> Option<String> {
    let source = export(&parsed(TAKE), language, knowledge).unwrap().source;
    let folder = tempfile::tempdir().unwrap();
    let [text, program] = ["main.cpp", "main.exe"].map(|name| folder.path().join(name));
    std::fs::write(&text, &source).unwrap();
    let mut command = Command::new("python3");
    command.arg(&text);
    if language == Language::Cpp {
        let flags = ["-std=c++11", "-Wall", "-Wextra", "-Werror", "-o"];
        let built = Command::new("g++").args(flags).arg(&program).arg(&text).output().ok()?;
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        command = Command::new(&program);
    }
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let done = child.wait_with_output().unwrap();
    assert!(done.status.success(), "{source}");
    Some(String::from_utf8(done.stdout).unwrap().replace('\r', ""))
}

#[test]
fn shortcuts_change_no_answer() {
    let sum = shortcut("of_sum", Some("len(heaps) != 1"), "xor(grundy((h,)) for h in heaps)");
    let large = shortcut("of_large", Some("heaps[0] > 5"), "heaps[0] % of_large_period");
    let empty = shortcut("of_empty", Some("not any(heaps)"), "False");
    let all = shortcut("of_all", None, "xor(h % of_all_period for h in heaps)");
    let partial = Knowledge { outcome: vec![empty], grundy: vec![sum, large], is_acyclic: true };
    let total = Knowledge { grundy: vec![all], ..Knowledge::default() };
    assert!(!export(&parsed(TAKE), Language::Cpp, &total).unwrap().searches);

    let cases = "3 4 7\n1 0\n2 9 1 5\n3\n4 3\n";
    let (small, large) = (format!("5\n{cases}"), format!("6\n{cases}2 1000000000000\n"));
    let Some(searched) = output(&Knowledge::default(), Language::Python, &small) else { return };
    let expected = searched + "True 1 [(999999999999,)]\n";
    for knowledge in [partial, total] {
        for language in [Language::Cpp, Language::Python] {
            assert!(output(&knowledge, language, &large).is_none_or(|it| it == expected));
        }
    }
}

#[test]
fn the_questions_have_their_kinds_constants_and_types() {
    let found = questions(&parsed(TAKE)).unwrap();
    let calls: Vec<_> =
        found.calls.iter().map(|it| (it.asked, it.constants[0].1.clone())).collect();
    let two = Some(Datum::Int(2));
    assert_eq!(calls, [(Asked::Outcome, None), (Asked::Grundy, None), (Asked::WinningMoves, two)]);
    assert_eq!(found.fields, [FieldType::Sequence(Box::new(FieldType::Int))]);
    assert_eq!(found.constants, [("K".to_owned(), FieldType::Int)]);
}
