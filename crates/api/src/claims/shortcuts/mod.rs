//! What an exported program can use in the place of search: formulas, tables, automata and sums.
//!
//! A shortcut must hold for whatever `main` may pass, so each comes with a test of the position and
//! the constants. Where that fails, the program searches.

mod formulas;
mod sums;
mod uses;
mod wording;

use winnable_core::{Allowance, Attempt, Budget, Player, Result, Stop, ValueKind};
use winnable_export::{FieldType, Knowledge, Questions, Shortcut};
use winnable_planner::{Backend, Planner, Proved};
use winnable_proof::Naming;
use winnable_rules::{Datum, LoadedRules, Position};

use super::Conjecture;
use crate::Rules;
use crate::limits::SECOND;
use uses::Uses;

const FOR_ONE_PROOF: Allowance = Allowance::at_most(4 * SECOND, 0.3);

#[derive(Default)]
pub(crate) struct Shortcuts {
    pub knowledge: Knowledge,
    /// Whether they leave to search only positions that are unlikely to be meant, such as negative ones.
    pub are_complete: bool,
    pub conjecture: Option<Conjecture>,
}

impl Shortcuts {
    pub fn find(
        rules: &Rules,
        questions: &Questions,
        may_conjecture: bool,
        budget: &Budget,
    ) -> Result<Self> {
        let mut found = Self::default();
        let Some(uses) = Uses::new(rules, questions, budget)? else { return Ok(found) };
        for &kind in &uses.kinds {
            if found.prove(&uses, kind, budget)? {
                found.are_complete = kind == uses.kinds[0] || !uses.needs_grundy;
                break;
            }
        }
        if may_conjecture && !found.are_complete {
            let kind = if uses.needs_grundy { ValueKind::Grundy } else { ValueKind::Outcome };
            if let Some((shortcut, conjecture)) = formulas::checked(&uses, kind, budget)? {
                // It comes before a sum whose parts would be searched.
                found.list(kind).insert(0, shortcut);
                (found.are_complete, found.conjecture) = (true, Some(conjecture));
            }
        }
        let Knowledge { outcome, grundy, .. } = &found.knowledge;
        let is_misread = outcome.iter().chain(grundy).any(|it| uses.would_misread(&it.source));
        Ok(if is_misread { Self::default() } else { found })
    }

    /// Says whether the usual positions now need no search.
    fn prove(&mut self, uses: &Uses, kind: ValueKind, budget: &Budget) -> Result<bool> {
        let is_parametric = !uses.open.is_empty() || !uses.loaded.kept_fields().is_empty();
        let provers: &[Prover] = match is_parametric {
            _ if uses.reads_data => &[],
            true => &[for_every_constant, formulas::proved],
            false => &[formulas::proved, around_an_example],
        };
        for prover in provers {
            if let Some(all) = unless_declined(prover(uses, kind, budget), budget)? {
                all.into_iter().for_each(|(kind, shortcut)| self.list(kind).push(shortcut));
                return Ok(true);
            }
        }
        if kind != uses.kinds[0] {
            return Ok(false);
        }
        let (shortcuts, is_proved) =
            unless_declined(sums::of_parts(uses, budget), budget)?.unwrap_or_default();
        self.knowledge.grundy.extend(shortcuts);
        Ok(is_proved)
    }

    fn list(&mut self, kind: ValueKind) -> &mut Vec<Shortcut> {
        match kind {
            ValueKind::Grundy => &mut self.knowledge.grundy,
            _ => &mut self.knowledge.outcome,
        }
    }
}

/// A shortcut, and the kind of value that it gives.
type Listed = (ValueKind, Shortcut);

type Prover = fn(&Uses, ValueKind, &Budget) -> Attempt<Vec<Listed>>;

/// The user never asked for a proof, so only the end of the whole export is passed on.
fn unless_declined<T>(attempt: Attempt<T>, budget: &Budget) -> Result<Option<T>> {
    attempt.map(Some).or_else(|_| budget.check().map(|()| None))
}

fn in_time<T>(budget: &Budget, work: impl FnOnce() -> Attempt<T>) -> Attempt<T> {
    budget.attempt_within(FOR_ONE_PROOF, work)?.ok_or_else(|| Stop::declined("it takes too long"))
}

