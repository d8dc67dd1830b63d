//! The back ends that a caller may choose.

use std::fmt;
use std::str::FromStr;

use winnable_core::Error;

/// How the rules are run. Answers never depend on it.
///
/// It parses from, and displays as, its name on the command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Whichever is faster for the question.
    #[default]
    Auto,
    /// The interpreter, which starts at once and runs on every processor.
    Interpreter,
    /// Native code, compiled for the question.
    Native,
}

impl Backend {
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::Auto, Self::Interpreter, Self::Native];

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Interpreter => "interpreter",
            Self::Native => "native",
        }
    }

    #[doc(hidden)]
    pub fn internal(self) -> winnable_planner::Backend {
        match self {
            Self::Auto => winnable_planner::Backend::Auto,
            Self::Interpreter => winnable_planner::Backend::Interpreter,
            Self::Native => winnable_planner::Backend::Native,
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Backend {
    type Err = crate::Error;

    fn from_str(name: &str) -> crate::Result<Self> {
        Self::ALL.into_iter().find(|backend| backend.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            let error = Error::input(format!("no back end is called `{name}`"));
            error.note(format!("they are {names}")).into()
        })
    }
}
