//! Exported programs print what `winnable run` prints.
//!
//! Each file in `tests/exports` has its input beside it. A language is skipped if this machine
//! lacks `g++` or `python3`. `WINNABLE_SEED=7` picks other random programs.

use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::random_programs::random_program;
use crate::run::{Scratch, root, winnable, winnable_with_input};

const STRICT: [&str; 5] = ["-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror"];
const SANITIZED: [&str; 2] = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

pub struct Case {
    pub rules: String,
    pub input: String,
}

impl Case {
    fn exported(&self, language: &str) -> String {
        winnable(&["export", &self.rules, "--lang", language]).answer().into()
    }

    fn check(&self, mut program: Command, scratch: &Scratch) {
        let input = fs::File::open(scratch.file("input.txt", &self.input)).unwrap();
        let Ok(Output { status, stdout, stderr }) = program.stdin(input).output() else { return };
        assert!(status.success(), "{}: {}", self.rules, String::from_utf8_lossy(&stderr));
        let expected = winnable_with_input(&["run", &self.rules], &self.input);
        let printed = String::from_utf8(stdout).unwrap();
        for (line, (printed, expected)) in
            printed.lines().zip(expected.answer().lines()).enumerate()
        {
            assert_eq!(printed, expected, "{}, line {} of the output", self.rules, line + 1);
        }
        assert_eq!(printed.lines().count(), expected.stdout.lines().count(), "{}", self.rules);
    }
}

fn written_cases() -> Vec<Case> {
    let files = fs::read_dir(root().join("crates/winnable/tests/exports")).unwrap();
    let mut paths: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let case = |path: &PathBuf| Case {
        rules: path.display().to_string(),
        input: fs::read_to_string(path.with_extension("in")).unwrap_or_default(),
    };
    paths.iter().filter(|path| path.extension().is_some_and(|it| it == "py")).map(case).collect()
}

fn random_cases(scratch: &Scratch) -> Vec<Case> {
    let seed: u64 = std::env::var("WINNABLE_SEED").map_or(0, |seed| seed.parse().unwrap());
    let case = |seed| {
        let rules = scratch.file(&format!("random{seed}.py"), &random_program(seed));
        Case { rules, input: String::new() }
    };
    (3 * seed..3 * seed + 3).map(case).collect()
}

/// `None` if there is no compiler.
fn built(source: &str, flags: &[&str], scratch: &Scratch) -> Option<PathBuf> {
    let source = scratch.file("program.cpp", source);
    let program = Path::new(&source).with_extension("exe");
    let mut compiler = Command::new("g++");
    let done =
        compiler.args(STRICT).args(flags).arg(&source).arg("-o").arg(&program).output().ok()?;
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    Some(program)
}

/// The compiler is slow to start, so the programs are built as one, whose argument picks among them.
pub fn check_in_cpp(cases: &[(Case, String)], scratch: &Scratch) {
    let (mut includes, mut programs, mut choices) = (String::new(), String::new(), String::new());
    for (index, (_, source)) in cases.iter().enumerate() {
        let (own, rest): (Vec<_>, Vec<_>) =
            source.lines().partition(|it| it.starts_with("#include"));
        let rest = rest.join("\n").replace("int main()", "void run()");
        writeln!(includes, "{}", own.join("\n")).unwrap();
        writeln!(programs, "namespace case{index} {{\n{rest}\n}}").unwrap();
        writeln!(choices, "if (atoi(words[1]) == {index}) case{index}::run();").unwrap();
    }
    let source = format!("{includes}{programs}int main(int, char** words) {{\n{choices}}}\n");
    let flags = if cfg!(target_os = "linux") { &SANITIZED[..] } else { &[] };
    let Some(program) = built(&source, flags, scratch) else { return };
    for (index, (case, _)) in cases.iter().enumerate() {
        let mut command = Command::new(&program);
        // The check for leaks needs rights that containers often lack.
        command.arg(index.to_string()).env("ASAN_OPTIONS", "detect_leaks=0");
        case.check(command, scratch);
    }
}

pub fn check_in_python(case: &Case, source: &str, scratch: &Scratch) {
    let mut python = Command::new("python3");
    python.args(["-I", "-S", "-X", "utf8", &scratch.file("program.py", source)]);
    case.check(python, scratch);
}

fn with_cpp(cases: Vec<Case>) -> Vec<(Case, String)> {
    let sources: Vec<_> = cases.iter().map(|case| case.exported("cpp")).collect();
    cases.into_iter().zip(sources).collect()
}

