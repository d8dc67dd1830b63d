//! `winnable completions` and `winnable manual`, both made from the definitions of the commands.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use winnable_api::Result;

use super::common::finish_output;
use super::{Cli, Status};

const EXIT_STATUS: &str = "\
.SH \"EXIT STATUS\"
.TP\n0\nAnswered, whoever wins.
.TP\n1\nA counterexample was found.
.TP\n2\nBad input or usage.
.TP\n3\nA time or memory limit was reached.
.TP\n130\nInterrupted.
";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(winnable completions bash)")]
pub(super) struct Completions {
    shell: Shell,
}

pub(super) fn completions(Completions { shell }: Completions) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "winnable", &mut script);
    finish_output(io::stdout().write_all(&script)).map(|()| Status::Answered)
}

pub(super) fn manual() -> Result<Status> {
    finish_output(write_manual(&mut io::stdout().lock())).map(|()| Status::Answered)
}

/// One page, with a section for each command.
fn write_manual(out: &mut dyn Write) -> io::Result<()> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let page = Man::new(program.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    for command in program.get_subcommands() {
        let (page, mut text) = (Man::new(command.clone()), Vec::new());
        page.render_description_section(&mut text)?;
        page.render_synopsis_section(&mut text)?;
        page.render_options_section(&mut text)?;
        if command.get_after_help().is_some() {
            writeln!(text, ".nf")?;
            page.render_extra_section(&mut text)?;
            writeln!(text, ".fi")?;
        }
        let text = String::from_utf8_lossy(&text);
        let text = text
            .replace(".SH DESCRIPTION\n", "")
            .replace(".SH EXTRA", ".PP")
            .replace(".SH ", ".SS ");
        write!(out, ".SH \"WINNABLE {}\"\n{text}", command.get_name().to_uppercase())?;
    }
    out.write_all(EXIT_STATUS.as_bytes())
}
