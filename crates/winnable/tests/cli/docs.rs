//! Runs every `console` block of the manual, and compares what it prints.
//!
//! A page's commands run in order, through `sh`, in a scratch copy of the repository. A block in
//! any other language whose first line is a comment that starts with a file name, such as
//! `# nim.py` or `// wrong.cpp: …`, is saved there first. In the output, `...` on a line of its own
//! stands for any lines, and within a line for any text. A command goes on after a final `\`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::run::root;

#[test]
fn every_example_in_the_manual_is_true() {
    let pages = pages();
    let faults: Vec<String> = std::thread::scope(|scope| {
        let runs: Vec<_> = pages.iter().map(|page| scope.spawn(|| faults_of(page))).collect();
        runs.into_iter().flat_map(|run| run.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn an_ellipsis_stands_for_lines_or_for_text() {
    assert!(lines_match(&["a", "...", "d in ... s"], &["a", "b", "c", "d in 0.2 s"]));
    assert!(lines_match(&["...", "a"], &["a"]));
    assert!(!lines_match(&["a", "..."], &["b", "a"]));
    assert!(!lines_match(&["a"], &["a", "b"]));
    assert!(!lines_match(&["a...b"], &["a b c"]));
}

/// `WINNABLE_PAGE=tutorial` picks the pages whose names hold that word.
fn pages() -> Vec<PathBuf> {
    let chosen = std::env::var("WINNABLE_PAGE").unwrap_or_default();
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let readmes =
        entries(root()).filter(|entry| entry.file_name().to_string_lossy().starts_with("README"));
    let all = readmes.chain(entries(root().join("docs")));
    all.filter(|entry| entry.file_name().to_string_lossy().contains(&chosen))
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .collect()
}

fn faults_of(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    if !text.contains("```console") {
        return Vec::new();
    }
    let scratch = tempfile::tempdir().unwrap();
    for folder in ["benchmarks", "docs", "examples"] {
        copy_folder(&root().join(folder), &scratch.path().join(folder));
    }
    let (mut faults, mut status) = (Vec::new(), 0);
    for (language, lines) in blocks(&text) {
        if language != "console" {
            if let Some(name) = lines.first().and_then(|line| file_name(line)) {
                fs::write(scratch.path().join(name), lines.join("\n") + "\n").unwrap();
            }
            continue;
        }
        for example in lines.chunk_by(|_, next| !next.starts_with("$ ")) {
            let length = example.iter().take_while(|line| line.ends_with('\\')).count() + 1;
            let (command, expected) = (example[..length].join("\n"), &example[length..]);
            let command = command.strip_prefix("$ ").expect("a block starts with a command");
            if let Some(tool) = missing_tool(command) {
                assert!(std::env::var_os("CI").is_none(), "the manual's examples need {tool}");
                eprintln!("{}: the rest is not run, for want of {tool}", page.display());
                return faults;
            }
            let printed = shell(command, scratch.path(), &mut status);
            if !lines_match(trimmed(expected), trimmed(&printed.lines().collect::<Vec<_>>())) {
                let page = page.file_name().unwrap().display();
                faults.push(format!("{page}: $ {command}\nprints\n{printed}"));
            }
        }
    }
    faults
}

/// The tests need only Rust, but an example may run a solution in another language.
fn missing_tool(command: &str) -> Option<&'static str> {
    let is_missing = |tool: &&str| Command::new(tool).arg("--version").output().is_err();
    ["python3", "g++"].into_iter().filter(|tool| command.contains(tool)).find(is_missing)
}

/// Each fenced block's language and lines.
fn blocks(text: &str) -> Vec<(&str, Vec<&str>)> {
    let (mut lines, mut blocks) = (text.lines(), Vec::new());
    while let Some(language) = lines.find_map(|line| line.strip_prefix("```")) {
        blocks.push((language, lines.by_ref().take_while(|line| *line != "```").collect()));
    }
    blocks
}

fn file_name(comment: &str) -> Option<&str> {
    let text = comment.strip_prefix("# ").or_else(|| comment.strip_prefix("// "))?;
    let name = text.split([':', ' ', '：']).next()?;
    Path::new(name).extension().filter(|ending| !ending.is_empty()).map(|_| name)
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).into_iter().flatten().flatten() {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to);
        } else {
            fs::copy(from, to).unwrap();
        }
    }
}

/// Both output streams of a command, in which `$?` is the status of the one before.
/// A minute of processor time ends one that runs away.
fn shell(command: &str, folder: &Path, status: &mut i32) -> String {
    let installs =
        ["cargo ", "pip ", "python3 benchmarks/"].iter().any(|slow| command.starts_with(slow));
    assert!(!installs, "put `{command}` in an `sh` block, which is not run");
    let built = Path::new(env!("CARGO_BIN_EXE_winnable")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let output = Command::new("sh")
        .args(["-c", &format!("exec 2>&1; ulimit -t 60; (exit {status}); {command}")])
        .env(
            "PATH",
            std::env::join_paths([built].into_iter().chain(std::env::split_paths(&path))).unwrap(),
        )
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .unwrap();
    *status = output.status.code().unwrap_or(1);
    String::from_utf8(output.stdout).unwrap()
}

fn trimmed<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    &lines[..lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1)]
}

fn lines_match(expected: &[&str], printed: &[&str]) -> bool {
    match (expected, printed) {
        ([], _) => printed.is_empty(),
        ([line, rest @ ..], _) if line.trim() == "..." => {
            (0..=printed.len()).any(|skipped| lines_match(rest, &printed[skipped..]))
        }
        ([line, rest @ ..], [first, others @ ..]) => {
            text_matches(line.trim_end(), first.trim_end()) && lines_match(rest, others)
        }
        (_, []) => false,
    }
}

fn text_matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("...") else { return pattern == text };
    text.strip_prefix(start).is_some_and(|text| {
        (0..=text.len())
            .filter_map(|skipped| text.get(skipped..))
            .any(|end| text_matches(rest, end))
    })
}
