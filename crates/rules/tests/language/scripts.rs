//! `main` prints what it does in CPython, and stops at the same line.

use std::io::Write;
use std::process::{Command, Stdio};

use winnable_core::{Error, Player, Result, Source};
use winnable_rules::ir::Asked;
use winnable_rules::{Constants, Datum, Oracle, ParsedRules, World};

use crate::{load, small_budget};

/// Comes before each `main`, but for its imports.
const RULES: &str = "K = 1\nA = ()\ndef moves(n):\n    yield n - K - len(A)\n";

/// Answers with the question, and counts the choices of constants that it is shown.
#[derive(Default)]
struct Echo {
    choices: usize,
}

impl Oracle for Echo {
    fn choose(&mut self, constants: Constants) -> Constants {
        self.choices += 1;
        constants
    }

    fn ask(
        &mut self,
        _: Asked,
        constants: &Constants,
        turn: Player,
        values: &[Datum],
    ) -> Result<Datum> {
        if values == [Datum::None] {
            return Err(
                Error::input("a fault in the rules").of_class(winnable_core::Exception::Index)
            );
        }
        let pair = |(name, value): &(String, Datum)| {
            Datum::Tuple(vec![Datum::Str(name.clone()), value.clone()])
        };
        let constants = Datum::Tuple(constants.iter().map(pair).collect());
        Ok(Datum::Tuple(vec![Datum::Tuple(values.into()), Datum::Int(turn as i64), constants]))
    }
}

fn run_with(oracle: &mut Echo, source: &str, mut input: &[u8]) -> (String, Result<()>) {
    let (budget, mut output, mut rng) =
        (small_budget(60.0), Vec::new(), fastrand::Rng::with_seed(0));
    let ended = ParsedRules::parse(Source::new("rules.py", source)).and_then(|parsed| {
        let (errors, random) = (&mut std::io::sink(), &mut |bound| Ok(rng.u64(..bound)));
        let world = World { input: &mut input, output: &mut output, errors, random, oracle };
        parsed.script("main", &budget)?.run(&[], world, &budget)
    });
    (String::from_utf8(output).unwrap(), ended)
}

fn run(script: &str, input: impl AsRef<[u8]>) -> (String, Result<()>) {
    run_with(&mut Echo::default(), &format!("{RULES}{script}"), input.as_ref())
}

