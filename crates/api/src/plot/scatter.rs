//! A scatter of Grundy values or scores over one range.

use std::ops::RangeInclusive;

use super::Captions;
use super::axes::{Axis, Frame, count};
use super::canvas::{Colour, Plot, Rect};

const WIDTH: i32 = 900;
const HEIGHT: i32 = 480;

/// A dot for each `(x, y)`. Those at 0, which for Grundy values are the losses, stand out.
pub(crate) fn scatter(
    captions: Captions,
    points: impl Iterator<Item = (i64, i64)> + Clone,
) -> Plot {
    let xs = padded(points.clone().map(|(x, _)| x));
    let ys = padded(points.clone().map(|(_, y)| y).chain([0]));
    let (x_axis, y_axis) = (Axis::new(&xs, WIDTH), Axis::new(&ys, HEIGHT));
    let legend =
        [(Colour::RED, format!("{} = 0", captions.y)), (Colour::BLUE, "other values".into())];
    let mut frame = Frame::new(captions, x_axis, y_axis, &legend);
    frame.rule();

    let dot = match count(&xs) {
        ..=150 => 5,
        151..=1500 => 3,
        1501..=20_000 => 2,
        _ => 1,
    };
    for (zero, colour, size) in [(false, Colour::BLUE, dot), (true, Colour::RED, dot.max(3))] {
        let mut hit = vec![false; (WIDTH * HEIGHT) as usize];
        for (x, y) in points.clone().filter(|&(_, y)| (y == 0) == zero) {
            hit[(y_axis.pixel(y) * WIDTH + x_axis.pixel(x)) as usize] = true;
        }
        for pixel in (0..WIDTH * HEIGHT).filter(|&pixel| hit[pixel as usize]) {
            let (x, y) = (pixel % WIDTH - size / 2, pixel / WIDTH - size / 2);
            frame.fill(Rect { x, y, width: size, height: size }, colour);
        }
    }
    frame.finish()
}

/// The range of `values`, with a little room so that no dot touches the frame.
fn padded(values: impl Iterator<Item = i64> + Clone) -> RangeInclusive<i64> {
    let (least, most) = (values.clone().min().unwrap_or(0), values.max().unwrap_or(0));
    let room = (most.abs_diff(least) / 80) as i64;
    least.saturating_sub(room)..=most.saturating_add(room)
}
