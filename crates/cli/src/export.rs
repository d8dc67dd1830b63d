//! `winnable export`: a rules file with a `main`, as a program for a judge.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use winnable_api::{Language, Question, Result};
use winnable_core::Error;
use winnable_core::text::printable;

use super::common::{LimitArgs, finish_output};
use super::question::load_rules;
use super::{Status, progress};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  winnable export take.py --lang cpp > a.cpp
  winnable export take.py -o a.py")]
pub(super) struct Args {
    /// The rules file, which has a `main`
    rules: PathBuf,
    /// The program's language [default: that of the output file's extension]
    #[arg(long, value_parser = language_parser(), required_unless_present = "output")]
    lang: Option<Language>,
    /// Write the program to this file, in UTF-8, which PowerShell's `>` does not
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Where nothing is proved, use a formula that is only checked
    #[arg(long)]
    conjecture: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

fn language_parser() -> impl TypedValueParser<Value = Language> {
    let names = [PossibleValue::new("cpp").alias("c++"), PossibleValue::new("python").alias("py")];
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

fn language_of(path: &Path) -> Result<Language> {
    match path.extension().and_then(|it| it.to_str()) {
        Some("cpp" | "cc" | "cxx") => Ok(Language::Cpp),
        Some("py") => Ok(Language::Python),
        _ => Err(Error::input(format!("cannot tell the language of {}", path.display()))
            .with_help("add `--lang cpp` or `--lang python`")
            .into()),
    }
}

pub(super) fn run(args: Args) -> Result<Status> {
    let limits = args.limits.limits().started();
    let path = args.output.filter(|path| path.as_os_str() != "-");
    let language =
        args.lang.map_or_else(|| language_of(path.as_deref().unwrap_or("-".as_ref())), Ok)?;
    let real = |path: &Path| path.canonicalize().ok();
    if path.as_deref().and_then(real).is_some_and(|it| Some(it) == real(&args.rules)) {
        return Err(Error::input("the program would overwrite the rules file")
            .with_help("give `-o` another name")
            .into());
    }
    let question = Question::new().conjecture(args.conjecture);
    let export = load_rules(&args.rules, &limits)?.export(language, &question, &limits)?;
    progress::clear();
    match path {
        Some(path) => std::fs::write(&path, export.source())
            .map_err(|error| Error::input(format!("cannot write {}: {error}", path.display())))?,
        None => {
            finish_output(super::run::shown(io::stdout()).write_all(export.source().as_bytes()))?
        }
    }
    for warning in export.warnings() {
        let _ = writeln!(io::stderr(), "warning: {}", printable(&warning));
    }
    Ok(Status::Answered)
}
