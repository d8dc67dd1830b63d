//! The formula of `guess`, as a shortcut.

use winnable_core::{Attempt, Budget, Result, Stop, ValueKind};
use winnable_export::{FieldType, Shortcut};
use winnable_rules::{Datum, formula_helpers};

use super::uses::Uses;
use super::{FOR_ONE_PROOF, Listed, listed, parameters, shortcut, unless_declined};
use crate::claims::check::{Missed, attempt};
use crate::claims::conjecture::{Conjecture, trusted_formula};
use crate::claims::domain::Domain;
use crate::claims::guess::{THOROUGH, proof_by_formula, proved_formula};
use crate::claims::scope::Scope;
use crate::claims::sequences::{Items, Order, Sequences};
use crate::claims::solved::Formula;
use crate::question::Setting;
use crate::{Question, Value};

/// The upper end only sizes the table.
const CONSTANTS: std::ops::RangeInclusive<i64> = 1..=8;

/// A statement to try.
#[derive(Clone, Copy)]
struct Reach {
    least_int: i64,
    keeps_literals: bool,
    over_inputs: bool,
}

const WIDEST: Reach = Reach { least_int: 0, keeps_literals: false, over_inputs: false };

/// The widest statement that is proved, with its formula if it has one.
pub(super) fn proved(uses: &Uses, kind: ValueKind, budget: &Budget) -> Attempt<Vec<Listed>> {
    let (over_inputs, has_ints) =
        (uses.loaded.start.is_some(), uses.fields.contains(&FieldType::Int));
    let has_literals = uses.literals.iter().any(Option::is_some);
    let reaches = [
        Some(WIDEST),
        has_ints.then_some(Reach { least_int: 1, ..WIDEST }),
        (over_inputs || has_literals).then_some(Reach {
            least_int: 1,
            keeps_literals: true,
            over_inputs,
        }),
    ];
    for reach in reaches.into_iter().flatten() {
        let question = question(uses, kind, reach);
        let Some(scope) = unless_declined(scope(uses, &question, reach, budget), budget)? else {
            continue;
        };
        let has_tuple = scope.domains.iter().flatten().any(|domain| domain.sequences().is_some());
        let (proofs, formula) = match attempt(budget, FOR_ONE_PROOF, || scope.prove(None, budget)) {
            Ok(proofs) if reach.over_inputs => (proofs, None),
            Ok(proofs) => {
                let formula = proved_formula(&scope, &proofs, budget)?;
                (proofs, formula)
            }
            Err(Missed::Stopped(Stop::Declined(_))) if !has_tuple => continue,
            Err(_) => {
                let (proofs, formula) = proof_by_formula(&scope, budget)?;
                (proofs, Some(formula).filter(|_| !reach.over_inputs))
            }
        };
        if let Some(formula) = formula
            && let Some(source) = source(uses, &scope, &formula, &uses.unused("formula"), true)
        {
            let (region, method) = (scope.described(), &proofs.0[0].method);
            let statement = format!("{}\nfor {region}, by {method}.", formula.claim);
            return Ok(vec![(kind, shortcut(&uses.unused("formula"), statement, source))]);
        }
        let proofs = proofs.0.iter().enumerate();
        return proofs.map(|(index, proved)| listed(uses, proved, index, budget)).collect();
    }
    Err(Stop::declined("there is no proof"))
}

/// A formula that is only checked.
pub(super) fn checked(
    uses: &Uses,
    kind: ValueKind,
    budget: &Budget,
) -> Result<Option<(Shortcut, Conjecture)>> {
    let prefix = uses.unused("conjecture");
    for least_int in [0, 1].into_iter().filter(|_| !uses.reads_data) {
        let reach = Reach { least_int, keeps_literals: uses.loaded.start.is_none(), ..WIDEST };
        let question = question(uses, kind, reach);
        let Some(scope) = unless_declined(scope(uses, &question, reach, budget), budget)? else {
            break;
        };
        let found = trusted_formula(&scope, THOROUGH, budget).map_err(Stop::from);
        if let Some((formula, conjecture)) = unless_declined(found, budget)?.flatten()
            && let Some(source) = source(uses, &scope, &formula, &prefix, false)
        {
            let checked = shortcut(
                &prefix,
                format!("{}\non {}.", conjecture.claim, conjecture.region),
                source,
            );
            return Ok(Some((Shortcut { is_proved: false, ..checked }, conjecture)));
        } else if !uses.fields.contains(&FieldType::Int) {
            break;
        }
    }
    Ok(None)
}

fn question(uses: &Uses, kind: ValueKind, reach: Reach) -> Question {
    let mut question =
        Question::new().position(!reach.over_inputs).grundy(kind == ValueKind::Grundy);
    let names = uses.rules.inputs().iter().zip(&uses.literals).filter(|_| reach.keeps_literals);
    let literals = names.filter_map(|(name, literal)| Some((name, literal.as_ref()?)));
    for (name, value) in literals.chain(uses.fixed.iter().map(|(name, value)| (name, value))) {
        question = question.set(name, Value::from_datum(value));
    }
    for name in &uses.open {
        question = question.range(name, CONSTANTS);
    }
    if uses.turns.len() > 1 { question.range("turn", 0..=1) } else { question }
}

