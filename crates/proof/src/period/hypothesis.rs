//! Decides from the rules themselves, never from samples, that all large heaps move alike.
//!
//! Each condition of the periodicity theorem becomes a formula that says how it could fail, and
//! the automata decide that the formula has no solution.

use winnable_core::{Attempt, Budget, Place, Stop, UniformMoves};
use winnable_rules::LoadedRules;

use super::heap::HeapRules;
use crate::linear::{Linear, Var};
use crate::logic::Formula;

/// Rules that have not settled by this heap would need too long a table.
const LARGEST_BOUND: i64 = 1 << 20;

/// `result` says nothing from the settled heap on, and no move leaves a negative heap.
pub(super) fn read(rules: &LoadedRules, budget: &Budget) -> Attempt<UniformMoves> {
    let mut reader = Reader::new(rules, budget)?;
    let (ended, heap) = (reader.rules.ended.clone(), reader.rules.heap);
    let settled = reader.bound(&ended, &[heap])?;
    reader.uniform.settled =
        settled.ok_or_else(|| Stop::declined("`result` ends the game at large heaps too"))?;
    (0..reader.rules.moves.len()).try_for_each(|index| reader.read_move(index))?;
    Ok(reader.uniform)
}

pub(super) struct Reader {
    pub rules: HeapRules,
    uniform: UniformMoves,
}

impl Reader {
    pub fn new(rules: &LoadedRules, budget: &Budget) -> Attempt<Self> {
        Ok(Self { rules: HeapRules::read(rules, budget)?, uniform: UniformMoves::default() })
    }

    /// Declines unless the move passes the turn, and leaves only smaller heaps of 0 or more.
    pub fn require_descent(&mut self, index: usize) -> Attempt<()> {
        let step = &self.rules.moves[index];
        let (heap, place) = (Linear::from(self.rules.heap), step.place.clone());
        if step.again {
            return Err(
                Stop::declined("the periodicity theorem needs the players to take turns").at(place)
            );
        }
        let stray = |part: &Linear| part.less_than(&0.into()).or(&heap.at_most(part));
        let strays = step.guard.and(&Formula::any(step.parts.iter().map(stray)));
        self.never(&strays, "this move can leave a heap that is negative or no smaller", &place)
    }

    fn read_move(&mut self, index: usize) -> Attempt<()> {
        self.require_descent(index)?;
        let step = &self.rules.moves[index];
        let (guard, parts, place) = (step.guard.clone(), step.parts.clone(), step.place.clone());
        let declined = |reason: &str| Stop::declined(reason).at(place.clone());
        let heap = Linear::from(self.rules.heap);
        let settled = match parts.len() {
            1 | 2 => self.settling(index)?,
            _ => self.bound(&guard, &[self.rules.heap])?,
        };
        let settled = settled.ok_or_else(|| match parts.len() {
            1 | 2 => declined("this move is not the same for all large heaps"),
            _ => declined("the periodicity theorem needs moves that leave one heap or two"),
        })?;

        let taken = self.rules.variable();
        let left = parts.iter().fold(Linear::from(taken), |sum, part| sum.plus(part));
        let takes = Formula::all([guard, left.equals(&heap), at_least(self.rules.heap, settled)]);
        let most_taken = self.bound(&takes, &[taken])?;
        let most_taken =
            most_taken.ok_or_else(|| declined("this move can take too many counters"))?;

        self.uniform = UniformMoves {
            settled: self.uniform.settled.max(settled),
            most_taken: self.uniform.most_taken.max(most_taken),
            splits: self.uniform.splits || parts.len() == 2,
        };
        Ok(())
    }

    /// A size from which a move of one or two parts stays the same as the heap and a part grow.
    fn settling(&mut self, index: usize) -> Attempt<Option<usize>> {
        let [heap, grown, other] = [(); 3].map(|()| self.rules.variable());
        let mut made = |more: i64| {
            let [heap, grown] = [heap, grown].map(|var| Linear::from(var).plus(&more.into()));
            self.leads(index, &heap, &grown, &other.into())
        };
        let (before, after) = (made(0), made(1));
        let changes = before.and(&after.negated()).or(&after.and(&before.negated()));
        let splits = self.rules.moves[index].parts.len() == 2;
        self.bound(&changes, &[heap, grown][..if splits { 2 } else { 1 }])
    }

    /// The move leads from heap `from` to `part`, and beside it to `other` if it is a split.
    fn leads(&mut self, index: usize, from: &Linear, part: &Linear, other: &Linear) -> Formula {
        let (step, heap) = (&self.rules.moves[index], self.rules.heap);
        let leaves = match &step.parts[..] {
            [x, y] => {
                x.equals(part).and(&y.equals(other)).or(&y.equals(part).and(&x.equals(other)))
            }
            parts => parts[0].equals(part),
        };
        let made = step.guard.and(&leaves);
        self.rules.for_some_round(index, made).and(&from.equals(&heap.into())).for_some(heap)
    }

    /// A number that no solution reaches in all of `vars` at once, if there is a modest one.
    pub fn bound(&mut self, formula: &Formula, vars: &[Var]) -> Attempt<Option<usize>> {
        let mut bound = 0;
        while bound as i64 <= LARGEST_BOUND {
            let large = Formula::all(vars.iter().map(|&var| at_least(var, bound)));
            let Some(solution) = self.rules.least(&formula.and(&large), vars)? else {
                return Ok(Some(bound));
            };
            let reached = solution.into_iter().min().unwrap_or(0).min(LARGEST_BOUND);
            bound = (reached as usize + 1).max(2 * bound);
        }
        Ok(None)
    }

    fn never(&mut self, formula: &Formula, reason: &str, place: &Place) -> Attempt<()> {
        match self.rules.least(formula, &[self.rules.heap])? {
            Some(heap) => {
                Err(Stop::declined(format!("{reason}, at heap {}", heap[0])).at(place.clone()))
            }
            None => Ok(()),
        }
    }
}

pub(super) fn at_least(var: Var, bound: usize) -> Formula {
    Linear::from(bound as i64).at_most(&var.into())
}
