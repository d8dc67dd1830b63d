//! The results of `guess` and `check`, and what their status rests on.

mod check;
mod guess;

use std::fmt;

use serde::Serialize;
use winnable_planner::Proofs;

use super::scope::Scope;
use super::test_tables::Covered;
pub use check::Check;
pub use guess::Guess;

/// How sure a claim is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Certainty {
    /// It holds at every position of the statement, however large.
    Proved,
    /// It holds on a stated finite region, and may fail beyond.
    Checked,
    /// It fails at some position. Only `check` says this.
    Refuted,
    /// There is neither a proof nor a formula. Only `guess` says this.
    None,
}

/// What a status rests on.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Grounds {
    /// The statement that is proved, or the table that was tested.
    region: Option<String>,
    /// Why there is no proof.
    reason: Option<String>,
    /// How it was proved.
    #[serde(skip)]
    method: Option<String>,
    /// Why the table is no larger.
    #[serde(skip)]
    fault: Option<String>,
}

impl Grounds {
    pub fn proved(scope: &Scope, proofs: &Proofs) -> Self {
        let method = proofs.0.first().map(|proved| proved.method.clone());
        Self { region: Some(scope.described()), method, ..Self::default() }
    }

    pub fn table(Covered { region, rows, outliers, .. }: &Covered) -> String {
        let positions = if *rows == 1 { "position" } else { "positions" };
        let beyond: String = outliers.iter().map(|more| format!(", and {more}")).collect();
        format!("{region} ({rows} {positions}){beyond}")
    }

    pub fn checked(covered: &Covered, reason: String) -> Self {
        let fault = &covered.fault;
        Self {
            region: Some(Self::table(covered)),
            reason: Some(reason),
            method: None,
            fault: fault.as_ref().map(|fault| fault.to_string().replace("\nnote:", ",")),
        }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, lead: &str) -> fmt::Result {
        write!(f, "{lead} {}", self.region.as_deref().unwrap_or_default())?;
        if let Some(method) = &self.method {
            write!(f, ", by {method}")?;
        }
        f.write_str(".")?;
        if let Some(fault) = &self.fault {
            write!(
                f,
                "\nA larger table met an error: {}.",
                fault.lines().next().unwrap_or_default()
            )?;
        }
        self.reason.iter().try_for_each(|reason| write!(f, "\nThere is no proof: {reason}."))
    }
}
