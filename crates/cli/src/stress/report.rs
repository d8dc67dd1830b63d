//! The result of `stress`.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::trial::{Fault, Kind, Trial};

/// How much of the program's output a report keeps, and how much of any text people are shown.
const KEPT: usize = 4000;
const SHOWN: usize = 1200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Passed,
    Failed,
    /// Nothing failed, but the inputs stop short of those asked for.
    Incomplete,
    /// No program was run.
    Saved,
}

#[derive(Debug, Serialize)]
pub(crate) struct Report {
    pub status: Status,
    cases: usize,
    #[serde(flatten)]
    failure: Option<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    saved: Option<usize>,
    notes: Vec<String>,
    #[serde(skip)]
    shortfall: &'static str,
}

/// What a pass does not show.
#[derive(Clone, Debug)]
pub(crate) struct Caveat {
    /// What is missing, if that makes the test incomplete.
    shortfall: Option<&'static str>,
    note: String,
}

impl Caveat {
    pub(super) fn is_shortfall(&self) -> bool {
        self.shortfall.is_some()
    }

    pub(super) fn remark(note: String) -> Self {
        Self { shortfall: None, note }
    }

    pub(super) fn unreached(note: String) -> Self {
        Self { shortfall: Some("the largest inputs were not reached"), note }
    }

    pub(super) fn unvaried(note: impl Into<String>) -> Self {
        Self { shortfall: Some("nothing in the input varies"), note: note.into() }
    }
}

#[derive(Debug, Serialize)]
struct Failure {
    kind: Kind,
    input: String,
    expected: String,
    got: String,
    reason: String,
}

impl Report {
    pub(super) fn passed(cases: usize, complete: bool, caveat: Option<Caveat>) -> Self {
        let shortfall = caveat.as_ref().and_then(|caveat| caveat.shortfall);
        let status = match (shortfall, cases) {
            (Some(_), _) => Status::Incomplete,
            (None, 0) => Status::Saved,
            (None, _) => Status::Passed,
        };
        let all = complete && status == Status::Passed;
        let note = caveat.map(|caveat| caveat.note);
        let notes =
            Vec::from_iter(note.or_else(|| all.then(|| "There are no others to try.".into())));
        Self {
            status,
            cases,
            failure: None,
            saved: None,
            notes,
            shortfall: shortfall.unwrap_or(""),
        }
    }

    pub(super) fn failed(
        cases: usize,
        trial: &Trial,
        fault: &Fault,
        reason: String,
        advice: Option<String>,
    ) -> Self {
        let output = fault.output.trim();
        let failure = Some(Failure {
            kind: fault.kind,
            input: trial.input.clone(),
            expected: trial.expected.clone(),
            got: output[..output.floor_char_boundary(KEPT)].into(),
            reason,
        });
        let notes = fault.notes.iter().cloned().chain(advice).collect();
        Self { status: Status::Failed, cases, failure, saved: None, notes, shortfall: "" }
    }

    /// `others` counts the numbered files in the folder that `stress` did not write.
    pub(super) fn with_saved(mut self, files: usize, others: usize, folder: &Path) -> Self {
        let last = if self.failure.is_some() { ", with this one last" } else { "" };
        self.notes.push(format!("Saved {} in {}{last}.", counted(files, "test"), folder.display()));
        if others > 0 {
            self.notes.push(format!("Left {} there.", counted(others, "other numbered file")));
        }
        Self { saved: Some(files), ..self }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut lines, tried) = (Vec::new(), counted(self.cases, "input"));
        if let Some(Failure { kind, input, expected, got, .. }) = &self.failure {
            let what = match kind {
                Kind::WrongAnswer => "wrong answer",
                Kind::Crash => "crash",
                Kind::Timeout => "time-out",
                Kind::NoOutput => "no output",
                Kind::Flood => "flood of output",
            };
            lines.push(format!("Failed after {tried}: {what}."));
            lines.push(format!("Input:\n{}", indented(input)));
            lines.extend([labelled("Expected:", expected), labelled("Got:", got)]);
        } else if self.status == Status::Passed {
            lines.push(format!("Passed on {tried}."));
        } else if self.status == Status::Incomplete {
            let passed =
                if self.cases > 0 { format!("passed on {tried}, but ") } else { "".into() };
            lines.push(format!("Incomplete: {passed}{}.", self.shortfall));
        }
        lines.extend(self.failure.as_ref().map(|failure| labelled("Why:", &failure.reason)));
        lines.extend(self.notes.iter().map(|note| note.replace("\r\n", "\n")));
        f.write_str(&lines.join("\n"))
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn labelled(label: &str, text: &str) -> String {
    match text.lines().count() {
        0 => format!("{label:9} (nothing)"),
        1 => format!("{label:9} {}", indented(text).trim_start()),
        _ => format!("{label}\n{}", indented(text)),
    }
}

fn indented(text: &str) -> String {
    const LINES_SHOWN: usize = 40;
    let shown = text[..text.floor_char_boundary(SHOWN)].lines().take(LINES_SHOWN);
    let mut lines: Vec<_> = shown.map(|line| format!("  {line}")).collect();
    if text.len() > SHOWN || text.lines().count() > LINES_SHOWN {
        lines.push("  ... (--json has more)".into());
    }
    lines.join("\n")
}
