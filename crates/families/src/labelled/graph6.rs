//! McKay's graph6 and sparse6. Both give the number of vertices and then a string of bits, in groups
//! of six, each written as the character 63 above it.
//!
//! In graph6 the bits are the upper triangle of the adjacency matrix, column by column. Sparse6
//! starts with a colon, and its bits list the edges.

use winnable_core::{Budget, Result};

use super::file::File;
use super::graph::{Labelled, Labels};
use crate::Graph;

const HEADERS: [&str; 2] = [">>graph6<<", ">>sparse6<<"];
const LABELS: Labels = Labels::Numbers { first: 0 };

fn is_digit(byte: u8) -> bool {
    (63..=126).contains(&byte)
}

/// Whether the file says so, or is nothing but one word, or several whole graphs.
pub(super) fn is_graph6(file: File) -> bool {
    let is_word = |line: &str| line.trim_start_matches([':', '&']).bytes().all(is_digit);
    let is_whole = |line: &str| {
        line.starts_with([':', '&'])
            || size(line.as_bytes()).is_some_and(|(n, rest)| rest.len() as u128 == length(n))
    };
    let first = file.lines().next().unwrap_or("");
    first.starts_with(">>")
        || [".g6", ".s6"].iter().any(|ending| file.name.ends_with(ending))
        || (file.lines().all(is_word) && (is_whole(first) || file.lines().skip(1).all(is_whole)))
}

pub(super) fn read(file: File, budget: &Budget) -> Result<Labelled> {
    let bare =
        |line| HEADERS.iter().find_map(|header| str::strip_prefix(line, header)).unwrap_or(line);
    let mut lines = file.lines().map(bare).filter(|line| !line.is_empty());
    let line = lines.next().unwrap_or(&file.text[..0]);
    if line.starts_with(['&', '>']) {
        return Err(file.directed(line).note("this looks like digraph6"));
    }
    let sparse = line.strip_prefix(':');
    let (format, line) = sparse.map_or(("graph6", line), |rest| ("sparse6", rest));
    if let Some(stray) = line.chars().find(|&c| !u8::try_from(c).is_ok_and(is_digit)) {
        return Err(file.error(line, format!("`{stray}` does not occur in {format}")));
    }
    let (vertices, digits) = size(line.as_bytes())
        .ok_or_else(|| file.error(line, format!("the {format} text is cut short")))?;
    if sparse.is_none() && digits.len() as u128 != length(vertices) {
        let (needed, found) = (length(vertices), digits.len());
        let message =
            format!("graph6 with {vertices} vertices needs {needed} more characters, not {found}");
        return Err(file.error(line, message).with_help("if this is a lone vertex, quote it"));
    }
    if let Some(second) = lines.next() {
        let message = format!("a second graph in {format} starts here");
        return Err(file.error(second, message).with_help("give one at a time"));
    }
    let bits =
        digits.iter().flat_map(|byte| (0..6).rev().map(move |bit| (byte - 63) >> bit & 1 == 1));
    if sparse.is_some() {
        return read_sparse(vertices, bits, budget);
    }
    let pairs = (0..vertices as u32).flat_map(|b| (0..b).map(move |a| (a, b)));
    let edges = pairs.zip(bits).filter_map(|(pair, joined)| joined.then_some(pair));
    Ok(Labelled::without_loops(Graph::from_edges(vertices as usize, edges, budget)?, LABELS))
}

/// Each item is a bit that moves on to the next vertex, and then a vertex: a later one to jump to,
/// or else a neighbour. The padding is an item that is cut short or out of range.
fn read_sparse(
    vertices: u64,
    mut bits: impl Iterator<Item = bool>,
    budget: &Budget,
) -> Result<Labelled> {
    let width = (u64::BITS - vertices.saturating_sub(1).leading_zeros()).max(1);
    let (mut edges, mut memory) = (Vec::new(), budget.reservation("the list of edges"));
    let (mut current, mut meter) = (0, budget.meter());
    while let Some(moves_on) = bits.next()
        && let Some(other) = (0..width).try_fold(0, |v, _| Some(v << 1 | u64::from(bits.next()?)))
    {
        meter.tick(8)?;
        current += u64::from(moves_on);
        if other > current {
            current = other;
        } else if current < vertices {
            memory.make_room(&mut edges, 1)?;
            edges.push((other as u32, current as u32));
        }
    }
    Labelled::new(vertices as usize, &edges, LABELS, budget)
}

/// The number of vertices, and the characters after it.
fn size(line: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, rest) = match line {
        [b'~', b'~', rest @ ..] => rest.split_at_checked(6)?,
        [b'~', rest @ ..] => rest.split_at_checked(3)?,
        _ => line.split_at_checked(1)?,
    };
    let size = digits
        .iter()
        .try_fold(0, |size, digit| Some(size << 6 | u64::from(digit.checked_sub(63)?)));
    Some((size?, rest))
}

/// The characters in the matrix.
fn length(vertices: u64) -> u128 {
    (u128::from(vertices) * u128::from(vertices.saturating_sub(1)) / 2).div_ceil(6)
}