#[test]
fn written_programs_agree_in_cpp() {
    check_in_cpp(&with_cpp(written_cases()), &Scratch::new());
}

#[test]
fn random_programs_agree_in_cpp() {
    let scratch = Scratch::new();
    check_in_cpp(&with_cpp(random_cases(&scratch)), &scratch);
}

#[test]
fn all_programs_agree_in_python() {
    let scratch = Scratch::new();
    for case in written_cases().into_iter().chain(random_cases(&scratch)) {
        check_in_python(&case, &case.exported("python"), &scratch);
    }
}

#[test]
fn cpp_stops_where_it_cannot_go_on_and_has_no_limit_in_depth() {
    let rules = "
def moves(n):
    if n:
        yield n - 1

def show():
    print(late)

def main():
    global late
    kind, n = map(int, input().split())
    if kind == 7:
        if n:
            late = n
        return show()
    if kind == 5:
        found = 1
    print([n * n, 1 << n, -n - n][kind] if kind < 3 else (1, 2)[n] if kind == 3 else 1 // n if kind == 4
          else found + wins(n))
";
    let scratch = Scratch::new();
    let case = Case { rules: scratch.file("limits.py", rules), input: String::new() };
    let Some(program) = built(&case.exported("cpp"), &[], &scratch) else { return };
    let run = |input: &str| {
        let input = fs::File::open(scratch.file("input.txt", input)).unwrap();
        Command::new(&program).stdin(input).output().unwrap()
    };
    for (input, cause) in [
        ("0 4000000000", "too large"),
        ("1 63", "too large"),
        ("0 9223372036854775808", "too large"),
        ("3 -3", "IndexError"),
        ("4 0", "ZeroDivisionError"),
        ("6 0", "before it has a value"),
        ("7 0", "before it has a value"),
        ("1", "ValueError"),
        ("", "EOFError"),
    ] {
        let done = run(input);
        assert_eq!((done.status.code(), &done.stdout[..]), (Some(1), &b""[..]), "{input}");
        assert!(String::from_utf8_lossy(&done.stderr).contains(cause), "{input}: {done:?}");
    }
    assert_eq!(run("5 1000001").stdout.trim_ascii(), b"2");
    assert_eq!(run("7 3").stdout.trim_ascii(), b"3");
}

#[test]
fn what_cannot_be_exported_is_refused_at_its_line() {
    let scratch = Scratch::new();
    for (language, body, cause) in [
        ("cpp", "print(wins(2 ** 64))", "past 64 bits"),
        ("cpp", "x = [1] if wins(1) else {1}; print(len(x))", "a list or a set"),
        ("cpp", "x = 1 if wins(1) else False; print([x][0])", "sometimes a bool"),
        ("cpp", "print(len('é'))", "not ASCII"),
        ("cpp", "k = 1; g = (k for _ in (1, 2)); k = 2; print(*g)", "what it reads may change"),
        ("cpp", "a = []; a.append(a); print(len(a))", "without a bound"),
        ("cpp", "import itertools; g = itertools.groupby('aab'); print(len(list(g)))", "of groups"),
        ("cpp", "f = lambda: k; print(f()); k = 1", "may have no value yet"),
        ("cpp", "print(wins(1, L=2))", "`L`"),
        ("python", "print(winning_moves(1))\ndef start(n): return split(n, 2)", "one tuple"),
        ("python", "print('ab'.removeprefix('a'))", "Python 3.8"),
    ] {
        let text = format!("def moves(n):\n    yield from range(n)\ndef main():\n    {body}\n");
        let run = winnable(&["export", &scratch.file("refused.py", &text), "--lang", language]);
        let error = run.failure(2);
        assert!(error.contains(cause) && error.contains("refused.py:4:"), "{body}: {error}");
    }
}

#[test]
fn the_output_file_gives_the_language_and_is_never_the_rules() {
    let scratch = Scratch::new();
    let rules = root().join("crates/winnable/tests/exports/deep.py").display().to_string();
    let path = scratch.file("a.cpp", "");
    assert_eq!(winnable(&["export", &rules, "-o", &path]).answer(), "");
    let printed = winnable(&["export", &rules, "--lang", "cpp"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), printed.answer());
    assert!(
        printed.stderr.contains("warning")
            && printed.stdout.lines().nth(1).unwrap().contains("search")
    );
    let copy = scratch.file("rules.py", &fs::read_to_string(&rules).unwrap());
    assert!(winnable(&["export", &copy, "-o", &copy]).failure(2).contains("overwrite"));
}
