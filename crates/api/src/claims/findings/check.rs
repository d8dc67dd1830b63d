//! The result of `check`.

use std::fmt;

use serde::{Serialize, Serializer};
use winnable_core::{Outcome, Score};
use winnable_rules::{Datum, Facts};

use super::{Certainty, Grounds};
use crate::Value;
use crate::claims::claim_lints;
use crate::claims::scope::ONLY_POSITION;
use crate::question::assignments;
use crate::value::Named;

/// What `check` found. It prints as `winnable check` does, and serializes as its JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    status: Certainty,
    counterexample: Option<Counterexample>,
    #[serde(skip)]
    hint: Option<&'static str>,
    #[serde(flatten)]
    grounds: Grounds,
}

#[derive(Clone, Debug)]
struct Counterexample {
    names: Vec<String>,
    values: Vec<Datum>,
    /// What the claim asked of the position.
    facts: Facts,
}

impl Serialize for Counterexample {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Named { names: &self.names, values: &self.values }.serialize(serializer)
    }
}

impl Check {
    pub(in crate::claims) fn holds(grounds: Grounds) -> Self {
        let status = if grounds.method.is_some() { Certainty::Proved } else { Certainty::Checked };
        Self { status, counterexample: None, hint: None, grounds }
    }

    pub(in crate::claims) fn refuted(names: Vec<String>, values: Vec<Datum>, facts: Facts) -> Self {
        let counterexample = Some(Counterexample { names, values, facts });
        Self { status: Certainty::Refuted, counterexample, hint: None, grounds: Grounds::default() }
    }

    /// Lets a refutation point out a likely slip in the text of its claim.
    pub(in crate::claims) fn with_hint_for(self, claim: &str) -> Self {
        Self { hint: claim_lints::hint(claim).or(self.hint), ..self }
    }

    pub(in crate::claims) fn with_hint(self, hint: Option<&'static str>) -> Self {
        Self { hint, ..self }
    }

    /// `Proved`, `Checked` or `Refuted`.
    pub fn status(&self) -> Certainty {
        self.status
    }

    /// The least position at which the claim fails, by the sum of its fields and then in order.
    /// Any constants and `turn` that have a range come last.
    pub fn counterexample(&self) -> Option<Vec<(&str, Value)>> {
        let Counterexample { names, values, .. } = self.counterexample.as_ref()?;
        Some(Named { names, values }.pairs())
    }

    /// In words, the statement that is proved or the table that was tested.
    pub fn region(&self) -> Option<&str> {
        self.grounds.region.as_deref()
    }

    /// Why a claim is only checked, with the line of the rules where one is at fault.
    pub fn reason(&self) -> Option<&str> {
        self.grounds.reason.as_deref()
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Counterexample { names, values, facts }) = &self.counterexample else {
            let proved = self.status == Certainty::Proved;
            let lead =
                if proved { "The claim is proved for" } else { "The claim is only checked, on" };
            return self.grounds.write(f, lead);
        };
        let at = assignments(names.iter().zip(values));
        write!(f, "The claim is refuted at {}", if at.is_empty() { ONLY_POSITION } else { &at })?;
        match (facts.grundy, facts.score, facts.outcome.or(facts.score.map(Score::outcome))) {
            (Some(grundy), ..) => write!(f, ", where the Grundy value is {grundy}."),
            (_, Some(score), _) => write!(f, ", where the score is {score}."),
            (.., Some(Outcome::Win)) => f.write_str(", where the player to move wins."),
            (.., Some(Outcome::Loss)) => f.write_str(", where the player to move loses."),
            (.., Some(Outcome::Draw)) => f.write_str(", where the game is drawn."),
            (.., None) => f.write_str("."),
        }?;
        self.hint.iter().try_for_each(|hint| write!(f, "\nHint: {hint}"))
    }
}
