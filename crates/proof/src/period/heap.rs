//! The moves of a game of one heap, as formulas that hold for heaps of every size.

use winnable_core::{Attempt, Budget, Place, Player, Stop};
use winnable_rules::{Datum, LoadedRules};

use crate::automaton::{Numeration, Space};
use crate::linear::{Linear, Var};
use crate::logic::{Formula, Logic};
use crate::translate::{Ground, Translator, Yield, met_at};
use crate::work::Work;

/// One `yield`: a move for each value of the loop variables that meets the guard.
pub(super) struct HeapMove {
    /// Over [`HeapRules::heap`] and the loop variables.
    pub guard: Formula,
    /// The next heap, or each part of a `split`. They may be negative.
    pub parts: Vec<Linear>,
    pub again: bool,
    pub place: Place,
    rounds: Vec<Var>,
}

/// `moves` and `result` of a game with one int field and no `turn`, at heaps of 0 or more.
pub(super) struct HeapRules {
    pub heap: Var,
    /// The guards include that `result` is `None`.
    pub moves: Vec<HeapMove>,
    /// Where `result` gives a verdict.
    pub ended: Formula,
    logic: Logic,
    work: Work,
}

impl HeapRules {
    /// Declines if the rules can fail at any heap, or have no translation there.
    pub fn read(rules: &LoadedRules, budget: &Budget) -> Attempt<Self> {
        if rules.parsed.fields.len() != 1 || rules.form.sided || rules.form.scoring {
            return Err(not_one_heap());
        }
        let (work, heap) = (Work::new(budget), Var::track(0));
        let space = Space { numeration: Numeration::BINARY, work: &work };
        let mut translator = Translator::new(rules, space)?;
        let reading = translator.read_rules(Player::First, &[Ground::Int(heap.into())])?;
        for obstacle in reading.obstacles {
            if let Some(least) =
                space.least(&translator.logic.automaton(space, &obstacle.guard)?, &[heap])?
            {
                return Err(met_at(
                    &obstacle.refusal,
                    &format!("{}={}", rules.parsed.fields[0], least[0]),
                ));
            }
        }
        let moves = reading
            .moves
            .into_iter()
            .map(|yielded| HeapMove::new(translator.place(yielded.span), yielded));
        let moves = moves.collect::<Attempt<_>>()?;
        let ended = Formula::any(reading.endings.into_iter().map(|(guard, _)| guard));
        let logic = translator.logic;
        Ok(Self { heap, moves, ended, logic, work })
    }

    /// A new variable. Like every variable, it ranges over the ints from 0 up.
    pub fn variable(&mut self) -> Var {
        self.logic.variable()
    }

    /// `formula` with the loop variables of `moves[index]` bound by "there is".
    pub fn for_some_round(&self, index: usize, formula: Formula) -> Formula {
        self.moves[index].rounds.iter().fold(formula, |formula, &round| formula.for_some(round))
    }

    /// The least values of `wanted`, by their sum and then in order, at which the formula holds
    /// for some values of its other variables. `None` if it never holds.
    pub fn least(&mut self, formula: &Formula, wanted: &[Var]) -> Attempt<Option<Vec<i64>>> {
        let space = Space { numeration: Numeration::BINARY, work: &self.work };
        let least = space.least(&self.logic.automaton(space, formula)?, wanted)?;
        Ok(least.map(|point| point.iter().map(|&int| int.try_into().unwrap_or(i64::MAX)).collect()))
    }
}

impl HeapMove {
    fn new(place: Place, Yield { guard, rounds, parts, again, .. }: Yield) -> Attempt<Self> {
        let heap = |fields: &Vec<Ground>| match &fields[0] {
            Ground::Int(form) => Ok(form.clone()),
            Ground::Fixed(Datum::Int(int)) => Ok(Linear::from(*int)),
            _ => Err(not_one_heap().at(place.clone())),
        };
        Ok(Self {
            guard,
            parts: parts.iter().map(heap).collect::<Attempt<_>>()?,
            again,
            place,
            rounds,
        })
    }
}

fn not_one_heap() -> Stop {
    Stop::declined("the periodicity theorems need an impartial game of one int, without scores")
}
