//! `winnable run`: a rules file's `main`, on a judge's input.

use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;

use winnable_api::{Backend, ErrorKind, Question, Result};
use winnable_core::text::{Printable, printable};

use super::common::LimitArgs;
use super::question::{backend_parser, load_rules};
use super::{Status, input, progress};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  winnable run take.py < input.txt
  winnable run take.py input.txt --explain")]
pub(super) struct Args {
    /// The rules file, which has a `main`
    rules: PathBuf,
    /// The judge's input [default: standard input]
    file: Option<PathBuf>,
    /// How to run the rules; auto takes whichever is faster
    #[arg(long, value_parser = backend_parser(), default_value_t)]
    backend: Backend,
    /// Show how the answers were found, on standard error
    #[arg(long)]
    explain: bool,
    /// Where no exact method answers soon, answer from a formula that is only checked
    #[arg(long)]
    conjecture: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

pub(super) fn run(args: Args) -> Result<Status> {
    let limits = args.limits.limits().started();
    let (rules, budget) = (load_rules(&args.rules, &limits)?, limits.start());
    let question =
        Question::new().backend(args.backend).explain(args.explain).conjecture(args.conjecture);
    let path = args.file.filter(|path| path.as_os_str() != "-");
    let mut input = Shared(input::as_it_comes(path, &budget)?);
    let (mut output, mut errors) = (shown(io::stdout()), shown(io::stderr()));
    let run = match rules.run_within(&question, (&mut input, &mut output, &mut errors), &budget) {
        // Nothing here cancels the work, so the reader has seen enough, as `head` has.
        Err(closed) if closed.kind() == ErrorKind::Interrupted => return Ok(Status::Answered),
        run => run?.to_string(),
    };
    progress::clear();
    if !run.is_empty() {
        let _ = writeln!(io::stderr(), "{}", printable(&run));
    }
    Ok(Status::Answered)
}

/// A judge gets the bytes as they were printed, and a terminal no control codes.
pub(super) fn shown(stream: impl Write + IsTerminal + 'static) -> Box<dyn Write> {
    if stream.is_terminal() { Box::new(Shared(Printable::new(stream))) } else { Box::new(stream) }
}

/// A stream that may share the terminal with the progress line.
struct Shared<S>(S);

impl<S: Read> Read for Shared<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        progress::clear();
        self.0.read(buffer).inspect(|_| progress::restart())
    }
}

impl<S: Write> Write for Shared<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        progress::clear();
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
