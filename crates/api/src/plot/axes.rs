//! The frame of a picture: its title, two labelled axes and a legend.

use std::ops::RangeInclusive;

use super::Captions;
use super::canvas::{Colour, LETTER_WIDTH, LINE_HEIGHT, Plot, Rect, text_width};

const MARGIN: i32 = 16;
const TICK: i32 = 5;
const SWATCH: i32 = 12;
const LONGEST_CAPTION: usize = 110;

/// A range of ints spread over some pixels, an equal share for each.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    first: i128,
    count: i128,
    pub pixels: i32,
}

impl Axis {
    pub fn new(values: &RangeInclusive<i64>, pixels: i32) -> Self {
        Self { first: (*values.start()).into(), count: count(values), pixels }
    }

    /// The middle of a value's share.
    pub fn pixel(&self, value: i64) -> i32 {
        self.bin(value, self.pixels)
    }

    /// Which of `bins` equal parts of the axis holds the middle of a value's share.
    pub fn bin(&self, value: i64, bins: i32) -> i32 {
        ((2 * (i128::from(value) - self.first) + 1) * i128::from(bins) / (2 * self.count)) as i32
    }

    fn widest_label(&self) -> i32 {
        let ends = [self.first, self.first + self.count - 1];
        ends.iter().map(|end| text_width(&end.to_string())).max().unwrap_or(0)
    }

    /// Round values, at least `gap` pixels apart.
    fn ticks(&self, gap: i32) -> Vec<i64> {
        let mut steps = (0..30).flat_map(|power| [1, 2, 5].map(|lead| lead * 10i128.pow(power)));
        let roomy = |step: &i128| step * i128::from(self.pixels) >= i128::from(gap) * self.count;
        let step = steps.find(roomy).unwrap_or(self.count);
        let round = self.first + (-self.first).rem_euclid(step);
        let start = if round < self.first + self.count { round } else { self.first };
        let values = std::iter::successors(Some(start), |tick| Some(tick + step));
        values.take_while(|&tick| tick < self.first + self.count).map(|tick| tick as i64).collect()
    }
}

pub(super) fn count(values: &RangeInclusive<i64>) -> i128 {
    i128::from(*values.end()) - i128::from(*values.start()) + 1
}

/// A picture whose data is still to be drawn.
pub(super) struct Frame {
    plot: Plot,
    area: Rect,
    x: Axis,
    y: Axis,
}

impl Frame {
    pub fn new(captions: Captions, x: Axis, y: Axis, legend: &[(Colour, String)]) -> Self {
        let [title, x_name, y_name] = [captions.title, captions.x, captions.y].map(shortened);
        let left = MARGIN + y.widest_label().max(x.widest_label() / 2) + 2 * TICK;
        let area = Rect { x: left, y: MARGIN + 3 * LINE_HEIGHT, width: x.pixels, height: y.pixels };
        let legend_width: i32 = legend.iter().map(|(_, label)| key_width(label)).sum();
        let widths = [&title, &x_name, &y_name].map(|text| text_width(text));
        let inner = widths.into_iter().fold(legend_width, i32::max);
        let width = left + inner.max(area.width + x.widest_label() / 2) + MARGIN;
        let bottom = area.y + area.height;
        let mut plot = Plot::new(width, bottom + 4 * LINE_HEIGHT + MARGIN);

        plot.write(left, MARGIN - 4, &title);
        plot.write((left - widths[2] / 2).max(MARGIN), area.y - LINE_HEIGHT - 8, &y_name);
        plot.write(left + ((area.width - widths[1]) / 2).max(0), bottom + 26, &x_name);
        let (mut at, top) = (left, bottom + 3 * LINE_HEIGHT + 4);
        for (colour, label) in legend {
            let swatch = Rect { x: at, y: top + 2, width: SWATCH, height: SWATCH };
            parsed(&mut plot, swatch);
            plot.fill(swatch, *colour);
            plot.write(at + SWATCH + 6, top, label);
            at += key_width(label);
        }
        Self { plot, area, x, y }
    }

    /// Fills a rectangle that is measured up and right from the origin, as far as it is inside.
    pub fn fill(&mut self, rect: Rect, colour: Colour) {
        let (left, right) = (rect.x.max(0), (rect.x + rect.width).min(self.area.width));
        let (low, high) = (rect.y.max(0), (rect.y + rect.height).min(self.area.height));
        let (x, y) = (self.area.x + left, self.area.y + self.area.height - high);
        self.plot.fill(Rect { x, y, width: right - left, height: high - low }, colour);
    }

    /// Faint lines through the ticks.
    pub fn rule(&mut self) {
        let Rect { width, height, .. } = self.area;
        for tick in self.x_ticks() {
            self.fill(Rect { x: self.x.pixel(tick), y: 0, width: 1, height }, Colour::RULE);
        }
        for tick in self.y_ticks() {
            self.fill(Rect { x: 0, y: self.y.pixel(tick), width, height: 1 }, Colour::RULE);
        }
    }

    pub fn finish(mut self) -> Plot {
        let (left, bottom) = (self.area.x, self.area.y + self.area.height);
        parsed(&mut self.plot, self.area);
        for tick in self.x_ticks() {
            let (x, label) = (left + self.x.pixel(tick), tick.to_string());
            self.plot.fill(Rect { x, y: bottom, width: 1, height: TICK }, Colour::INK);
            self.plot.write(x - text_width(&label) / 2, bottom + TICK + 2, &label);
        }
        for tick in self.y_ticks() {
            let (y, label) = (bottom - 1 - self.y.pixel(tick), tick.to_string());
            self.plot.fill(Rect { x: left - TICK, y, width: TICK, height: 1 }, Colour::INK);
            self.plot.write(left - 2 * TICK - text_width(&label), y - LINE_HEIGHT / 2, &label);
        }
        self.plot
    }

    fn x_ticks(&self) -> Vec<i64> {
        self.x.ticks((self.x.widest_label() + 3 * LETTER_WIDTH).max(self.x.pixels / 14))
    }

    fn y_ticks(&self) -> Vec<i64> {
        self.y.ticks((LINE_HEIGHT * 3 / 2).max(self.y.pixels / 14))
    }
}

fn key_width(label: &str) -> i32 {
    SWATCH + text_width(label) + 4 * LETTER_WIDTH
}

fn parsed(plot: &mut Plot, Rect { x, y, width, height }: Rect) {
    for y in [y - 1, y + height] {
        plot.fill(Rect { x: x - 1, y, width: width + 2, height: 1 }, Colour::INK);
    }
    for x in [x - 1, x + width] {
        plot.fill(Rect { x, y, width: 1, height }, Colour::INK);
    }
}

fn shortened(caption: &str) -> String {
    match caption.char_indices().nth(LONGEST_CAPTION) {
        Some((end, _)) => format!("{}...", &caption[..end]),
        None => caption.into(),
    }
}
