//! A map of outcomes, Grundy values or scores over two ranges.

use std::ops::RangeInclusive;

use winnable_core::Outcome;

use super::Captions;
use super::axes::{Axis, Frame, count};
use super::canvas::{Colour, Plot, Rect};

/// A map aims for the first size, and past the second several positions share a pixel.
const USUAL_SIDE: i32 = 720;
const LONGEST_SIDE: i32 = 1024;
const SHORTEST_SIDE: i32 = 120;
const LARGEST_CELL: i32 = 32;
/// Rare losses are drawn at least this large, or they would be lost.
const SMALLEST_MARK: i32 = 2;
/// Few shades of a colour keep an SVG small.
const SHADES: f64 = 48.0;

const WIN: Colour = Colour([234, 238, 244]);

/// What one cell shows.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shade {
    Outcome(Outcome),
    Grundy(u64),
    Score(i64),
}

/// Colours each `(x, y, shade)`. A cell that is left out stays blank.
pub(crate) fn map(
    captions: Captions,
    xs: RangeInclusive<i64>,
    ys: RangeInclusive<i64>,
    cells: impl Iterator<Item = (i64, i64, Shade)> + Clone,
) -> Plot {
    let [columns, rows] = [&xs, &ys].map(|range| count(range).min(LONGEST_SIDE.into()) as i32);
    let square = (USUAL_SIDE / columns.max(rows)).clamp(1, LARGEST_CELL);
    let [width, height] =
        [columns, rows].map(|bins| (SHORTEST_SIDE / bins).clamp(square, LARGEST_CELL));
    let (x_axis, y_axis) = (Axis::new(&xs, columns * width), Axis::new(&ys, rows * height));

    let palette = Palette::of(cells.clone().map(|(_, _, shade)| shade));
    let mut bins = vec![Bin::default(); (columns * rows) as usize];
    for (x, y, shade) in cells {
        let bin = y_axis.bin(y, rows) * columns + x_axis.bin(x, columns);
        bins[bin as usize].add(palette.colour(shade), shade.loses());
    }

    let mut frame = Frame::new(captions, x_axis, y_axis, &palette.legend());
    let rare = 20 * bins.iter().filter(|bin| bin.losses > 0).count() < bins.len();
    let gap = i32::from(square >= 12);
    let rect = |bin: i32, least: i32| Rect {
        x: bin % columns * width,
        y: bin / columns * height,
        width: (width - gap).max(least),
        height: (height - gap).max(least),
    };
    for (index, bin) in (0..).zip(&bins).filter(|(_, bin)| bin.cells > 0) {
        frame.fill(rect(index, 1), bin.mean());
    }
    for (index, _) in (0..).zip(&bins).filter(|(_, bin)| rare && bin.losses > 0) {
        frame.fill(rect(index, SMALLEST_MARK), Colour::RED);
    }
    frame.finish()
}

impl Shade {
    fn loses(self) -> bool {
        matches!(self, Self::Outcome(Outcome::Loss) | Self::Grundy(0))
    }
}

/// The cells that share one square of the picture.
#[derive(Clone, Copy, Default)]
struct Bin {
    cells: u32,
    losses: u32,
    channels: [f32; 3],
}

impl Bin {
    fn add(&mut self, colour: Colour, loses: bool) {
        self.cells = self.cells.saturating_add(1);
        self.losses = self.losses.saturating_add(loses.into());
        for (sum, channel) in self.channels.iter_mut().zip(colour.0) {
            *sum += f32::from(channel);
        }
    }

    fn mean(&self) -> Colour {
        Colour(self.channels.map(|sum| (sum / self.cells as f32).round() as u8))
    }
}

/// The extremes of the data, which set the scale of its colours.
#[derive(Default)]
struct Palette {
    grundy: Option<u64>,
    score: Option<u64>,
    draws: bool,
}

impl Palette {
    fn of(shades: impl Iterator<Item = Shade>) -> Self {
        shades.fold(Self::default(), |seen, shade| match shade {
            Shade::Outcome(outcome) => {
                Self { draws: seen.draws || outcome == Outcome::Draw, ..seen }
            }
            Shade::Grundy(value) => Self { grundy: seen.grundy.max(Some(value)), ..seen },
            Shade::Score(score) => {
                Self { score: seen.score.max(Some(score.unsigned_abs())), ..seen }
            }
        })
    }

    fn colour(&self, shade: Shade) -> Colour {
        let scaled = |colour, size: u64, largest: Option<u64>| {
            let share = size as f64 / largest.unwrap_or(1).max(1) as f64;
            WIN.towards(colour, (share * SHADES).ceil() / SHADES)
        };
        match shade {
            Shade::Outcome(Outcome::Loss) | Shade::Grundy(0) => Colour::RED,
            Shade::Outcome(Outcome::Draw) => Colour::AMBER,
            Shade::Outcome(Outcome::Win) if self.score.is_some() => Colour::BLUE,
            Shade::Outcome(Outcome::Win) => WIN,
            Shade::Grundy(value) => scaled(Colour::BLUE, value, self.grundy),
            Shade::Score(score @ ..0) => scaled(Colour::RED, score.unsigned_abs(), self.score),
            Shade::Score(score) => scaled(Colour::BLUE, score.unsigned_abs(), self.score),
        }
    }

    fn legend(&self) -> Vec<(Colour, String)> {
        let key = |shade, label: String| (self.colour(shade), label);
        let mut keys = Vec::new();
        if let Some(most) = self.grundy {
            keys.push(key(Shade::Grundy(0), "grundy = 0, a loss".into()));
            let values = [1, most.div_ceil(2), most].into_iter().filter(|_| most > 0);
            keys.extend(values.map(|value| key(Shade::Grundy(value), value.to_string())));
        } else if let Some(most) = self.score {
            let most = i64::try_from(most).unwrap_or(i64::MAX);
            keys.extend([-most, 0, most].map(|at| key(Shade::Score(at), format!("score = {at}"))));
        } else {
            let outcomes = [Outcome::Loss, Outcome::Draw, Outcome::Win].into_iter();
            let shown = outcomes.filter(|&outcome| self.draws || outcome != Outcome::Draw);
            keys.extend(shown.map(|outcome| key(Shade::Outcome(outcome), outcome.to_string())));
        }
        keys.dedup();
        keys
    }
}
