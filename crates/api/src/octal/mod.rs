//! Grundy values of octal games, and their periods with proof.
//!
//! ```
//! # use winnable_api as winnable;
//! use winnable::Limits;
//! use winnable::octal::{self, Question};
//!
//! let question = Question::new().heap(10u64.pow(18));
//! let kayles = octal::solve("0.77", &question, &Limits::default())?;
//! assert_eq!((kayles.period(), kayles.preperiod()), (Some(12), Some(71)));
//! assert_eq!(kayles.grundy(), Some(1));
//! assert!(kayles.values().take(5).eq([0, 1, 2, 3, 1]));
//! # Ok::<(), winnable::Error>(())
//! ```

mod heap;
mod solution;

use winnable_core::Error;
use winnable_families::octal::{Code, Reach, Sequence};

use crate::{Limits, Result};
pub use heap::Heap;
pub use solution::Solution;

const USUAL_LAST_HEAP: usize = 1_000_000;

/// A heap up to this size is computed if no period turns up.
const LARGEST_COMPUTED_HEAP: usize = 100_000_000;

/// How far to look for a period, and which heap to answer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Question {
    heap: Option<Heap>,
    up_to: Option<usize>,
}

impl Question {
    /// A question with no options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also finds the Grundy value of this heap. The search for a period then goes as far as the
    /// heap, and beyond it only while that takes little work.
    pub fn heap(mut self, heap: impl Into<Heap>) -> Self {
        self.heap = Some(heap.into());
        self
    }

    /// Looks for a period up to this heap, instead of a million.
    pub fn up_to(mut self, heap: u64) -> Self {
        self.up_to = Some(heap.try_into().unwrap_or(usize::MAX));
        self
    }

    fn reach(&self) -> Reach {
        let computed = self.heap.as_ref().and_then(Heap::small);
        let surely = self.up_to.or(computed.filter(|&heap| heap <= LARGEST_COMPUTED_HEAP));
        Reach {
            surely: surely.unwrap_or(USUAL_LAST_HEAP),
            if_cheap: self.up_to.unwrap_or(USUAL_LAST_HEAP),
        }
    }
}

/// Computes the game with this code, such as `0.77`, `.137` or `4.3`, until a period is proved.
///
/// It is an error if the heap asked for lies beyond the search and no period was proved.
pub fn solve(code: &str, question: &Question, limits: &Limits) -> Result<Solution> {
    let code: Code = code.parse()?;
    let sequence = Sequence::compute(&code, question.reach(), &limits.start())?;
    let searched = sequence.values.len() - 1;
    Solution::new(&code, sequence, question).ok_or_else(|| {
        let message = format!("no period of {code} is proved by the heaps up to {searched}");
        let error =
            Error::input(message).note("the heap asked for is larger, so its value is unknown");
        error.with_help("look further with --up-to").into()
    })
}
