//! The flags that every command shares, and the printing of an answer.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use clap::Args;
use serde::Serialize;
use winnable_api::limits::size;
use winnable_api::{Limits, Result};
use winnable_core::Error;
use winnable_core::text::Printable;

use super::progress;

#[derive(Args)]
#[command(next_help_heading = "Output and limits")]
pub(super) struct Common {
    /// Print the answer as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Output and limits")]
pub(super) struct LimitArgs {
    /// Use at most this many threads [default: every core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Give up after this long, with exit status 3
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time_limit: Option<Duration>,
    /// Give up before using more, such as 200M or 8G [default: half of the available memory]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<u64>,
}

impl LimitArgs {
    /// The limits asked for, with progress shown if standard error is a terminal.
    pub fn limits(&self) -> Limits {
        let mut limits = progress::shown(Limits::default());
        if let Some(time) = self.time_limit {
            limits = limits.time(time);
        }
        if let Some(bytes) = self.memory_limit {
            limits = limits.memory(bytes);
        }
        if let Some(threads) = self.threads {
            limits = limits.threads(threads.into());
        }
        limits
    }
}

impl Common {
    pub fn limits(&self) -> Limits {
        self.limits.limits()
    }

    /// Prints `answer` and a newline, as JSON or for people.
    pub fn print(&self, answer: &(impl Serialize + Display)) -> Result<()> {
        progress::clear();
        let mut out = output();
        let written = if self.json {
            serde_json::to_writer(&mut out, answer).map_err(io::Error::from)
        } else {
            write!(out, "{answer}")
        };
        finish_output(written.and_then(|()| writeln!(out)).and_then(|()| out.flush()))
    }
}

/// Standard output, for anything that may hold a user's text.
pub(super) fn output() -> impl Write {
    io::BufWriter::with_capacity(1 << 16, Printable::new(io::stdout().lock()))
}

/// A reader that has seen enough, as `head` has, is no error.
pub(super) fn finish_output(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::input(format!("cannot write the output: {error}")).into())
        }
        _ => Ok(()),
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().trim_end_matches('s').parse::<f64>().ok().filter(|&s| s > 0.0);
    let time = seconds.map(|s| Duration::try_from_secs_f64(s).unwrap_or(Duration::MAX));
    time.ok_or_else(|| "expected a positive number of seconds, such as 10 or 0.5".into())
}
