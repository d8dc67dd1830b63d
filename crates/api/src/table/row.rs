//! One row of a table.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use winnable_rules::Datum;

use crate::Value;
use crate::solve::{Answer, answer_accessors};
use crate::value::Named;

/// A position and its values. It serializes as a row of `winnable table --json`.
#[derive(Clone, Debug)]
pub struct Row<'a> {
    pub(crate) columns: &'a [String],
    pub(crate) values: Cow<'a, [Datum]>,
    pub(crate) answer: Answer,
}

impl Row<'_> {
    /// The fields or inputs, then any constants and `turn` that have a range, each with its name.
    pub fn position(&self) -> Vec<(&str, Value)> {
        Named { names: self.columns, values: &self.values }.pairs()
    }

    answer_accessors!();
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Keys<'a> {
            position: Named<'a>,
            #[serde(flatten)]
            answer: &'a Answer,
        }
        let position = Named { names: self.columns, values: &self.values };
        Keys { position, answer: &self.answer }.serialize(serializer)
    }
}
