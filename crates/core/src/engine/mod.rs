//! The methods that solve any [`crate::Game`].

mod cyclic_scores;
mod deepening;
mod dense_retrograde;
mod depth_first;
mod graph;
mod retrograde;
mod search;
mod values;
pub(crate) mod window;

pub use cyclic_scores::CyclicScores;
pub use deepening::Deepening;
pub use dense_retrograde::DenseRetrograde;
pub use retrograde::Retrograde;
pub use search::Search;
pub(crate) use values::for_mover;
