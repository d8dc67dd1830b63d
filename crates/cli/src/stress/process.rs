//! Runs the user's program on one input, and leaves nothing of it running.
//!
//! Its input is a file, as on a judge, so it may use `fstat`, `seek` or `mmap`. Each output pipe
//! has its own thread, so a program that never stops writing cannot block us. It runs in a process
//! group, or on Windows a job object, which is killed whole at the end.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};
use winnable_core::{Budget, Error, Result};

/// How much of the end of standard error is kept.
const ERRORS_KEPT: usize = 2000;
const POLL: Duration = Duration::from_millis(10);
/// How long output may take to arrive after the program has ended.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    Exited(ExitStatus),
    TimedOut,
    Flooded,
    /// Its result was no longer wanted.
    Dropped,
}

pub(super) struct Run {
    pub end: End,
    pub output: String,
    pub errors: String,
}

#[derive(Clone, Copy)]
pub(super) struct Program<'a> {
    /// Not empty.
    pub command: &'a [OsString],
    pub timeout: Duration,
    pub budget: &'a Budget,
}

impl Program<'_> {
    pub fn run(&self, input: &str, most_output: usize, wanted: impl Fn() -> bool) -> Result<Run> {
        let mut group = self.start(input)?;
        let mut pipes = Pipes::connect(&mut *group.0).map_err(lost)?;
        let started = Instant::now();
        let end = loop {
            self.budget.check()?;
            pipes.receive();
            if pipes.output.len() > most_output {
                break End::Flooded;
            } else if let Some(status) = group.0.try_wait().map_err(lost)? {
                // What it left running would hold the pipes open.
                drop(group);
                pipes.drain(most_output);
                break if pipes.output.len() > most_output {
                    End::Flooded
                } else {
                    End::Exited(status)
                };
            } else if started.elapsed() > self.timeout {
                break End::TimedOut;
            } else if !wanted() {
                break End::Dropped;
            }
        };
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ok(Run { end, output: text(&pipes.output), errors: text(&pipes.errors) })
    }

    fn start(&self, input: &str) -> Result<Group> {
        let input = file_with(input).map_err(|cause| {
            Error::input(format!("cannot write the input to a temporary file: {cause}"))
        })?;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]);
        command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let child = command.spawn().map_err(|cause| {
            Error::input(format!("cannot start `{}`: {cause}", self.command[0].display())).with_help(
                "no shell is used: write it as separate words, such as `-- ./a.out` or `-- python3 a.py`",
            )
        })?;
        Ok(Group(child))
    }
}

fn file_with(text: &str) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

fn lost(cause: io::Error) -> Error {
    Error::input(format!("cannot watch the program: {cause}"))
}

/// The program and whatever it starts.
struct Group(Box<dyn ChildWrapper>);

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.0.kill();
    }
}

enum Chunk {
    Output(Vec<u8>),
    Errors(Vec<u8>),
}

struct Pipes {
    chunks: Receiver<Chunk>,
    output: Vec<u8>,
    errors: Vec<u8>,
    /// Once both pipes are closed, how long to wait before looking at the program again.
    pause: Option<Duration>,
}

impl Pipes {
    fn connect(child: &mut dyn ChildWrapper) -> io::Result<Self> {
        let (Some(stdout), Some(stderr)) = (child.stdout().take(), child.stderr().take()) else {
            unreachable!("both are piped");
        };
        let (sender, chunks) = mpsc::sync_channel(4);
        forward(stdout, Chunk::Output, sender.clone())?;
        forward(stderr, Chunk::Errors, sender)?;
        Ok(Self { chunks, output: Vec::new(), errors: Vec::new(), pause: None })
    }

    /// Waits a moment for one chunk.
    fn receive(&mut self) {
        if let Some(pause) = self.pause {
            thread::sleep(pause);
            self.pause = Some(POLL.min(pause * 2));
            return;
        }
        match self.chunks.recv_timeout(POLL) {
            Ok(Chunk::Output(bytes)) => self.output.extend(bytes),
            Ok(Chunk::Errors(bytes)) => {
                self.errors.extend(bytes);
                self.errors.drain(..self.errors.len().saturating_sub(ERRORS_KEPT));
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => self.pause = Some(Duration::from_micros(20)),
        }
    }

    fn drain(&mut self, most_output: usize) {
        let started = Instant::now();
        while self.pause.is_none() && self.output.len() <= most_output && started.elapsed() < GRACE
        {
            self.receive();
        }
    }
}

fn forward(
    mut pipe: impl Read + Send + 'static,
    wrap: fn(Vec<u8>) -> Chunk,
    sender: SyncSender<Chunk>,
) -> io::Result<()> {
    let copy = move || {
        let mut buffer = [0; 8192];
        loop {
            match pipe.read(&mut buffer) {
                Ok(read @ 1..) if sender.send(wrap(buffer[..read].to_vec())).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => break,
            }
        }
    };
    thread::Builder::new().spawn(copy).map(drop)
}
