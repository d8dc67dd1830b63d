//! The questions of a script, answered from a conjecture where that is allowed and needed.

use std::rc::Rc;

use winnable_core::{Budget, Outcome, Player, Result, Score};
use winnable_rules::{Constants, Datum, Oracle, ir};

use super::{Answered, Asked, Conjecture, Conjectures};
use crate::Rules;

pub(crate) struct Conjecturing<'a> {
    exact: &'a mut dyn Oracle,
    conjectures: Conjectures,
    /// If not, a formula is only offered at a limit.
    may_answer: bool,
    budget: &'a Budget,
    /// Each formula that has answered, and how many times.
    pub used: Vec<(Rc<Conjecture>, u64)>,
}

impl<'a> Conjecturing<'a> {
    pub fn new(
        exact: &'a mut dyn Oracle,
        rules: &Rules,
        may_answer: bool,
        budget: &'a Budget,
    ) -> Self {
        Self { exact, conjectures: Conjectures::new(rules), may_answer, budget, used: Vec::new() }
    }
}

impl Oracle for Conjecturing<'_> {
    fn choose(&mut self, constants: Constants) -> Constants {
        self.exact.choose(constants)
    }

    fn ask(
        &mut self,
        wanted: ir::Asked,
        constants: &Constants,
        turn: Player,
        values: &[Datum],
    ) -> Result<Datum> {
        let inputs = self.conjectures.rules.parsed.inputs.as_ref();
        let uses_start = inputs.is_some_and(|inputs| inputs.len() == values.len());
        let asked = || {
            let (constants, parts) = (constants.to_vec(), vec![values.to_vec()]);
            Ok(Asked { constants, parts, uses_start, turn, grundy: wanted == ir::Asked::Grundy })
        };
        let mut exact = || self.exact.ask(wanted, constants, turn, values);
        if wanted == ir::Asked::WinningMoves {
            return exact();
        } else if !self.may_answer {
            return Conjectures::offering(&self.conjectures.rules, asked, self.budget, exact);
        }
        let (facts, conjecture) =
            match self.conjectures.unless_exact(asked, self.budget, &mut exact)? {
                Answered::Exactly(answer) => return Ok(answer),
                Answered::ByConjecture(facts, conjecture) => (facts, conjecture),
            };
        let answer = match (wanted, facts.grundy, facts.score) {
            (ir::Asked::Wins, ..) => Datum::Bool(facts.outcome == Some(Outcome::Win)),
            (ir::Asked::Loses, ..) => Datum::Bool(facts.outcome == Some(Outcome::Loss)),
            (ir::Asked::Draws, ..) => Datum::Bool(facts.outcome == Some(Outcome::Draw)),
            (ir::Asked::Grundy, Some(grundy), _) => Datum::Int(grundy as i64),
            (ir::Asked::Score, _, Some(Score::Points(points))) => Datum::Int(points),
            _ => return exact(),
        };
        match self.used.iter_mut().find(|(known, _)| Rc::ptr_eq(known, &conjecture)) {
            Some((_, count)) => *count += 1,
            None => self.used.push((conjecture, 1)),
        }
        Ok(answer)
    }
}
