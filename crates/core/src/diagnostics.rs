//! Notes that tell where in the game an error arose, or what was growing at a limit.

use crate::{Activity, Error, ErrorKind, Game};

/// A position alone, and one among several, is cut to about this many characters.
const ALONE: usize = 300;
const AMONG: usize = 80;

/// Keeps both ends of a long position, and tells its size, which may be what is growing.
fn describe(game: &mut dyn Game, position: &[i64], longest: usize) -> String {
    let text = game.describe(position);
    let head = text.char_indices().nth(longest / 2).map_or(text.len(), |(at, _)| at);
    match text.char_indices().nth_back(longest / 2) {
        Some((tail, _)) if tail > head + 24 => {
            let left_out = text[head..tail].chars().count();
            format!("{}…[{left_out} more characters]…{}", &text[..head], &text[tail..])
        }
        _ => text,
    }
}

/// Names the position in which the rules failed.
pub(crate) fn at_position(error: Error, game: &mut dyn Game, position: &[i64]) -> Error {
    match error.kind() {
        ErrorKind::Input => {
            error.note(format!("in the position {}", describe(game, position, ALONE)))
        }
        _ => error,
    }
}

/// Says where a method had got to from `root`, and what that shows of the rules.
pub(crate) fn show_line(error: Error, game: &mut dyn Game, root: &[i64], at: &Activity) -> Error {
    let Some(last) = at.line.first() else { return error };
    if at.depth == 0 {
        let last = describe(game, last, ALONE);
        return error.note(format!("the last position reached was {last}"));
    }
    let moves = if at.depth == 1 { "move" } else { "moves" };
    let shown = last_positions(game, at.line.iter().map(Vec::as_slice), at.depth as usize + 1);
    let error = error.note(format!("the search was {} {moves} deep, at {shown}", at.depth));
    // Each move has taken a cell further than the opening is from zero, for most of a long line.
    let far = |cell: &dyn Fn(i64) -> i64| {
        let reach = root.iter().map(|&cell| cell.saturating_abs()).max().unwrap_or(0);
        last.iter().any(|&last| cell(last) > reach.saturating_add(at.depth as i64 / 4))
    };
    match at.runs_away() {
        true if far(&i64::saturating_neg) => error.with_help(
            "play has gone far below zero: if it should have ended sooner, \
             a move lacks the condition that stops it",
        ),
        true if far(&|cell| cell) => error.with_help(
            "play keeps reaching larger positions: if those cannot matter, leave out their moves",
        ),
        _ => error,
    }
}

/// `cycle` runs backwards, from the position whose move leads back to `start`.
pub(crate) fn show_cycle<'a>(
    error: Error,
    game: &mut dyn Game,
    cycle: impl ExactSizeIterator<Item = &'a [i64]>,
    start: &[i64],
) -> Error {
    let (len, start) = (cycle.len(), describe(game, start, AMONG));
    let (shown, moves) =
        (last_positions(game, cycle, len), if len == 1 { "move" } else { "moves" });
    let opening = if len > Activity::LINE { format!("{start} → ") } else { String::new() };
    error.note(format!("a cycle of {len} {moves}: {opening}{shown} → {start}"))
}

fn last_positions<'a>(
    game: &mut dyn Game,
    backwards: impl Iterator<Item = &'a [i64]>,
    len: usize,
) -> String {
    let is_cut = len > Activity::LINE;
    let mut shown: Vec<_> =
        backwards.take(Activity::LINE).map(|position| describe(game, position, AMONG)).collect();
    shown.extend(is_cut.then(|| "…".to_owned()));
    shown.reverse();
    shown.join(" → ")
}
