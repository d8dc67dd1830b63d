//! A formula in folds that is proved to give the values.

use std::rc::Rc;

use winnable_core::{Attempt, Budget, Player, Stop, ValueKind};
use winnable_rules::{Datum, Evaluated, Expression, Facts, LoadedRules, Machine};

use super::at_once::{self, AtOnce};
use super::candidate::{Valuation, small_tuples};
use super::claim::{decide, least_item};
use super::coordinates::Coordinates;
use super::local;
use super::picker::Picker;
use super::summary::{has, too_large};
use super::windows::Windows;
use crate::automaton::{Automaton, Numeration, Space};
use crate::work::Work;
use crate::{Listing, Naming, Proof, Statement, WinningMoves, audit};

pub(super) enum Play {
    Local(Rc<Windows>, local::Strategy),
    AtOnce(Rc<AtOnce>, Box<at_once::Strategy>),
}

/// The value of every tuple of a [`crate::Bound::AnyLength`].
pub struct FoldProof {
    pub(super) statement: Statement,
    /// In Python, over the field: the Grundy value if that is the kind, and else whether the mover loses.
    pub(super) formula: String,
    pub(super) valuation: Valuation,
    pub(super) ended: Automaton,
    pub(super) play: Play,
}

impl FoldProof {
    /// The small tuples that the statement speaks of.
    fn samples(&self, rules: &LoadedRules, budget: &Budget) -> Attempt<Vec<Vec<Datum>>> {
        let (mut machine, mut samples) = (Machine::new(rules, budget)?, Vec::new());
        for fields in small_tuples(Coordinates::Items { least: least_item(&self.statement)? })
            .map(|tuple| vec![tuple])
        {
            let facts = self.valuation.facts(&fields).unwrap_or_default();
            let kept = self
                .statement
                .filter
                .as_ref()
                .map(|it| it.evaluate(&mut machine, Player::First, &fields, facts));
            if kept
                .transpose()?
                .is_none_or(|kept| matches!(kept, Evaluated::Value(it) if it.is_truthy()))
            {
                samples.push(fields);
            }
        }
        Ok(samples)
    }
}

impl Proof for FoldProof {
    fn value(&self, _: Player, fields: &[Datum]) -> Option<Facts> {
        self.valuation.facts(fields)
    }

    /// Of the counterexamples with up to five items it is the least, and else it has the fewest items.
    fn counterexample(
        &self,
        rules: &LoadedRules,
        claim: &Expression,
        budget: &Budget,
    ) -> Attempt<Option<Vec<Datum>>> {
        let work = Work::new(budget);
        let space = Space { numeration: Numeration::BINARY, work: &work };
        let Valuation { adder, graph, kind, coordinates: Coordinates::Items { .. }, .. } =
            &self.valuation
        else {
            return Err(Stop::declined("claims about the gaps of a sorted tuple are not decided"));
        };
        let found = decide(space, (rules, &self.statement, claim), (&adder.summary, graph, *kind))?;
        let int = |item: u64| i64::try_from(item).map(Datum::Int).map_err(|_| too_large());
        let found = found.map(|items| items.into_iter().map(int).collect()).transpose()?;
        let found = found.map(|items| vec![Datum::Tuple(items)]);
        let cases = found.clone().map_or_else(|| self.samples(rules, budget), |it| Ok(vec![it]))?;
        let value = |fields: &[Datum]| self.valuation.facts(fields);
        audit::compare_claim(
            rules,
            value,
            &self.statement,
            claim,
            &cases,
            found.is_none(),
            budget,
        )?;
        Ok(found)
    }

    fn winning_moves(
        &self,
        _: &LoadedRules,
        _: Player,
        fields: &[Datum],
        target: u64,
        most: usize,
        budget: &Budget,
    ) -> Attempt<WinningMoves> {
        let work = Work::new(budget);
        let space = Space { numeration: Numeration::BINARY, work: &work };
        let outside = || Stop::declined("the proof does not cover this position");
        let [Datum::Tuple(tuple)] = fields else { return Err(outside()) };
        let totals = self.valuation.totals(tuple).ok_or_else(outside)?;
        if target != 0 && self.valuation.kind != ValueKind::Grundy {
            return Err(Stop::declined("the proof has no Grundy values"));
        }
        if has(&self.ended, &totals) || self.valuation.function.at(&totals) == Some(target) {
            return Ok(WinningMoves { moves: Vec::new(), complete: true });
        }
        let items: Vec<_> = self.valuation.coordinates.of(tuple).flatten().collect();
        match &self.play {
            Play::Local(windows, strategy) => {
                let adder = &self.valuation.adder;
                Picker { space, windows, strategy, adder, tuple, coordinates: &items, target, most }
                    .moves()
            }
            Play::AtOnce(game, strategy) => game.winning_moves(space, strategy, &items, most),
        }
    }

    fn listing(&self, Naming { prefix, fields }: Naming, _: &Budget) -> Attempt<Listing> {
        let (Valuation { kind, coordinates, .. }, field) = (&self.valuation, &fields[0]);
        let (least, conversion) = (coordinates.least(), coordinates.conversion(field));
        let negation = if *kind == ValueKind::Grundy { "" } else { "not " };
        let source = format!(
            "def {prefix}_covers({field}):\n{conversion}    return len({field}) > 0 and min({field}) >= {least}\n\n\
             def {prefix}_value({field}):\n{conversion}    return {negation}({})\n",
            self.formula
        );
        Ok(Listing { source, kind: *kind })
    }

    fn method(&self) -> String {
        let folds = self.valuation.adder.summary.folds.len();
        let over = if let Coordinates::Gaps { .. } = self.valuation.coordinates {
            "gaps"
        } else {
            "items"
        };
        format!("induction on {folds} fold{} over the {over}", if folds == 1 { "" } else { "s" })
    }
}
