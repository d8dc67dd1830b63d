//! Proofs for every value of the *parameters*: the fields that no move changes, such as the `K` of
//! "take 1 to K".
//!
//! For each `K` such a game is periodic, but no one automaton reads `n % (K + 1)`. So a formula is
//! fitted to small positions: cases on the parameters, each with a period that is linear in them,
//! and rules for the heights below it. The judge then decides it for all positions, by the
//! periodicity theorem of subtraction games with the parameters left open. A position is answered
//! in time linear in its digits.

mod claim;
mod conjunction;
mod decisions;
mod fit;
mod formula;
mod judge;
mod layout;
mod listing;
mod python;
mod reading;
mod samples;
mod search;

use std::rc::Rc;

use winnable_core::{Attempt, Budget, Outcome, Player, Stop, ValueKind};
use winnable_rules::{Datum, Expression, Facts, LoadedRules, Solver};

use crate::automaton::{Numeration, Space};
use crate::game::Placed;
use crate::linear::{Linear, Var};
use crate::logic::Logic;
use crate::translate::Translator;
use crate::winning::MoveSearch;
use crate::work::Work;
use crate::{Listing, Naming, Proof, Statement, WinningMoves, audit};
use formula::{Piece, piece_at};
use layout::Layout;
use reading::{Reading, has_value, worth};
pub use search::ParametricSearch;

const OUTCOMES: [Outcome; 3] = [Outcome::Loss, Outcome::Draw, Outcome::Win];

pub struct ParametricProof {
    statement: Statement,
    fields: Vec<String>,
    goal: ValueKind,
    layout: Rc<Layout>,
    pieces: Vec<Piece>,
    /// No move spans more periods than this, of those that are not constants.
    periods: i128,
}

impl ParametricProof {
    fn audited_by(
        &self,
        rules: &LoadedRules,
        solver: &mut dyn Solver,
        space: Space,
    ) -> Attempt<()> {
        let regions =
            self.layout.closed.regions.iter().map(|region| (&region.mode, &region.points));
        audit::compare_positions(
            rules,
            regions.collect(),
            |at| self.value(at.turn, &at.fields),
            space,
            solver,
        )
    }
}

impl Proof for ParametricProof {
    fn value(&self, turn: Player, fields: &[Datum]) -> Option<Facts> {
        let (_, cells) = self.layout.cells_at(turn, fields)?;
        let value =
            u64::try_from(piece_at(&self.pieces, &cells)?.value(&self.layout.heaps, &cells))
                .ok()?;
        let grundy = (self.goal == ValueKind::Grundy).then_some(value);
        let outcome =
            grundy.map_or_else(|| OUTCOMES[value as usize], |value| Outcome::win_if(value != 0));
        Some(Facts { outcome: Some(outcome), grundy, ..Facts::default() })
    }

    fn counterexample(
        &self,
        rules: &LoadedRules,
        claim: &Expression,
        budget: &Budget,
    ) -> Attempt<Option<Vec<Datum>>> {
        self.decide(rules, claim, budget)
    }

    fn winning_moves(
        &self,
        rules: &LoadedRules,
        turn: Player,
        fields: &[Datum],
        target: u64,
        most: usize,
        budget: &Budget,
    ) -> Attempt<WinningMoves> {
        let outside = || Stop::declined("the proof does not cover this position");
        let (region, cells) = self.layout.cells_at(turn, fields).ok_or_else(outside)?;
        let (piece, heaps) =
            (piece_at(&self.pieces, &cells).ok_or_else(outside)?, &self.layout.heaps);
        if target != 0 && self.goal != ValueKind::Grundy {
            return Err(Stop::declined("the proof has no Grundy values"));
        }
        let number = |int: i128| Linear::default().offset(int);
        let double = 2 * piece.divisor.at(&cells);
        let anchor =
            number(piece.coordinates(heaps, &cells)[heaps[0].cell].div_euclid(double) * double);
        let near = heaps.iter().map(|&heap| {
            let periods = piece.periods_in(heap.height(cells.len()).at(&cells), &cells);
            (heap, (periods - self.periods).max(0)..=periods)
        });
        let (work, mode) = (Work::new(budget), &self.layout.closed.regions[region].mode);
        let point = &mode.point(mode.turn, fields).ok_or_else(outside)?;
        let here: Vec<_> = point.iter().map(|&int| number(int.into())).collect();
        let may_win = |logic: &mut Logic, placed: &Placed, again: bool| {
            // With the position's numbers put in, the automata read only the loop variables.
            let tracks = placed.mode.tracks();
            let pinned = |cell: Linear| {
                with_values(&with_values(&cell, &tracks, &placed.point), &mode.tracks(), &here)
            };
            let mut next: Vec<_> =
                self.layout.cells_with(&placed.mode, &tracks).into_iter().map(pinned).collect();
            self.layout.parameters.iter().for_each(|&cell| next[cell] = number(cells[cell]));
            let reading = Reading::new(piece, near.clone(), &next, &anchor, logic);
            let unit = reading.unit();
            reading.may_pass(|value| match self.goal {
                ValueKind::Grundy => has_value(value, &unit.times(target.into()), &unit),
                _ => worth(value, again).equals(&(Outcome::Win as i64).into()),
            })
        };
        let wins = |fields: &[Datum], again: bool| {
            let facts =
                self.value(if again { turn } else { turn.other() }, fields).unwrap_or_default();
            facts
                .grundy
                .map_or(facts.outcome == Some(Outcome::win_if(again)), |value| value == target)
        };
        let translator =
            Translator::new(rules, Space { numeration: Numeration::BINARY, work: &work })?;
        let found = WinningMoves { moves: Vec::new(), complete: true };
        MoveSearch { translator, mode, point, target, most, found }.by_condition(may_win, wins)
    }

    fn listing(&self, naming: Naming, budget: &Budget) -> Attempt<Listing> {
        self.source(naming, Space { numeration: Numeration::BINARY, work: &Work::new(budget) })
    }

    fn method(&self) -> String {
        let names = [&self.fields[..], &["turn".into()]].concat();
        let mut periods = Vec::new();
        for period in self.pieces.iter().map(|piece| piece.period.python(&names)) {
            if !periods.contains(&period) {
                periods.push(period);
            }
        }
        format!("induction on a formula of period {}", periods.join(" or "))
    }
}

fn with_values(form: &Linear, vars: &[Var], values: &[Linear]) -> Linear {
    form.terms().iter().fold(Linear::default().offset(form.constant()), |sum, &(var, factor)| {
        let value =
            vars.iter().position(|&it| it == var).map_or(var.into(), |at| values[at].clone());
        sum.plus(&value.times(factor))
    })
}
