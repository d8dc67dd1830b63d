//! `run`: a rules file's `main`, on a judge's input.

use std::fmt;
use std::io::{self, Read, Write};

use winnable_core::Budget;
use winnable_planner::Queries;
use winnable_rules::World;

use crate::claims::{Conjecture, Conjecturing};
use crate::solve::Explanation;
use crate::{Limits, Question, Result, Rules};

impl Rules {
    /// Runs the file's `main`, which reads `input` and prints to `output`. What it printed before
    /// an error is written too. Of the question, only the options count.
    ///
    /// ```
    /// # use winnable_api as winnable;
    /// use winnable::{Limits, Question, Rules};
    ///
    /// let rules = Rules::parse(
    ///     "
    /// def moves(n):
    ///     yield from range(max(n - 3, 0), n)
    ///
    /// def main():
    ///     for word in input().split():
    ///         print('First' if wins(int(word)) else 'Second')",
    /// )?;
    /// let mut output = Vec::new();
    /// rules.run(&Question::new(), "7 8".as_bytes(), &mut output, &Limits::default())?;
    /// assert_eq!(output, b"First\nSecond\n");
    /// # Ok::<(), winnable::Error>(())
    /// ```
    pub fn run(
        &self,
        question: &Question,
        mut input: impl Read,
        mut output: impl Write,
        limits: &Limits,
    ) -> Result<Run> {
        self.run_within(question, (&mut input, &mut output, &mut io::stderr()), &limits.start())
    }

    #[doc(hidden)]
    pub fn run_within(
        &self,
        question: &Question,
        (input, output, errors): (&mut dyn Read, &mut dyn Write, &mut dyn Write),
        budget: &Budget,
    ) -> Result<Run> {
        let main = self.parsed.script("main", budget)?;
        let mut oracle = Queries::new(&self.parsed, question.backend.internal(), budget);
        let mut rng = fastrand::Rng::with_seed(0);
        let random = &mut |bound| Ok(rng.u64(..bound));
        let mut asked = Conjecturing::new(&mut oracle, self, question.conjecture, budget);
        main.run(&[], World { input, output, errors, random, oracle: &mut asked }, budget)?;
        let conjectures: Vec<_> =
            asked.used.into_iter().map(|(it, n)| ((*it).clone(), n)).collect();
        let (exact, loads) = oracle.counts();
        let questions = exact + conjectures.iter().map(|(_, count)| count).sum::<u64>();
        let explanation = oracle.report().filter(|_| question.explain).map(Explanation::from);
        Ok(Run { questions, loads, conjectures, explanation, is_explained: question.explain })
    }
}

/// What a run of `main` asked. It prints as what `winnable run` adds on standard error.
#[derive(Clone, Debug)]
pub struct Run {
    questions: u64,
    loads: u64,
    /// Each formula that is only checked, and how many answers came from it.
    conjectures: Vec<(Conjecture, u64)>,
    /// Of the last choice of constants.
    explanation: Option<Explanation>,
    is_explained: bool,
}

impl Run {
    /// How many times `wins` and its kin were called.
    pub fn questions(&self) -> u64 {
        self.questions
    }

    /// How many of the answers came from a formula that is only checked.
    pub fn conjectured(&self) -> u64 {
        self.conjectures.iter().map(|(_, count)| count).sum()
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conjectures = self.conjectures.iter().map(|(conjecture, count)| {
            format!(
                "For {count} of {} answers, no exact method ended in time.\n{conjecture}",
                self.questions
            )
        });
        f.write_str(&conjectures.collect::<Vec<_>>().join("\n"))?;
        if !self.is_explained {
            return Ok(());
        }
        f.write_str(if self.conjectures.is_empty() { "" } else { "\n" })?;
        write!(f, "Questions asked: {}.", self.questions)?;
        if self.loads > 1 {
            write!(
                f,
                " The rules were loaded {} times. For the last choice of constants:",
                self.loads
            )?;
        }
        self.explanation.iter().try_for_each(|explanation| write!(f, "\n{explanation}"))
    }
}
