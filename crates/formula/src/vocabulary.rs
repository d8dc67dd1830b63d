//! What the rules file itself offers a formula: its constants and its functions.

use std::fmt;
use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub constants: Vec<Constant>,
    pub helpers: Vec<Rc<Helper>>,
    /// Letters that the rules name together, as they would the vowels.
    pub classes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    pub name: String,
    pub value: i64,
}

/// A function of the rules file.
pub struct Helper {
    pub name: String,
    pub takes: Takes,
    pub gives: Gives,
    /// Gets the ints, or the items of the sequence. `None` where the function fails.
    pub call: Box<Call>,
}

pub type Call = dyn Fn(&[i64]) -> Option<i64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// This many ints.
    Ints(usize),
    /// The tuple or string at this place in a row.
    Sequence(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    Int,
    Truth,
    /// A collection, of which a formula takes the length.
    Items,
}

impl PartialEq for Helper {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.takes) == (&other.name, other.takes)
    }
}

impl Eq for Helper {}

impl fmt::Debug for Helper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
