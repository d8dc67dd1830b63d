use std::fs;
use std::path::Path;

use winnable::judge::{Deal, Game, Move, Question, solve};
use winnable::{Limits, Outcome, Player};

use crate::run::{Run, root, winnable, winnable_with_input};

fn judge(game: &str, input: impl AsRef<[u8]>, flags: &[&str]) -> Run {
    winnable_with_input(&[&["judge", game], flags].concat(), input)
}

fn deck(cards: impl IntoIterator<Item = (i64, i64)>) -> String {
    let lines: Vec<_> =
        cards.into_iter().map(|(front, back)| format!("{front} {back}\n")).collect();
    format!("{}\n{}", lines.len(), lines.concat())
}

/// Runs each `GAME/NAME.in` under `folder` against `GAME/NAME.out`, and counts them.
fn run_files(folder: &Path) -> usize {
    let mut count = 0;
    for game in Game::ALL {
        for entry in fs::read_dir(folder.join(game.name())).into_iter().flatten() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "in") {
                let expected = fs::read_to_string(path.with_extension("out")).unwrap();
                let run = winnable(&["judge", game.name(), path.to_str().unwrap()]);
                assert_eq!(run.answer(), format!("{}\n", expected.trim()), "{}", path.display());
                count += 1;
            }
        }
    }
    count
}

#[test]
fn saved_inputs_get_their_answers() {
    assert!(run_files(&root().join("crates/winnable/tests/judge")) > 0);
    // The judges' own tests cannot be distributed, but are used if they lie beside the checkout.
    run_files(&root().join("../shared/judge"));
}

#[test]
fn typed_input_reads_like_clean_input() {
    let clean = [
        ("divisor-cards", "1 2 2 3 3 4 5\n3 4 5\n", "4\n"),
        ("remove-pairs", "5\n1 9\n2 5\n4 9\n1 4\n2 5\n", "Aoki\n"),
        ("add-or-multiply", "4\n1 3 2 5\n", "NiuNiu\n"),
    ];
    let widen =
        |c: char| if c.is_ascii_digit() { char::from_u32(c as u32 + 0xfee0) } else { Some(c) };
    for (game, text, answer) in clean {
        let spaces =
            ["\t", ",", ", ", "；", "\u{a0}", "\u{3000}"].map(|gap| text.replace(' ', gap));
        let ends = ["\r\n", "\r", " \n\n", ",\n"].map(|end| text.replace('\n', end));
        let others = [
            text.trim().into(),
            format!("\u{feff}\n{text}"),
            text.chars().flat_map(widen).collect(),
        ];
        for typed in spaces.iter().chain(&ends).chain(&others) {
            assert_eq!(judge(game, typed, &[]).answer(), answer, "{typed:?}");
            let marked = format!("\u{feff}{typed}");
            let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_eq!(judge(game, utf16, &[]).answer(), answer, "{typed:?} in UTF-16");
        }
    }
}

#[test]
fn bad_input_names_the_line_and_the_cause() {
    let cases: [(&str, &[u8], &str); 21] = [
        ("divisor-cards", b" \n", "line 1: the input is empty"),
        ("divisor-cards", b"1 2 3\n", "line 2: the input ends before"),
        ("divisor-cards", b"1 two\n1", "line 1: `two` is not a whole number"),
        ("divisor-cards", b"1 2\n\n1.5", "line 3: `1.5` is not a whole number"),
        ("divisor-cards", b"1 0\n1", "line 1: a card must be at least 1, not 0"),
        ("divisor-cards", b"1 -4\n1", "line 1: a card must be at least 1, not -4"),
        ("divisor-cards", b"1 2\n3", "line 2: the opening 3 is not among the cards"),
        ("divisor-cards", b"1 2\n1\n2", "line 3: an extra line"),
        ("divisor-cards", b"1000000000000000001\n1", "line 1: a number is past the limit"),
        ("divisor-cards", b"5 2,500\n5", "line 1: a comma may separate two numbers"),
        ("divisor-cards", b"1,024\n1", "line 1: a comma may separate two numbers"),
        (
            "remove-pairs",
            b"3\n1 2\n3 4\n",
            "line 1: the count of cards is 3, but the input ends after 2",
        ),
        ("remove-pairs", b"1\n1 2\n3 4\n", "line 3: extra data"),
        ("remove-pairs", b"2\n1 2 3\n4\n", "line 2: a card has a front but no back"),
        ("remove-pairs", b"99999999999\n1 2\n", "line 1: the count of cards must be from 0 to"),
        ("remove-pairs", b"1\n1 \x00\x01", "line 2: binary data"),
        ("add-or-multiply", b"0\n", "line 1: the count of numbers must be from 1 to"),
        ("add-or-multiply", b"99999999999999999999999\n1", "line 1: the count of numbers must be"),
        ("add-or-multiply", b"3\n1 1\n", "line 1: the count of numbers is 3, but"),
        ("add-or-multiply", b"2\n1 1\n\n1\n", "line 4: extra data"),
        ("add-or-multiply", b"2\n1 1e3\n", "line 2: `1e3` is not a whole number"),
    ];
    for (game, input, expected) in cases {
        let run = judge(game, input, &[]);
        assert!(run.failure(2).contains(expected), "{run:?} lacks {expected:?}");
    }
    assert!(winnable(&["judge", "remove-pairs", "absent.in"]).failure(2).contains("absent.in"));
}

