//! Adjacency matrices of 0 and 1, perhaps below their size or with labels along the top and side.

use winnable_core::{Budget, Result};

use super::fields;
use super::file::File;
use super::graph::{Builder, Labelled};

const TITLE_LINES: usize = 4;

/// The graph, if the text is a square of numbers that is not better read as a list.
pub(super) fn read(file: File, budget: &Budget) -> Result<Option<Labelled>> {
    let is_title =
        |line: &&str| fields::of(file, line).first().is_some_and(|word| !fields::is_numeric(word));
    for titles in 0..=file.lines().take(TITLE_LINES).take_while(is_title).count() {
        if let Some(graph) = below(file, titles, budget)? {
            return Ok(Some(
                graph.noting(file.lines().take(titles).map(|line| file.title_note(line))),
            ));
        }
    }
    Ok(None)
}

fn below(file: File, titles: usize, budget: &Budget) -> Result<Option<Labelled>> {
    let lines = file.lines().skip(titles);
    let (Some(top), Some(bottom)) = (lines.clone().next(), file.lines().next_back()) else {
        return Ok(None);
    };
    let width = cells(file, bottom).len();
    let height = lines.clone().take(width + 2).count();
    let heads = fields::of(file, top);
    let (size, has_top, has_side) = match heads.len() {
        _ if cells(file, top).len() == width && height == width && is_row(file, top) => {
            (width, false, false)
        }
        1 if height == width + 1 && heads[0].parse() == Ok(width) => (width, true, false),
        count if count == width && height == width + 1 => (width, true, false),
        count if height == width && (count == width || count + 1 == width) => {
            (width - 1, true, true)
        }
        _ => return Ok(None),
    };
    let labels: Vec<String> = match heads.len().checked_sub(size).filter(|_| has_top) {
        Some(corner) => heads[corner..].iter().map(|&label| label.into()).collect(),
        None => (0..size).map(|v| v.to_string()).collect(),
    };
    let mut builder = Builder::new(budget);
    for (v, label) in (0..).zip(&labels) {
        if builder.vertex(label)? != v {
            return Ok(None);
        }
    }
    let _memory =
        budget.reserve(8 * (size as u64).pow(2).min(file.text.len() as u64), "the matrix")?;
    let (mut entries, lines) = (Vec::new(), lines.skip(has_top.into()));
    for (line, label) in lines.clone().zip(&labels) {
        budget.check()?;
        let cells = cells(file, line);
        if cells.len() != width || (has_side && !cells[0].eq_ignore_ascii_case(label)) {
            return Ok(None);
        }
        for cell in &cells[has_side.into()..] {
            let Ok(entry) = cell.parse::<f64>() else { return Ok(None) };
            entries.push(entry);
        }
    }
    let entry = |a: usize, b: usize| entries[a * size + b];
    let asymmetric = (0..size).find(|&a| (0..a).any(|b| entry(a, b) != entry(b, a)));
    let is_binary = entries.iter().all(|&entry| entry == 0.0 || entry == 1.0);
    let is_hollow = (0..size).all(|v| entry(v, v) == 0.0);
    // Two or three numbers on a line are usually an edge, and a wider square may be an adjacency list.
    let is_matrix = match size {
        ..=1 => false,
        2 if !has_side => is_binary && is_hollow && asymmetric.is_none(),
        _ => is_binary || (is_hollow && asymmetric.is_none()),
    };
    if !is_matrix {
        return Ok(None);
    } else if !is_binary {
        let error =
            file.error(top, "this looks like a matrix of weights, where 0 may be an edge or none");
        return Err(error.with_help("write 1 for an edge and 0 for none, or list the edges"));
    } else if let Some(line) = asymmetric.and_then(|row| lines.clone().nth(row)) {
        return Err(file.directed(line).note("this looks like a matrix, and it is not symmetric"));
    }
    for (a, b) in (0..size).flat_map(|a| (a..size).map(move |b| (a, b))) {
        if entry(a, b) == 1.0 {
            builder.edge(&labels[a], &labels[b])?;
        }
    }
    let is_numbered = !has_top || heads.len() < size;
    let note =
        is_numbered.then_some("the file is taken for a matrix, with vertices numbered from 0");
    Ok(Some(builder.finish()?.noting(note)))
}

/// Whether a first line is a row of entries, and not of labels.
fn is_row(file: File, line: &str) -> bool {
    cells(file, line).iter().all(|cell| fields::is_numeric(cell))
}

/// A row such as `0110` needs no separators.
fn cells<'a>(file: File, line: &'a str) -> Vec<&'a str> {
    if line.bytes().all(|byte| b"01".contains(&byte)) {
        return (0..line.len()).map(|at| &line[at..=at]).collect();
    }
    fields::of(file, line)
}