fn for_every_constant(uses: &Uses, kind: ValueKind, budget: &Budget) -> Attempt<Vec<Listed>> {
    let prove = |(index, &turn): (usize, &Player)| {
        let (_, proved) = in_time(budget, || {
            Planner::prove_for_constants(&uses.loaded, &uses.open, (kind, turn), budget)
        })?;
        listed(uses, &proved, index, budget)
    };
    uses.turns.iter().enumerate().map(prove).collect()
}

/// Reaches the positions that no statement of `guess` can name: fixed tuples, and sorted ones.
fn around_an_example(uses: &Uses, kind: ValueKind, budget: &Budget) -> Attempt<Vec<Listed>> {
    fn example(field: &FieldType) -> Option<Datum> {
        let large = |index: i64| Datum::Int((index * index) << 20);
        match field {
            FieldType::Int => Some(large(1)),
            FieldType::Tuple(items) => {
                items.iter().map(example).collect::<Option<_>>().map(Datum::Tuple)
            }
            FieldType::Sequence(item) if **item == FieldType::Int => {
                Some(Datum::Tuple((1..=16).map(large).collect()))
            }
            _ => None,
        }
    }
    let fields = uses.fields.iter().map(example).collect::<Option<Vec<_>>>();
    let fields = fields.filter(|fields| fields.iter().any(|field| field.as_int().is_none()));
    let fields = fields.ok_or_else(|| Stop::declined("no field is a tuple of ints"))?;
    let position = Position { turn: Player::First, fields };
    let mut planner = Planner::new(&uses.loaded, Backend::Auto, budget);
    in_time(budget, || Ok(planner.prove_around(kind, &position)?))?;
    let proved =
        planner.proof_of(kind, &position).ok_or_else(|| Stop::declined("there is no proof"))?;
    Ok(vec![listed(uses, &proved, 0, budget)?])
}

/// A proof whose last fields are the open constants, as the `index`th shortcut.
fn listed(uses: &Uses, proved: &Proved, index: usize, budget: &Budget) -> Attempt<Listed> {
    let prefix = uses.prefix(index);
    let (kind, source) = listing(&uses.loaded, &uses.open, proved, &prefix, budget)?;
    let statement = format!(
        "the {} {},\nby {}.",
        if kind == ValueKind::Grundy { "Grundy value" } else { "outcome" },
        wording::region(&source, &prefix),
        proved.method
    );
    Ok((kind, shortcut(&prefix, statement, source)))
}

/// Source that defines `{prefix}_covers` and `{prefix}_value` over the fields of `rules` alone.
fn listing(
    rules: &LoadedRules,
    open: &[String],
    proved: &Proved,
    prefix: &str,
    budget: &Budget,
) -> Attempt<(ValueKind, String)> {
    let fields = [&rules.parsed.fields[..], open].concat();
    if open.is_empty() {
        let listing = proved.proof.listing(Naming { prefix, fields: &fields }, budget)?;
        return Ok((listing.kind, listing.source));
    } else if open.iter().any(|name| rules.parsed.fields.contains(name)) {
        return Err(Stop::declined("a field hides a constant"));
    }
    let general = format!("{prefix}_general");
    let listing = proved.proof.listing(Naming { prefix: &general, fields: &fields }, budget)?;
    let (own, open) = (parameters(rules), open.join(", "));
    let call = |name| {
        format!("\ndef {prefix}_{name}({own}):\n    return {general}_{name}({own}, {open})\n")
    };
    Ok((listing.kind, listing.source + &call("covers") + &call("value")))
}

fn parameters(rules: &LoadedRules) -> String {
    format!("{}{}", if rules.form.sided { "turn, " } else { "" }, rules.parsed.fields.join(", "))
}

fn shortcut(prefix: &str, statement: String, source: String) -> Shortcut {
    let (covers, value) = (Some(format!("{prefix}_covers")), format!("{prefix}_value"));
    let source = wording::without_double_negatives(&source);
    Shortcut { statement, is_proved: true, source, covers, value }
}