#[test]
fn a_fault_late_in_a_long_stream_is_found() {
    let ones = "1\n".repeat(99_999);
    assert_eq!(judge("add-or-multiply", format!("100000\n{ones}8"), &[]).answer(), "NiuNiu\n");
    let run = judge("add-or-multiply", format!("100000\n{ones}8x"), &[]);
    assert!(run.failure(2).contains("line 100001: `8x`"), "{run:?}");
}

#[test]
fn explanations_list_every_winning_move() {
    assert_eq!(
        judge("add-or-multiply", "2\n3 8", &["--explain"]).answer(),
        "NiuNiu\nmethod: parity rule\nwinning moves:\n  odd + even\n"
    );
    assert_eq!(
        judge("divisor-cards", "2 3 6\n3 6", &["--json"]).answer(),
        "{\"answer\":\"3\",\"outcome\":\"win\"}\n"
    );
    let run = judge("remove-pairs", "4\n1 1\n1 2\n2 2\n2 3", &["--json", "--explain"]);
    let json: serde_json::Value = serde_json::from_str(run.answer()).unwrap();
    assert_eq!(json["answer"], "Takahashi");
    assert_eq!(json["winning_moves"], serde_json::json!([{"name": [2, 3]}]));
}

#[test]
fn hundreds_of_cards_in_small_groups_add_their_values() {
    // Three equal cards allow exactly one move.
    let groups = |count: i64| deck((0..3 * count).map(|card| (card / 3, card / 3)));
    assert_eq!(judge("remove-pairs", groups(300), &[]).answer(), "Aoki\n");
    assert_eq!(judge("remove-pairs", groups(301), &[]).answer(), "Takahashi\n");
}

#[test]
fn a_deck_that_is_too_hard_reaches_a_limit() {
    let mut rng = fastrand::Rng::with_seed(1);
    let cards = deck((0..150).map(|_| (rng.i64(0..40), rng.i64(0..40))));
    let run = judge("remove-pairs", cards, &["--time-limit", "0.2"]);
    assert!(run.failure(3).contains("time limit"), "{run:?}");
}

#[test]
fn many_copies_of_a_common_divisor_fit_in_little_memory() {
    // With ones to spare, all cards but any one can be matched, since their number is odd.
    let values: Vec<_> = (2..=20_000).map(|value| value.to_string()).collect();
    let input = format!("{}{}\n1\n", "1 ".repeat(40_000), values.join(" "));
    assert_eq!(judge("divisor-cards", &input, &["--memory-limit", "20M"]).answer(), "1\n");
    let run = judge("divisor-cards", &input, &["--memory-limit", "1M"]);
    assert!(run.failure(3).contains("memory limit"), "{run:?}");
}

#[test]
fn the_library_solves_a_game_in_progress() {
    let deal = Deal::AddOrMultiply { numbers: &[1, 3, 4], mover: Player::Second };
    let verdict = solve(deal, &Question::new().explain(true), &Limits::default()).unwrap();
    assert_eq!((verdict.answer(), verdict.outcome()), ("NiuMei", Outcome::Win));
    assert_eq!(verdict.winning_moves(), Some(&[Move::Add { odd: 2 }][..]));

    let deal = Deal::DivisorCards { cards: &[2, 3], openings: &[] };
    let verdict = solve(deal, &Question::new(), &Limits::default()).unwrap();
    assert_eq!((verdict.answer(), verdict.outcome()), ("-1", Outcome::Loss));
}