/// Whatever `positions()` lists, and only if each domain is of the type that `main` passes.
fn scope<'a>(
    uses: &Uses<'a>,
    question: &'a Question,
    reach: Reach,
    budget: &'a Budget,
) -> Attempt<Scope<'a>> {
    if uses.open.iter().any(|name| uses.rules.fields().contains(name)) {
        return Err(Stop::declined("a field hides a constant"));
    }
    let mut scope = Scope::new(uses.rules, question, budget)?;
    scope.ignore_positions(budget)?;
    for (index, domain) in scope.domains.iter_mut().flatten().enumerate() {
        let passed = uses.fields.get(index).filter(|_| !reach.over_inputs);
        match (&mut *domain, passed) {
            (Domain::Fixed(_), _) | (Domain::Sequences(_), None) => {}
            (Domain::Ints { .. }, None | Some(FieldType::Int)) => {
                *domain = Domain::ints_from(reach.least_int)
            }
            (
                Domain::Sequences(Sequences { items: Items::Letters(_), .. }),
                Some(FieldType::Str),
            ) => {}
            (
                Domain::Sequences(Sequences { items: Items::From(_) | Items::Signed, .. }),
                Some(FieldType::Sequence(item)),
            ) if **item == FieldType::Int => {}
            _ => return Err(Stop::declined("no statement takes in what `main` passes")),
        }
    }
    Ok(scope)
}

/// `None` if the formula uses a name that means something else in the file.
fn source(
    uses: &Uses,
    scope: &Scope,
    formula: &Formula,
    prefix: &str,
    is_proved: bool,
) -> Option<String> {
    let words: Vec<_> = formula.claim.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let is_called = |name: &str| formula.claim.contains(&format!("{name}("));
    if words.iter().any(|&word| word == "winnable" || is_called(word) && scope.rules.hides(word)) {
        return None;
    }
    let fields = scope.columns.iter().zip(scope.domains.iter().flatten());
    let mut conditions: Vec<_> =
        fields.flat_map(|(name, domain)| conditions(name, domain, is_proved)).collect();
    conditions.extend(uses.open.iter().map(|name| format!("{name} >= {}", CONSTANTS.start())));
    if uses.loaded.form.sided && !matches!(scope.reading.turn, Some(Setting::Range(_))) {
        conditions.insert(0, "turn == 0".into());
    }
    let verdict = |fact: &str| ["wins", "loses", "draws"].iter().position(|it| *it == fact);
    let value = match &formula.values[..] {
        [("grundy" | "wins", value)] => value.clone(),
        [("loses", value)] => format!("not ({value})"),
        [(first, one), (second, other)] => {
            let (names, first, second) =
                (["WIN", "LOSS", "DRAW"], verdict(first)?, verdict(second)?);
            let (rest, first, second) = (names[3 - first - second], names[first], names[second]);
            format!("{first} if ({one}) else {second} if ({other}) else {rest}")
        }
        _ => return None,
    };
    let helpers = formula_helpers().filter(|(name, _)| words.contains(name) && is_called(name));
    let (helpers, parameters) = (
        String::from_iter(helpers.map(|it| format!("{}\n\n", it.1.trim()))),
        parameters(&uses.loaded),
    );
    Some(format!(
        "{helpers}def {prefix}_covers({parameters}):\n    return {}\n\n\
         def {prefix}_value({parameters}):\n    return {value}\n",
        conditions.join(" and ")
    ))
}

/// A proof about tuples takes in every order and length, but a table only those that it has.
fn conditions(name: &str, domain: &Domain, is_proved: bool) -> Vec<String> {
    let Sequences { items, order, lengths } = match domain {
        Domain::Fixed(value) => return vec![format!("{name} == {value}")],
        Domain::Ints { lowest, .. } => return vec![format!("{name} >= {lowest}")],
        Domain::Sequences(sequences) => sequences,
    };
    let mut all = vec![format!("len({name}) >= {}", if is_proved { 1 } else { *lengths.start() })];
    all.extend(match items {
        Items::From(least) => Some(format!("min({name}) >= {least}")),
        Items::Signed => None,
        Items::Letters(letters) => Some(format!(
            "all(letter in {} for letter in {name})",
            Datum::Str(letters.iter().collect())
        )),
    });
    let order = match order {
        Order::Any => None,
        Order::Rising => Some("<="),
        Order::StrictlyRising => Some("<"),
        Order::Falling => Some(">="),
    };
    if !is_proved {
        all.extend(
            (*lengths.end() < usize::MAX).then(|| format!("len({name}) <= {}", lengths.end())),
        );
        all.extend(
            order
                .map(|is| format!("all(one {is} other for one, other in zip({name}, {name}[1:]))")),
        );
    }
    all
}
