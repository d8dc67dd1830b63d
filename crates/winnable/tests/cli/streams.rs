//! What comes in through pipes, and what goes out to terminals and files.

use std::fs;
use std::process::{Command, Stdio};

use crate::run::{Scratch, winnable, winnable_with_input};

const WINNABLE: &str = env!("CARGO_BIN_EXE_winnable");

#[test]
fn idle_input_does_not_outlast_the_time_limit() {
    for command in [&["judge", "remove-pairs"][..], &["graph", "geography", "-"]] {
        let mut run = Command::new(WINNABLE);
        run.args(command).args(["--time-limit", "0.1"]).stdin(Stdio::piped()).stderr(Stdio::null());
        let mut child = run.spawn().unwrap();
        let _open = child.stdin.take();
        assert_eq!(child.wait().unwrap().code(), Some(3));
    }
    let input = format!("100001\n{}", "1 ".repeat(100_001));
    let run = winnable_with_input(&["judge", "add-or-multiply", "--time-limit", "600"], input);
    assert_eq!(run.answer(), "NiuMei\n");
}

#[test]
fn control_characters_are_shown_as_escapes() {
    let scratch = Scratch::new();
    let rules = "def moves(s):\n  if s[0] == 'a': yield named('\\x1b[2J\\x9b', 'b\\x07')\n  \
                 assert s != 'c', '\\x1b[2J\\x9b'\n";
    let rules = scratch.file("rules.py", rules);
    let graph = scratch.file("graph.txt", "a\u{9b} b\nb c\u{9b}\n");
    for arguments in [
        &["solve", &rules, "a", "--moves"][..],
        &["solve", &rules, "a", "--moves", "--json"],
        &["solve", &rules, "c"],
        &["table", &rules, "a", "--moves"],
        &["table", &rules, "a", "--moves", "--csv"],
        &["play", &rules, "a", "--side", "second"],
        &["graph", "geography", &graph, "--json"],
        &["graph", "geography", &graph, "--from", "\x1b\u{9b}"],
    ] {
        let run = winnable(arguments);
        let text = format!("{}{}", run.stdout, run.stderr);
        assert!(text.contains("\\u009b"), "{run:?}");
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{run:?}");
    }
    let answer = winnable(&["solve", &rules, "a", "--moves", "--json"]).json();
    assert_eq!(answer["winning_moves"][0]["name"], "\x1b[2J\u{9b}");
}

#[cfg(unix)]
#[test]
fn a_picture_is_replaced_whole_or_not_at_all() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::new();
    let old = scratch.file("old.svg", "old");
    let [link, new] = ["link", "new"].map(|name| old.replace("old.svg", &format!("{name}.svg")));
    symlink(&old, &link).unwrap();
    fs::set_permissions(&old, fs::Permissions::from_mode(0o640)).unwrap();
    let plot = |path: &str, blocks: &str| {
        let script = r#"trap '' XFSZ; ulimit -f $2; exec "$0" octal 0.07 --up-to 200 --plot "$1""#;
        let run = Command::new("sh").args(["-c", script, WINNABLE, path, blocks]).output();
        run.unwrap().status.code()
    };
    assert_eq!([plot(&link, "1"), plot(&new, "1")], [Some(2); 2]);
    assert_eq!(fs::read(&old).unwrap(), b"old");
    assert_eq!(fs::read_dir(old.replace("old.svg", "")).unwrap().count(), 2);

    assert_eq!(plot(&link, "unlimited"), Some(0));
    assert!(fs::read(&old).unwrap().starts_with(b"<svg") && fs::read_link(&link).is_ok());
    assert_eq!(fs::metadata(&old).unwrap().permissions().mode() & 0o777, 0o640);
}
