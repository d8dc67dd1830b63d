//! `winnable graph`.

use serde_json::{Value, json};

use crate::run::{Scratch, json_of, winnable, winnable_with_input, words};

#[test]
fn published_values_are_reproduced() {
    let cram = [("4x5", 2), ("5x5", 0), ("3x6", 4), ("1x50", 5)];
    let check = |game: &str, (board, grundy): (&str, u32)| {
        assert_eq!(json_of(&format!("graph {game} {board} --grundy"))["grundy"], grundy, "{board}");
    };
    cram.into_iter().for_each(|case| check("arc-kayles --grid", case));
    [("3x5", 3), ("3x12", 5)].into_iter().for_each(|case| check("node-kayles --grid", case));
    [("5", 3), ("8", 3), ("10", 0)]
        .into_iter()
        .for_each(|case| check("node-kayles --queens", case));
}

const ARC_KAYLES: &str = "
def moves(gone):
    for a, b in EDGES:
        if not gone & (1 << a | 1 << b):
            yield named((a, b), gone | 1 << a | 1 << b)
";

const NODE_KAYLES: &str = "
def moves(gone):
    for v in range(N):
        if not gone >> v & 1:
            around = sum(1 << (a + b - v) for a, b in EDGES if a == v or b == v)
            yield named(v, gone | 1 << v | around)
";

const GEOGRAPHY: &str = "
def start(gone):
    return gone, -1

def moves(gone, at):
    for v in range(N):
        if not gone >> v & 1 and (at < 0 or (min(at, v), max(at, v)) in EDGES):
            yield named(v, (gone | 1 << v, v))
";

#[test]
fn random_graphs_agree_with_rules_files() {
    let (mut rng, scratch) = (fastrand::Rng::with_seed(1), Scratch::new());
    let findings = |answer: Value| {
        let moves = answer["winning_moves"].as_array().unwrap();
        let names: Vec<_> = moves.iter().map(|winning| winning["name"].clone()).collect();
        json!([answer["outcome"], answer["grundy"], names])
    };
    for vertices in 5..=11 {
        let pairs = (0..vertices).flat_map(|a| (a + 1..vertices).map(move |b| (a, b)));
        let edges: Vec<_> = pairs.filter(|&pair| pair == (0, 1) || rng.u8(..3) == 0).collect();
        let lines: String = edges.iter().map(|(a, b)| format!("{a} {b}\n")).collect();
        let graph = scratch.file("graph.txt", &format!("{vertices} {}\n{lines}", edges.len()));
        for (game, moves) in
            [("arc-kayles", ARC_KAYLES), ("node-kayles", NODE_KAYLES), ("geography", GEOGRAPHY)]
        {
            let rules =
                scratch.file("rules.py", &format!("N = {vertices}\nEDGES = {edges:?}\n{moves}"));
            let flags = &["--grundy", "--moves", "--json"][usize::from(game == "geography")..];
            let found = winnable(&[&["graph", game, &graph], flags].concat()).json();
            let expected = winnable(&[&["solve", &rules, "0"], flags].concat()).json();
            assert_eq!(findings(found), findings(expected), "{game} on {edges:?}");
        }
    }
}

#[test]
fn standard_input_is_read_and_loops_get_a_note() {
    let run = winnable_with_input(&["graph", "geography", "-", "--json"], "a b\nb b\nb c\n");
    assert_eq!(run.json()["winning_moves"], json!([{"name": "a"}, {"name": "c"}]));
    assert!(run.stderr.contains("loops are ignored"), "{run:?}");
}

#[test]
fn a_loop_is_a_move_in_arc_kayles() {
    let run = winnable_with_input(&["graph", "arc-kayles", "-", "--moves", "--json"], "a a\nb\n");
    let (answer, moves) = (run.json(), json!([{"name": ["a", "a"]}]));
    assert_eq!((&answer["winning_moves"], &answer["edges"], &*run.stderr), (&moves, &json!(1), ""));
}

#[test]
fn a_cell_is_named_by_its_row_and_column() {
    let answer = json_of("graph geography --grid 1x3 --from 0,1");
    assert_eq!(answer["winning_moves"], json!([{"name": [0, 0]}, {"name": [0, 2]}]));
}

#[test]
fn faults_and_limits_say_why() {
    for (line, status, cause) in [
        ("graph arc-kayles --grid 5", 2, "rows and columns"),
        ("graph arc-kayles missing.txt", 2, "cannot read missing.txt"),
        ("graph arc-kayles --grid 2x2 --from 0,0", 2, "only for geography"),
        ("graph geography --grid 2x2 --grundy", 2, "not available in geography"),
        ("graph geography --grid 2x2 --from 5,5", 2, "no vertex `5,5`"),
        ("graph arc-kayles --grid 9x9 --time-limit 0.1", 3, "time limit"),
        ("graph geography --grid 9000x9000 --memory-limit 10M", 3, "memory limit"),
    ] {
        assert!(words(line).failure(status).contains(cause), "{line}");
    }
}
