//! Chooses the picture of a table.

use std::path::Path;

use winnable_core::{Error, Result, Score};

use super::layout::Axis;
use super::{Layout, Table};
use crate::plot::{self, Captions, Plot, PlotFile, Shade};

impl Layout {
    /// The one or two axes of a picture, the first of them across.
    pub fn picture_axes(&self) -> Result<(&Axis, Option<&Axis>)> {
        match &self.axes[..] {
            [x] if !self.listed => Ok((x, None)),
            [x, y] if !self.listed => Ok((x, Some(y))),
            _ => Err(Error::input("a picture needs one or two ranges")
                .with_help("give one value to each of the other names")),
        }
    }
}

impl Table {
    /// Writes a picture as PNG or SVG, by the ending of the name. Two ranges give a map. One gives
    /// a scatter of Grundy values or scores, or else its outcomes wrapped into lines.
    pub fn plot(&self, path: impl AsRef<Path>) -> crate::Result<()> {
        Ok(PlotFile::new(path.as_ref())?.save(&self.picture()?)?)
    }

    /// The picture that [`Table::plot`] writes, as SVG text.
    pub fn to_svg(&self) -> crate::Result<String> {
        Ok(self.picture()?.to_svg())
    }

    fn picture(&self) -> Result<Plot> {
        let (x, y) = self.layout.picture_axes()?;
        let (what, value_name) = match (self.grundy.is_empty(), self.scores.is_empty()) {
            (false, _) => ("Grundy values", Some("grundy")),
            (_, false) => ("Scores", Some("score")),
            _ => ("Losing positions", None),
        };
        let title = &format!("{what} of {}", self.subject);
        let name = |axis: &Axis| self.layout.columns[axis.column].as_str();
        let shades = self.indices.iter().enumerate().map(|(row, &index)| (index, self.shade(row)));
        Ok(match (y, value_name) {
            (Some(y), _) => {
                let cells =
                    shades.map(|(at, shade)| (x.value(at / y.len()), y.value(at % y.len()), shade));
                let captions = Captions { title, x: name(x), y: name(y) };
                plot::map(captions, x.range.clone(), y.range.clone(), cells)
            }
            (None, Some(value_name)) => {
                let points = shades.filter_map(|(at, shade)| match shade {
                    Shade::Grundy(grundy) => Some((x.value(at), grundy as i64)),
                    Shade::Score(score) => Some((x.value(at), score)),
                    Shade::Outcome(_) => None,
                });
                plot::scatter(Captions { title, x: name(x), y: value_name }, points)
            }
            (None, None) => {
                let width = line_length(x.len());
                let cells = shades.map(|(at, shade)| (x.value(at), shade));
                let cells =
                    cells.map(|(n, shade)| (n.rem_euclid(width), n.div_euclid(width), shade));
                let lines = x.range.start().div_euclid(width)..=x.range.end().div_euclid(width);
                let [across, up] = ["%", "//"].map(|op| format!("{} {op} {width}", name(x)));
                plot::map(Captions { title, x: &across, y: &up }, 0..=width - 1, lines, cells)
            }
        })
    }

    fn shade(&self, row: usize) -> Shade {
        match (self.grundy.get(row), self.scores.get(row)) {
            (Some(&grundy), _) => Shade::Grundy(grundy),
            (_, Some(&Score::Points(points))) => Shade::Score(points),
            _ => Shade::Outcome(self.outcomes[row]),
        }
    }
}

/// A round length of line that wraps `cells` into about a square.
fn line_length(cells: u64) -> i64 {
    let round = (1..11).flat_map(|power| [1, 2, 5].map(|lead| lead * 10i64.pow(power)));
    round.into_iter().find(|&length| length as u64 >= cells.isqrt()).unwrap_or(i64::MAX)
}
