//! Inputs that are made from a size and a sequence of random choices.
//!
//! Any sequence makes a valid input. So an input is varied and shrunk by editing its choices and
//! making it again, with no knowledge of its format. The idea is that of Hypothesis (MacIver and
//! Donaldson, "Test-Case Reduction via Test-Case Generation", 2020).

mod edits;
mod growth;
mod scripts;
mod variations;

use std::collections::HashSet;
use std::rc::Rc;

use fastrand::Rng;
use winnable_api::limits::SECOND;
use winnable_core::{Allowance, Budget, Error, ErrorKind, Outcome, Reservation, Result};
use winnable_rules::Datum;

use super::{Caveat, Subject};
use edits::Edit;
pub(crate) use scripts::Scripts;

const USUAL_SIZE: u64 = 10_000;

/// An input that takes longer than this to answer is out of reach.
const STEPS_FOR_A_CASE: u64 = 4 * SECOND;

/// Gives an int below its argument.
pub(crate) type Choose<'a> = &'a mut dyn FnMut(u64) -> Result<u64>;

/// What makes the inputs, and knows their answers.
pub(crate) trait Source {
    /// What it needs besides the text.
    type Made;

    /// `None` if these choices make no input.
    fn make(&mut self, size: u64, choose: Choose) -> Result<Option<(String, Self::Made)>>;

    fn answer(&mut self, input: &str, made: &Self::Made) -> Result<(String, Outcome)>;

    /// The fields before and after a winning move, in the position that was answered last.
    fn winning_move(&mut self, made: &Self::Made) -> Result<Option<[Vec<Datum>; 2]>>;

    /// Looks for a proof that takes in that position, if later inputs are likely to gain from it.
    fn prove(&mut self, made: &Self::Made) -> Result<()>;

    fn reason(&mut self, made: &Self::Made) -> Result<String>;

    fn advice(&self, _output: &str) -> Option<String> {
        None
    }
}

#[derive(Clone, Copy, Debug)]
struct Choice {
    value: u64,
    bound: u64,
}

/// An input that is yet to be answered.
struct Draft<M> {
    size: u64,
    choices: Vec<Choice>,
    input: String,
    made: M,
}

pub(crate) struct Case<M> {
    draft: Draft<M>,
    expected: String,
    outcome: Outcome,
}

pub(crate) struct Drawn<'a, S> {
    source: S,
    /// The largest size, if the user chose it.
    wanted: Option<u64>,
    /// The largest size of an input so far.
    reached: u64,
    is_out_of_reach: bool,
    /// The steps that have gone into finding winning moves.
    steps_for_moves: u64,
    /// The inputs that have been handed out.
    seen: HashSet<String>,
    /// The count of steps at which shrinking is to stop.
    shrinks_until: Option<u64>,
    rng: Rng,
    memory: Reservation,
    budget: &'a Budget,
}

impl<M> Draft<M> {
    fn values(&self) -> Vec<u64> {
        self.choices.iter().map(|choice| choice.value).collect()
    }
}

impl<'a, S: Source> Drawn<'a, S> {
    pub fn new(source: S, size: Option<u64>, seed: u64, budget: &'a Budget) -> Self {
        Self {
            source,
            wanted: size,
            reached: 0,
            is_out_of_reach: false,
            steps_for_moves: 0,
            seen: HashSet::new(),
            shrinks_until: None,
            rng: Rng::with_seed(seed),
            memory: budget.reservation("the list of inputs"),
            budget,
        }
    }

    /// Makes an input from these values, as far as they fit. `more` gives any that follow.
    fn draft(
        &mut self,
        size: u64,
        values: &[u64],
        mut more: impl FnMut(&mut Rng, &[Choice], u64) -> Result<u64>,
    ) -> Result<Option<Draft<S::Made>>> {
        let (mut choices, mut memory) = (Vec::new(), self.budget.reservation("the random choices"));
        let made = self.source.make(size, &mut |bound| {
            let value = match values.get(choices.len()) {
                Some(&value) => value.min(bound - 1),
                None => more(&mut self.rng, &choices, bound)?,
            };
            memory.make_room(&mut choices, 1)?;
            choices.push(Choice { value, bound });
            Ok(value)
        })?;
        Ok(made.map(|(input, made)| Draft { size, choices, input, made }))
    }

    fn answered(&mut self, draft: Draft<S::Made>) -> Result<Rc<Case<S::Made>>> {
        let (expected, outcome) = self.source.answer(&draft.input, &draft.made)?;
        Ok(Rc::new(Case { draft, expected, outcome }))
    }

    /// `None` if the work takes too many steps, or too much memory.
    fn within<T>(
        &mut self,
        steps: u64,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.budget.within(Allowance::at_most(steps, 0.4), || work(self)) {
            Err(limit) if limit.kind() == ErrorKind::MemoryLimit => Ok(None),
            done => done,
        }
    }
}

impl<S: Source> Subject for Drawn<'_, S> {
    type Case = Rc<Case<S::Made>>;
    type Edit = Edit;

    const LISTS_SMALL_INPUTS: bool = false;

    fn small(&mut self, count: usize) -> Result<(Vec<Self::Case>, bool)> {
        Ok((self.small_cases(count.div_ceil(2))?, false))
    }

    fn large(&mut self, count: usize, _: &mut Rng) -> Result<Vec<Self::Case>> {
        self.large_cases(count)
    }

    fn edits(&self, case: &Self::Case) -> Vec<Edit> {
        edits::all(&case.draft)
    }

    fn apply(&mut self, case: &Self::Case, edit: &Edit) -> Result<Option<Self::Case>> {
        const STEPS_TO_SHRINK: u64 = 20 * SECOND;
        let now = self.budget.steps();
        if now > *self.shrinks_until.get_or_insert(now + STEPS_TO_SHRINK) {
            return Err(Error::input("shrinking takes too long"));
        }
        let smaller = self.within(STEPS_FOR_A_CASE, |this| {
            this.edited(&case.draft, edit)?.map(|draft| this.answered(draft)).transpose()
        });
        match smaller {
            Err(error) if !error.is_limit() => Ok(None),
            smaller => smaller.map(Option::flatten),
        }
    }

    fn input(&mut self, case: &Self::Case) -> Result<String> {
        Ok(case.draft.input.clone())
    }

    fn answer(&mut self, case: &Self::Case) -> Result<(String, Outcome)> {
        Ok((case.expected.clone(), case.outcome))
    }

    fn reason(&mut self, case: &Self::Case) -> Result<String> {
        self.source.reason(&case.draft.made)
    }

    fn advice(&self, case: &Self::Case, output: &str) -> Option<String> {
        let size = case.draft.size;
        let is_large = self.wanted.is_none() && size > growth::LARGEST_SMALL;
        self.source.advice(output).or_else(|| {
            is_large.then(|| {
                format!(
                    "It was made at size {size}. If it is past the problem's limits, lower --size."
                )
            })
        })
    }

    fn caveat(&self) -> Option<Caveat> {
        let reached = self.reached;
        let stop = || {
            format!("Sizes stop at {reached}: larger inputs take too long to make or to answer.")
        };
        match self.wanted {
            _ if self.seen.len() == 1 && !self.is_out_of_reach && self.reached > 1 => {
                Some(Caveat::unvaried("Every input was the same. Draw its values with `random`."))
            }
            Some(_) => self.is_out_of_reach.then(|| Caveat::unreached(stop())),
            None if self.is_out_of_reach => Some(Caveat::remark(stop())),
            None => Some(Caveat::remark(format!("Sizes went up to {reached}; --size sets that."))),
        }
    }
}
