//! The constants and functions of a rules file, offered to formulas as terms.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use winnable_core::{Budget, Player, Source};
use winnable_formula::{Constant, Gives, Helper, Takes, Vocabulary};
use winnable_rules::{Datum, Evaluated, Expression, Facts, Machine, Type};

use super::scope::Scope;
use super::sequences::{length, tuple_of};
use crate::question::Setting;

const MOST_HELPERS: usize = 8;
/// A function must get through an int this large in the steps of about its square root.
const LARGE: i64 = 100_000_007;
const STEPS_FOR_A_CALL: u64 = 1 << 20;
/// Fewer letters are plainer when they are counted one by one.
const SMALLEST_CLASS: usize = 3;

/// `row` is a typical one. What may depend on a constant that has a range is left out.
pub(super) fn vocabulary(scope: &Scope, row: &[Datum], budget: &Budget) -> Vocabulary {
    let given = &scope.reading.constants;
    let has_range = given.iter().any(|(_, setting)| matches!(setting, Setting::Range(_)));
    let is_visible = |name: &String| {
        !scope.columns.contains(name) && scope.rules.hides(name) && !name.contains('%')
    };
    let constant = |(name, value): (String, Datum)| {
        let is_steady = !has_range || given.iter().any(|(known, _)| *known == name);
        let value = value.as_int().filter(|&value| value > 1 && is_steady && is_visible(&name))?;
        Some(Constant { name, value })
    };
    let class = |name: &String| match scope.reading.type_of(name) {
        Type::Str(text) if text.alphabet.len() >= SMALLEST_CLASS => {
            Some(text.alphabet.iter().collect())
        }
        _ => None,
    };
    let helpers = scope.rules.helpers().into_iter();
    let helpers =
        helpers.filter(|(name, count)| !has_range && is_visible(name) && (1..=2).contains(count));
    let helper = |(name, count): (String, usize)| helper(scope, name, count, row, budget);
    Vocabulary {
        constants: scope.rules.mentions().constants.into_iter().filter_map(constant).collect(),
        helpers: helpers.take(MOST_HELPERS).filter_map(helper).map(Rc::new).collect(),
        classes: scope.reading.names.iter().filter_map(class).collect(),
    }
}

/// The function as one of ints, or else of a tuple or string of the row.
fn helper(
    scope: &Scope,
    name: String,
    count: usize,
    row: &[Datum],
    budget: &Budget,
) -> Option<Helper> {
    let parameters = &[format!("{name}_x"), format!("{name}_y")][..count];
    let mut rules = scope.rules.clone();
    let call = Source::new("a helper", &format!("{name}({})", parameters.join(", ")));
    let expression = rules.compile(call, parameters, budget).ok()?;
    let machine = Machine::new(&rules, budget).ok()?;
    let mut function = Function { expression, machine, budget: budget.clone() };
    let mut gives = |arguments: &[Datum]| Some(function.call(arguments)?.0);
    let of_ints = gives(&[Datum::Int(LARGE), Datum::Int(3)][..count]);
    let of_ints = of_ints.map(|gives| (Takes::Ints(count), gives, false));
    let (takes, gives, is_text) = of_ints.or_else(|| {
        let mut values = scope.varying().into_iter().map(|column| &row[column]).enumerate();
        let (place, value) = values.find(|(_, value)| count == 1 && length(value) > 0)?;
        let is_text = matches!(value, Datum::Str(_));
        Some((Takes::Sequence(place), gives(std::slice::from_ref(value))?, is_text))
    })?;
    let state = RefCell::new((function, HashMap::<Vec<i64>, Option<i64>>::new()));
    let call = move |ints: &[i64]| {
        let (function, known) = &mut *state.borrow_mut();
        *known.entry(ints.to_vec()).or_insert_with(|| {
            let letters = ints.iter().filter_map(|&code| char::from_u32(code as u32));
            let arguments = match takes {
                Takes::Ints(_) => ints.iter().copied().map(Datum::Int).collect(),
                Takes::Sequence(_) if is_text => vec![Datum::Str(letters.collect())],
                Takes::Sequence(_) => vec![tuple_of(ints)],
            };
            function.call(&arguments).filter(|(kind, _)| *kind == gives).map(|(_, value)| value)
        })
    };
    Some(Helper { name, takes, gives, call: Box::new(call) })
}

struct Function {
    expression: Expression,
    machine: Machine,
    budget: Budget,
}

impl Function {
    /// `None` if it fails, takes long, or gives what a formula cannot use.
    fn call(&mut self, arguments: &[Datum]) -> Option<(Gives, i64)> {
        let Self { expression, machine, budget } = self;
        let call = || expression.evaluate(machine, Player::First, arguments, Facts::default());
        let Evaluated::Value(value) = budget.within(STEPS_FOR_A_CALL, call).ok()?? else {
            return None;
        };
        match value {
            Datum::Bool(truth) => Some((Gives::Truth, truth.into())),
            Datum::Int(int) => Some((Gives::Int, int)),
            Datum::Tuple(items) | Datum::List(items) | Datum::Set(items) => {
                Some((Gives::Items, items.len() as i64))
            }
            _ => None,
        }
    }
}
