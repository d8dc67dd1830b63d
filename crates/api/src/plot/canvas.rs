//! A picture as rectangles and lines of text, and its two file formats.

use std::fmt::Write;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use winnable_core::text::printable;

pub(super) const LETTER_WIDTH: i32 =
    get_raster_width(FontWeight::Regular, RasterHeight::Size16) as i32;
pub(super) const LINE_HEIGHT: i32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Colour(pub [u8; 3]);

impl Colour {
    pub const PAPER: Self = Self([255, 255, 255]);
    pub const INK: Self = Self([30, 34, 42]);
    pub const RULE: Self = Self([228, 231, 236]);
    pub const RED: Self = Self([200, 36, 44]);
    pub const BLUE: Self = Self([28, 90, 170]);
    pub const AMBER: Self = Self([245, 190, 80]);

    /// This colour, `share` of the way to another.
    pub fn towards(self, other: Self, share: f64) -> Self {
        Self(std::array::from_fn(|channel| {
            let (from, to) = (f64::from(self.0[channel]), f64::from(other.0[channel]));
            (from + (to - from) * share).round() as u8
        }))
    }

    fn hex(self) -> String {
        let [red, green, blue] = self.0;
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

/// In pixels, from the top left corner.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

pub(super) fn text_width(text: &str) -> i32 {
    printable(text).chars().count() as i32 * LETTER_WIDTH
}

/// A finished picture.
pub struct Plot {
    width: i32,
    height: i32,
    /// Later ones cover earlier ones.
    rects: Vec<(Rect, Colour)>,
    /// Each with its top left corner.
    texts: Vec<(i32, i32, String)>,
}

impl Plot {
    pub(super) fn new(width: i32, height: i32) -> Self {
        let paper = (Rect { x: 0, y: 0, width, height }, Colour::PAPER);
        Self { width, height, rects: vec![paper], texts: Vec::new() }
    }

    pub(super) fn fill(&mut self, rect: Rect, colour: Colour) {
        // Joining a run of cells keeps an SVG small.
        if let Some((last, last_colour)) = self.rects.last_mut()
            && (*last_colour, last.y, last.height) == (colour, rect.y, rect.height)
            && (last.x..=last.x + last.width).contains(&rect.x)
        {
            last.width = last.width.max(rect.x + rect.width - last.x);
        } else {
            self.rects.push((rect, colour));
        }
    }

    pub(super) fn write(&mut self, x: i32, y: i32, text: &str) {
        self.texts.push((x, y, printable(text).into()));
    }

    pub fn to_svg(&self) -> String {
        let Self { width, height, .. } = self;
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" shape-rendering=\"crispEdges\" \
             font-family=\"monospace\" font-size=\"12\">\n"
        );
        for alike in self.rects.chunk_by(|a, b| a.1 == b.1) {
            let _ = write!(svg, "<path fill=\"{}\" d=\"", alike[0].1.hex());
            for (Rect { x, y, width, height }, _) in alike {
                let _ = write!(svg, "M{x} {y}h{width}v{height}h-{width}z");
            }
            svg.push_str("\"/>\n");
        }
        let ink = Colour::INK.hex();
        for (x, top, text) in &self.texts {
            let (y, text) = (top + LINE_HEIGHT * 3 / 4, escaped(text));
            let _ = writeln!(svg, "<text x=\"{x}\" y=\"{y}\" fill=\"{ink}\">{text}</text>");
        }
        svg + "</svg>\n"
    }

    pub fn to_png(&self) -> Vec<u8> {
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(self.pixels().as_flattened()))
            .expect("the pixels fit the header, and memory takes every write");
        png
    }

    fn pixels(&self) -> Vec<[u8; 3]> {
        let mut pixels = vec![Colour::PAPER.0; (self.width * self.height) as usize];
        let mut paint = |x: i32, y: i32, colour: Colour, opacity: f64| {
            if (0..self.width).contains(&x) && (0..self.height).contains(&y) {
                let pixel = &mut pixels[(y * self.width + x) as usize];
                *pixel = Colour(*pixel).towards(colour, opacity).0;
            }
        };
        for &(rect, colour) in &self.rects {
            for y in rect.y..rect.y + rect.height {
                (rect.x..rect.x + rect.width).for_each(|x| paint(x, y, colour, 1.0));
            }
        }
        for (left, top, text) in &self.texts {
            for (letter, left) in text.chars().zip((*left..).step_by(LETTER_WIDTH as usize)) {
                for (row, y) in glyph(letter).zip(*top..) {
                    for (&ink, x) in row.iter().zip(left..) {
                        paint(x, y, Colour::INK, f64::from(ink) / 255.0);
                    }
                }
            }
        }
        pixels
    }
}

/// The font covers ASCII. Anything else shows as a question mark.
fn glyph(letter: char) -> impl Iterator<Item = &'static [u8]> {
    let find = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
    find(letter).or_else(|| find('?')).into_iter().flat_map(|glyph| glyph.rows())
}

fn escaped(text: &str) -> String {
    const NOT_IN_XML: [char; 2] = ['\u{fffe}', '\u{ffff}'];
    let text = text.replace(NOT_IN_XML, "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