#[test]
fn written_scripts_agree_with_cpython() {
    let cases =
        include_str!("scripts.txt").split("---\n").map(|case| case.split_once("<<<\n").unwrap());
    let cases: Vec<_> = cases.map(|(script, input)| (format!("{RULES}{script}"), input)).collect();
    let mut python = Command::new("python3");
    python.args(["-X", "utf8", "-c", include_str!("script_oracle.py")]);
    let mut oracle = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    oracle.stdin.take().unwrap().write_all(&serde_json::to_vec(&cases).unwrap()).unwrap();
    let expected: Vec<(String, Option<usize>)> =
        serde_json::from_slice(&oracle.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(expected.len(), cases.len());
    let mut faults = Vec::new();
    for ((source, input), expected) in cases.iter().zip(expected) {
        let from_windows = format!("\u{feff}{}", input.replace('\n', "\r\n"));
        let wide = from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for input in [input.as_bytes().to_vec(), from_windows.into_bytes(), wide] {
            let (output, ended) = run_with(&mut Echo::default(), source, &input);
            if (output.clone(), ended.as_ref().err().and_then(Error::line)) != expected {
                faults
                    .push(format!("{source}\n{output:?} {ended:?}, but CPython has\n{expected:?}"));
                break;
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn a_line_may_be_longer_than_a_block_and_lack_its_end() {
    let input = format!("1\n{}\n2", "7 ".repeat(100_000));
    let script = "def main():\n print(input(), sum(map(int, input().split())), input())\n input()";
    let (output, ended) = run(script, input);
    assert_eq!(output, "1 700000 2\n");
    assert_eq!(ended.unwrap_err().message(), "EOFError: the input ends after line 3");
}

#[test]
fn a_large_constant_is_looked_at_only_when_it_may_have_changed() {
    let script = "def main():
    a, out = list(range(1000)), []
    for i in range(100):
        out.append(len(wins(i, A=a)))
        if i == 50:
            a[7] = 0";
    let mut oracle = Echo::default();
    assert_eq!(run_with(&mut oracle, &format!("{RULES}{script}"), b"").1, Ok(()));
    assert_eq!(oracle.choices, 2);
}

#[test]
fn random_gives_every_value_that_it_should_and_no_other() {
    let script = "from random import *
import random as r, string
def main():
    seed(1)
    def all_of(draws):
        print(sorted(set(draws)))
    all_of(randint(-1, 1) for _ in range(200))
    all_of(r.randrange(3) for _ in range(200))
    all_of(randrange(10, 1, -4) for _ in range(200))
    all_of(getrandbits(2) for _ in range(200))
    all_of(choice(string.ascii_lowercase[:2]) for _ in range(200))
    all_of(choices('abc', weights=[1, 0, 2], k=200) + choices([''], k=2))
    all_of(''.join(sample('abc', 2)) for _ in range(200))
    all_of(int(4 * random()) + 10 * int(uniform(1, 2)) for _ in range(200))
    all_of(randint(0, 3 * 10**30 - 1) // 10**30 for _ in range(200))
    orders = [[1, 2, 3] for _ in range(200)]
    for order in orders:
        shuffle(order)
    print(len(set(map(tuple, orders))), len(set(sample(range(10**18), 50))))
    randint(2, 1)";
    let (output, ended) = run(script, "");
    let expected = "[-1, 0, 1]\n[0, 1, 2]\n[2, 6, 10]\n[0, 1, 2, 3]\n['a', 'b']\n['', 'a', 'c']\n\
        ['ab', 'ac', 'ba', 'bc', 'ca', 'cb']\n[10, 11, 12, 13]\n[0, 1, 2]\n6 50\n";
    assert_eq!(output, expected, "{ended:?}");
    assert!(ended.unwrap_err().message().contains("no int from 2 to 1"));
}

#[test]
fn what_a_script_cannot_do_is_refused_at_its_line() {
    for (script, line, way_out) in [
        ("def main():\n global K\n K = 2", 2, "wins(…, K=K)"),
        ("B = [1]\ndef result(n):\n B[0]\ndef main():\n B.append(2)", 5, "pass it by name"),
        ("def main():\n wins(1, k=2)", 2, "did you mean `K`"),
        ("def result(n):\n abs(L)\ndef main():\n wins(1, L=2)", 2, "value at top level"),
        ("def main():\n wins(1, 2)", 2, "`wins(n)`"),
        ("def main():\n wins(1, turn=2)", 2, "0 or 1"),
        ("def main():\n wins(b'a')", 2, ".decode()"),
        ("def main():\n try:\n  wins(None)\n except:\n  pass", 3, "a fault in the rules"),
        ("def main():\n try:\n  pass\n except TypeError:\n  pass", 4, "EOFError"),
        ("def main():\n try:\n  pass\n finally:\n  print()", 5, "after the `try`"),
        ("def main():\n open('in.txt').read()", 2, "open(0)"),
        ("def main():\n class Game:\n  pass", 2, "classes"),
        ("def main(argv):\n pass", 1, "`main()`"),
        ("def main():\n yield 1", 1, "must `print`"),
        ("N = int(input())\ndef main():\n print(N)", 1, "read in `def main():`"),
        (
            "def read():\n return input()\ndef result(n):\n read()\ndef main():\n read()",
            2,
            "cannot read",
        ),
        (
            "import random\ndef result(n):\n random.random()\ndef main():\n pass",
            3,
            "position alone",
        ),
        ("import sys\ndef result(n):\n sys.stdout.write('')\ndef main():\n pass", 3, "only `main`"),
        ("def result(n):\n wins(n)\ndef main():\n pass", 2, "only `main`"),
    ] {
        let error = run(script, "").1.expect_err(script);
        assert_eq!(error.line(), Some(line + RULES.lines().count()), "{script}: {error}");
        assert!(error.to_string().contains(way_out), "{script}: {error}");
    }
}

#[test]
fn the_rules_load_as_if_no_script_were_there() {
    let scripts = "import sys, random
input = sys.stdin.readline
def show(n):
    print(FIRST_WINS, gain(1, n), undefined)
def generate(size):
    with anything:
        show(random.choice())
def main():
    global K
    show(str(wins))
sys.exit(main())";
    let [plain, whole] = [RULES.to_owned(), format!("{RULES}{scripts}")]
        .map(|source| load(&source, &small_budget(60.0)).unwrap());
    assert_eq!((whole.form, &whole.parsed.constants), (plain.form, &plain.parsed.constants));
    assert_eq!(whole.program.functions.len(), plain.program.functions.len());
}

#[test]
fn a_helper_of_the_rules_may_be_called_main_or_generate() {
    let source = "B = []\ndef main():\n B.append(1)\nmain()\ndef generate(n):\n yield n - B[0]\ndef moves(n):\n yield from generate(n)";
    let parsed = load(source, &small_budget(60.0)).unwrap().parsed;
    assert!(!parsed.has_script("main") && !parsed.has_script("generate"));
}
