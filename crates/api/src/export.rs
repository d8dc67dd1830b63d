//! `export`: a rules file with a `main`, as a program for a judge.

use std::fmt;
use std::str::FromStr;

use winnable_export::Asked;

use crate::claims::{Conjecture, Shortcuts};
use crate::{Error, Limits, Question, Result, Rules};

/// A language that judges accept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// C++17 that also builds as C++11.
    Cpp,
    /// Python 3.8, which also runs on PyPy.
    Python,
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "cpp" | "c++" => Ok(Self::Cpp),
            "python" | "py" => Ok(Self::Python),
            _ => Err(winnable_core::Error::input(format!("cannot export to {name:?}"))
                .with_help("use `cpp` or `python`")
                .into()),
        }
    }
}

impl Rules {
    /// The file as one program that needs only the standard library. Of the question, only
    /// [`Question::conjecture`] counts.
    ///
    /// ```
    /// # use winnable_api as winnable;
    /// use winnable::{Language, Limits, Question, Rules};
    ///
    /// let rules = Rules::parse(
    ///     "
    /// def moves(n):
    ///     yield from range(max(n - 3, 0), n)
    ///
    /// def main():
    ///     print('First' if wins(int(input())) else 'Second')",
    /// )?;
    /// let export = rules.export(Language::Cpp, &Question::new(), &Limits::default())?;
    /// assert!(export.source().contains("int main()"));
    /// # Ok::<(), winnable::Error>(())
    /// ```
    pub fn export(
        &self,
        language: Language,
        question: &Question,
        limits: &Limits,
    ) -> Result<Export> {
        let budget = limits.start();
        // What `run` would refuse before it reads anything is refused here too.
        self.parsed.script("main", &budget)?;
        self.parsed.load(&[], &budget)?;
        let language = match language {
            Language::Cpp => winnable_export::Language::Cpp,
            Language::Python => winnable_export::Language::Python,
        };
        let questions = winnable_export::questions(&self.parsed)?;
        let found = Shortcuts::find(self, &questions, question.conjecture, &budget)?;
        let with = |found: Shortcuts| -> Result<Export> {
            let program = winnable_export::export(&self.parsed, language, &found.knowledge)?;
            let searches = program.searches && !found.are_complete;
            let tries_moves = questions.calls.iter().any(|it| it.asked == Asked::WinningMoves);
            Ok(Export {
                source: program.source,
                searches,
                tries_moves,
                conjecture: found.conjecture,
            })
        };
        // A shortcut may not fit in the size that judges take, or in the types of C++.
        with(found).or_else(|_| with(Shortcuts::default()))
    }
}

/// A program to submit. It prints as its source.
#[derive(Clone, Debug)]
pub struct Export {
    source: String,
    searches: bool,
    tries_moves: bool,
    conjecture: Option<Conjecture>,
}

impl Export {
    /// The whole program. Its first comment says where its answers come from.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether it needs search, which can be too slow, for ordinary input. Beside a proof it still
    /// searches what that leaves out, such as a negative heap.
    pub fn searches(&self) -> bool {
        self.searches
    }

    /// What `winnable export` says of it on standard error.
    pub fn warnings(&self) -> Vec<String> {
        let search = "the program searches, which may be too slow for the problem's largest inputs";
        let guess = self.conjecture.iter().map(|Conjecture { claim, region }| {
            format!("the program relies on {claim}, which is only checked, on {region}")
        });
        let moves = "`winning_moves` tries every move, which may be too slow where there are many";
        let slow = self.searches.then_some(search).or(self.tries_moves.then_some(moves));
        slow.map(String::from).into_iter().chain(guess).collect()
    }
}

impl fmt::Display for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}
