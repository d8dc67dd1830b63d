//! A rules file, ready for questions. Each job adds its method in its own module.

use std::path::Path;

use winnable_core::text;
use winnable_rules::ParsedRules;

use crate::{Limits, Result};

/// Far above what the front end accepts. It only keeps a wrong path from filling the memory.
const LARGEST_FILE: u64 = 16 << 20;

/// A game, as a rules file describes it. Nothing in the file runs until a question is asked.
///
/// ```
/// # use winnable_api as winnable;
/// use winnable::{Limits, Outcome, Question, Rules};
///
/// let rules = Rules::parse("def moves(n):\n    yield from range(max(n - 3, 0), n)")?;
/// let solution = rules.solve(&Question::new().set("n", 20), &Limits::default())?;
/// assert_eq!(solution.outcome(), Outcome::Loss);
/// # Ok::<(), winnable::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rules {
    #[doc(hidden)]
    pub parsed: ParsedRules,
}

impl Rules {
    /// Reads and checks a rules file, in UTF-8, GBK or another common encoding.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_within(path.as_ref(), &Limits::default())
    }

    #[doc(hidden)]
    pub fn load_within(path: &Path, limits: &Limits) -> Result<Self> {
        let budget = limits.start();
        Ok(Self {
            parsed: ParsedRules::parse_within(text::read_file(path, LARGEST_FILE)?, &budget)?,
        })
    }

    /// Checks the text of a rules file.
    pub fn parse(source: &str) -> Result<Self> {
        Ok(Self { parsed: ParsedRules::parse(text::decode("<rules>", source.as_bytes())?)? })
    }

    /// The names that a question gives values to: the inputs of `start`, or else the fields.
    pub fn inputs(&self) -> &[String] {
        self.parsed.inputs.as_deref().unwrap_or(self.fields())
    }

    /// The parameters of `moves`, without `turn`.
    pub fn fields(&self) -> &[String] {
        &self.parsed.fields
    }

    /// The top-level names that a question may replace.
    pub fn constants(&self) -> &[String] {
        &self.parsed.constants
    }
}
