//! Octal games: Grundy values heap by heap, until a period is proved.

mod code;
mod mex;
mod sparse;
#[cfg(test)]
mod tests;
mod window;

use winnable_core::{Budget, Error, Repetition, Reservation, Result};

pub use code::Code;
use mex::{Heaps, Mex};
use sparse::Rare;

/// The values of the first heaps, and their period once it is proved.
pub struct Sequence {
    pub values: Vec<u16>,
    pub period: Option<Repetition>,
    _memory: Reservation,
}

/// How far to go if no period turns up.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// Every heap up to this one.
    pub surely: usize,
    /// Then on to this one, if that takes little work.
    pub if_cheap: usize,
}

/// In pairs of heaps marked, of which a core does about one in a nanosecond.
const LITTLE_WORK: u64 = 200_000_000;

impl Sequence {
    pub fn compute(code: &Code, reach: Reach, budget: &Budget) -> Result<Self> {
        let mut memory = budget.reservation("the list of Grundy values");
        let (mut values, mut rare, mut mex) = (Vec::new(), Rare::new(budget), Mex::new());
        let (mut reversed, mut meter, mut work) = (Vec::new(), budget.meter(), 0);
        loop {
            // Stages that grow by an eighth keep the total cost of the looks between them linear.
            let done = values.len();
            let last = if done <= reach.surely { reach.surely } else { reach.if_cheap };
            let stage = (done / 8 + 32).min((last - done).saturating_add(1));
            memory.make_room(&mut values, stage)?;
            reversed.clear();
            memory.make_room(&mut reversed, done + stage)?;
            reversed.resize(stage, 0);
            reversed.extend(values.iter().rev());
            for (heap, slot) in (done..).zip((0..stage).rev()) {
                let heaps = Heaps { rising: &values, falling: &reversed[slot + 1..] };
                let (value, steps) = mex.next(code, heaps, &rare);
                let value = u16::try_from(value).map_err(|_| too_large(heap))?;
                values.push(value);
                reversed[slot] = value;
                rare.note(heap, value)?;
                work += steps;
                if meter.due(1 + steps / 16) {
                    budget.progress("heaps", heap as u64, Some(last as u64))?;
                }
            }
            let period = Repetition::proved(&values, code.uniform_moves(), budget)?;
            let goes_on = values.len() <= reach.surely
                || (values.len() <= reach.if_cheap && work < LITTLE_WORK);
            if period.is_some() || !goes_on {
                return Ok(Self { values, period, _memory: memory });
            }
            rare.review(code, &values)?;
        }
    }
}

fn too_large(heap: usize) -> Error {
    Error::input(format!("the Grundy value of heap {heap} is above the limit of {}", u16::MAX))
}
