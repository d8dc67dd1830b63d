//! What a given value must look like: as a field, and beside the file's own value of a constant.

use winnable_core::{Budget, Error, Result};
use winnable_rules::{Datum, Outline};

/// Top-level code that runs longer than this with its own constants is not waited for.
const PATIENCE: u64 = crate::limits::SECOND;

pub(super) fn default_of(name: &str, outline: &Outline, budget: &Budget) -> Option<Datum> {
    let rules = budget.within(PATIENCE, || outline.load(&[], budget)).ok()??;
    let index = rules.program.globals.iter().position(|global| global == name)?;
    rules.heap.export(rules.globals[index]).ok()
}

pub(super) fn first_item(value: &Datum) -> Option<&Datum> {
    match value {
        Datum::Tuple(items) | Datum::List(items) | Datum::Set(items) | Datum::FrozenSet(items) => {
            items.first()
        }
        _ => None,
    }
}

pub(super) fn field(name: &str, value: Datum) -> Result<Datum> {
    fn fits(value: &Datum) -> bool {
        match value {
            Datum::Bool(_) | Datum::Int(_) | Datum::Str(_) => true,
            Datum::Tuple(items) => items.iter().all(fits),
            _ => false,
        }
    }
    let value = value.frozen();
    if fits(&value) {
        return Ok(value);
    }
    Err(Error::input(format!(
        "`{}` cannot be part of a position",
        super::assignments([(name, &value)])
    ))
    .with_help("a field is an int, a bool, a string or a tuple of those"))
}
