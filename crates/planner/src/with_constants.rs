//! A proof about lifted rules, read with one choice of the constants.

use std::rc::Rc;

use winnable_core::{Attempt, Budget, Player, Stop};
use winnable_proof::{Proof, WinningMoves};
use winnable_rules::{Datum, Expression, Facts, LoadedRules};

use crate::proofs::Proved;

pub(crate) struct WithConstants {
    pub proved: Rc<Proved>,
    pub lifted: LoadedRules,
    pub constants: Vec<Datum>,
}

impl Proof for WithConstants {
    fn value(&self, turn: Player, fields: &[Datum]) -> Option<Facts> {
        self.proved.proof.value(turn, &[fields, &self.constants].concat())
    }

    fn counterexample(
        &self,
        _: &LoadedRules,
        _: &Expression,
        _: &Budget,
    ) -> Attempt<Option<Vec<Datum>>> {
        Err(Stop::declined("this proof was made for a position, and not for a statement"))
    }

    fn winning_moves(
        &self,
        _: &LoadedRules,
        turn: Player,
        fields: &[Datum],
        target: u64,
        most: usize,
        budget: &Budget,
    ) -> Attempt<WinningMoves> {
        let lifted = [fields, &self.constants].concat();
        let mut found =
            self.proved.proof.winning_moves(&self.lifted, turn, &lifted, target, most, budget)?;
        found
            .moves
            .iter_mut()
            .flat_map(|it| &mut it.parts)
            .for_each(|part| part.truncate(fields.len()));
        Ok(found)
    }

    fn method(&self) -> String {
        self.proved.proof.method()
    }
}
