//! The lines of a dialogue. Both directions may be closed at any time, and that is no error.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use winnable_core::text::{self, Printable};

use crate::progress;

const LONGEST_INPUT: u64 = 1 << 16;

/// The most characters of a position or a move that are shown.
const LONGEST_SHOWN: usize = 2000;

/// A failure is not reported here: the next [`ask`] meets it too, and ends the game.
pub(super) fn say(line: impl AsRef<str>) {
    progress::clear();
    let line = line.as_ref();
    let end = line.char_indices().nth(LONGEST_SHOWN).map_or(line.len(), |(end, _)| end);
    let more = if end < line.len() { "…" } else { "" };
    let _ = writeln!(Printable::new(io::stdout()), "{}{more}", &line[..end]);
}

/// The answer without the space around it, or `None` if the person has gone.
pub(super) fn ask(prompt: &str) -> Option<String> {
    progress::clear();
    let (mut output, mut input) = (io::stdout(), io::stdin().lock());
    write!(output, "{prompt}").and_then(|()| output.flush()).ok()?;
    let mut line = Vec::new();
    let read = (&mut input).take(LONGEST_INPUT).read_until(b'\n', &mut line).unwrap_or(0);
    if read as u64 == LONGEST_INPUT && !line.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
    }
    progress::restart();
    let typed = String::from_utf8_lossy(&line).replace(['\u{feff}', '\0'], "");
    let typed = text::normalize(&typed).trim().to_owned();
    // A terminal has shown the line already. Otherwise this makes the output a full transcript.
    if read == 0 || !input.is_terminal() {
        say(&typed);
    }
    (read > 0).then_some(typed)
}
