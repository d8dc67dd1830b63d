//! What an expression may ask about a position.

use winnable_core::{Outcome, Score};

/// What has been worked out about a position so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    pub outcome: Option<Outcome>,
    pub grundy: Option<u64>,
    pub score: Option<Score>,
    /// Known to be `None` for a draw or an endless play.
    pub plies: Option<Option<u64>>,
}
