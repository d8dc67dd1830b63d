//! What `--explain` adds: the method, the work done and a line of best play.

use std::fmt;

use serde::Serialize;
use winnable_core::{Player, State};
use winnable_planner::Report;
use winnable_rules::Step;

use super::{LONGEST_LINE, Move, Problem, ordinal};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    lines: Vec<String>,
}

impl From<Report> for Explanation {
    fn from(Report { trials, proofs, compilation, parts }: Report) -> Self {
        let mut lines: Vec<_> = proofs.iter().map(|by| format!("Method: proof, by {by}")).collect();
        let (answered, others): (Vec<_>, Vec<_>) =
            trials.iter().partition(|trial| trial.state == State::Answered);
        // The provers visit no positions, and the proofs have spoken for them.
        let searches =
            answered.iter().filter(|trial| proofs.is_empty() || trial.activity.positions > 0);
        lines.extend(searches.map(|trial| format!("Method: {trial}")));
        lines.extend(
            parts
                .into_iter()
                .flat_map(|parts| Self::from(*parts).lines)
                .map(|line| format!("  For the parts. {line}")),
        );
        lines.extend(others.iter().map(|trial| format!("Also tried: {trial}")));
        lines.extend(compilation.map(|compiled| match compiled {
            Ok(()) => "The moves were compiled.".to_owned(),
            Err(refusal) => format!("The moves were not compiled: {refusal}"),
        }));
        Self { lines }
    }
}

impl Explanation {
    pub fn with_line(mut self, problem: &Problem, line: Vec<Step>) -> Self {
        let (mut sum, mut mover): (_, Player) = (problem.sum.clone(), problem.mover);
        let goes_on = line.len() > LONGEST_LINE;
        self.lines.extend((!line.is_empty()).then(|| "A line of best play:".into()));
        for (ply, step) in (1..=LONGEST_LINE).zip(line) {
            let (part, parts) = (step.part, step.choice.parts.clone());
            let made = Move::new(&problem.rules, &sum, step);
            self.lines.push(format!("{ply:4}. {:7} {made}", format!("{}:", ordinal(mover))));
            sum.splice(part..=part, parts);
            mover = if made.again { mover } else { mover.other() };
        }
        self.lines.extend(goes_on.then(|| "      and so on".into()));
        self
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines.join("\n"))
    }
}

/// As one string, because its wording is for people and may change.
impl Serialize for Explanation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
