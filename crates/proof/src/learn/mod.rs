//! Guesses at the values of every position, from those of small ones. Nothing here is trusted.

mod grid;
mod moves;
mod rays;
mod resume;
mod slopes;
mod table;
mod tree;

pub(crate) use grid::{Grid, Grids};
pub(crate) use rays::Rays;
pub(crate) use resume::{NEAR, resume};
pub(crate) use slopes::Slopes;
pub(crate) use table::LabelTable;
pub(crate) use tree::Trees;

use winnable_core::Attempt;

use crate::automaton::Space;
use crate::kernel::Values;

pub(crate) trait Learner {
    /// Values for each region that fit the table. `None` if it has no guess of its kind.
    fn guess(&mut self, space: Space, table: &mut LabelTable) -> Attempt<Option<Vec<Values>>>;

    /// The last guess is wrong at this point or one move after it, and the point is now solved.
    fn refute(&mut self, region: usize, point: &[u64]);
}
