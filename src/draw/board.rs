//! A shown state as a board, by its model's legend: which sprite stands where, and what each looks like in SVG.

use std::collections::HashMap;

use fewest_rules::parts::{Colour, Legend, Look, Shape};

use super::escape::escape;
use crate::words::printable;

/// The side of a cell, in the units of a sprite.
pub(crate) const CELL: f64 = 20.0;

/// A board of more rows or columns is left as text.
const LARGEST: usize = 64;

/// Behind all cells.
pub(super) const TABLE: &str = "#eef0f3";
const INK: Colour = [0x1f, 0x23, 0x28];

/// The steps across and down to a cell's neighbours.
const AROUND: [[i32; 2]; 8] = [[-1, 0], [0, -1], [1, 0], [0, 1], [-1, -1], [1, -1], [1, 1], [-1, 1]];

#[derive(Clone, Debug)]
pub(crate) struct Board {
    pub(crate) columns: f64,
    pub(crate) rows: usize,
    pub(crate) cells: Vec<Cell>,
}

#[derive(Clone, Debug)]
pub(crate) struct Cell {
    /// Words may stand between the columns, as on a triangular board.
    pub(crate) column: f64,
    pub(crate) row: usize,
    pub(crate) sprite: Sprite,
}

/// What is drawn in a cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sprite {
    pub(crate) text: String,
    /// Without one, it is just written.
    pub(super) look: Option<Look>,
    /// For a block, whether it goes on in each cell [`AROUND`].
    joins: [bool; 8],
}

/// The cells of a row, each with the number of letters up to its end.
fn cells_of(row: &str, are_words: bool) -> Vec<(usize, String)> {
    let mut cells = Vec::<(usize, String)>::new();
    for (place, letter) in row.chars().enumerate().filter(|(_, letter)| !letter.is_whitespace()) {
        match cells.last_mut() {
            Some((end, word)) if are_words && *end == place => {
                word.push(letter);
                *end += 1;
            }
            _ => cells.push((place + 1, letter.into())),
        }
    }
    cells
}

impl Board {
    /// `None` if it is empty, or too large.
    pub(crate) fn new(shown: &[String], legend: &Legend) -> Option<Self> {
        let is_modest = shown.len() <= LARGEST && shown.iter().all(|row| row.len() <= 16 * LARGEST);
        let rows = Vec::from_iter(shown.iter().filter(|_| is_modest).map(|row| cells_of(row, legend.has_words)));
        // Words are aligned by their ends, and the nearest two of a row are one column apart.
        let gaps = rows.iter().flat_map(|row| row.windows(2).map(|pair| pair[1].0 - pair[0].0));
        let ends = || rows.iter().flatten().map(|&(end, _)| end);
        let (first, pitch) = if legend.has_words { (ends().min()?, gaps.min().unwrap_or(usize::MAX)) } else { (1, 1) };
        let column = |end: usize| (end - first) as f64 / pitch as f64;
        let last = if legend.has_words { ends().max() } else { shown.iter().map(|row| row.chars().count()).max() };
        let columns = column(last.filter(|_| ends().next().is_some())?) + 1.0;

        let placed = || rows.iter().enumerate().flat_map(|(row, cells)| cells.iter().map(move |cell| (row, cell)));
        let texts = HashMap::<_, _>::from_iter(placed().map(|(row, (end, text))| ((row, *end), text)));
        let cell = |(row, &(end, ref text)): (usize, &(usize, String))| {
            let look = legend.look(text);
            let goes_on = |[across, down]: [i32; 2]| {
                let end = end.checked_add_signed((across as isize).saturating_mul(pitch.min(1 << 20) as isize));
                let neighbour = row.checked_add_signed(down as isize).zip(end).and_then(|place| texts.get(&place));
                neighbour == Some(&text)
            };
            let is_block = look.is_some_and(|look| look.shape == Shape::Block);
            let joins = AROUND.map(|step| is_block && goes_on(step));
            Cell { column: column(end), row, sprite: Sprite { text: printable(text).into(), look, joins } }
        };
        (columns <= LARGEST as f64).then(|| Self { columns, rows: rows.len(), cells: placed().map(cell).collect() })
    }

    /// With its top left corner at the origin, in the units of a sprite.
    pub(super) fn svg(&self) -> String {
        let cell = |Cell { column, row, sprite }: &Cell| {
            let drawn = Some(sprite.svg()).filter(|drawn| !drawn.is_empty())?;
            Some(format!(r#"<g transform="translate({:.1} {})">{drawn}</g>"#, column * CELL, *row as f64 * CELL))
        };
        let (width, height) = (self.columns * CELL, self.rows as f64 * CELL);
        format!(r#"<rect width="{width:.1}" height="{height}" rx="2" fill="{TABLE}"/>"#)
            + &String::from_iter(self.cells.iter().filter_map(cell))
    }
}

pub(super) fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// By the luma of BT.601.
fn is_light([red, green, blue]: Colour) -> bool {
    299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) > 140_000
}

impl Sprite {
    /// What fills most of its cell, if anything does.
    pub(super) fn backdrop(&self) -> Option<Colour> {
        let look = self.look?;
        if matches!(look.shape, Shape::Blank | Shape::Ring) { look.ground } else { Some(look.colour) }
    }

    /// The colour in which its text can be read.
    pub(super) fn ink(&self) -> Colour {
        if self.backdrop().is_none_or(is_light) { INK } else { [0xff; 3] }
    }

    /// It fills a square of [`CELL`] from the origin.
    pub(crate) fn svg(&self) -> String {
        let Some(Look { shape, colour, ground, is_labelled }) = self.look else { return self.label() };
        let square =
            |colour| format!(r#"<rect width="20" height="20" fill="{}" shape-rendering="crispEdges"/>"#, hex(colour));
        // A pale shape would be lost on the table without an edge.
        let edge = if is_light(colour) { r##" stroke="#0005" stroke-width=".6""## } else { "" };
        let filled = |element: &str| format!(r#"<{element} fill="{}"{edge}/>"#, hex(colour));
        let pointer = |degrees| filled(&format!(r#"path d="M10 3L17 16H3z" transform="rotate({degrees} 10 10)""#));
        let figure = match shape {
            Shape::Square => square(colour),
            Shape::Tile => filled(r#"rect x="1" y="1" width="18" height="18" rx="3""#),
            Shape::Block => self.block(colour),
            Shape::Disc => filled(r#"circle cx="10" cy="10" r="8.5""#),
            Shape::Dot => filled(r#"circle cx="10" cy="10" r="2.5""#),
            Shape::Ring => {
                format!(r#"<circle cx="10" cy="10" r="6" fill="none" stroke="{}" stroke-width="2.5"/>"#, hex(colour))
            }
            Shape::Diamond => filled(r#"path d="M10 1L19 10L10 19L1 10z""#),
            Shape::Star => {
                filled(r#"path d="M10 1.5l2.4 6 6.5.4-5 4.2 1.6 6.3-5.5-3.5-5.5 3.5 1.6-6.3-5-4.2 6.5-.4z""#)
            }
            Shape::Up => pointer(0),
            Shape::Right => pointer(90),
            Shape::Down => pointer(180),
            Shape::Left => pointer(270),
            Shape::Blank => String::new(),
        };
        // A block has its letter once, at its top left.
        let label = if is_labelled && !self.joins[0] && !self.joins[1] { self.label() } else { String::new() };
        ground.map(square).unwrap_or_default() + &figure + &label
    }

    /// A tile, and a bridge from its middle to each neighbour. Bridges overlap a little, so that no seam shows.
    fn block(&self, colour: Colour) -> String {
        let joins = |step: [i32; 2]| step == [0, 0] || AROUND.iter().zip(self.joins).any(|it| it == (&step, true));
        let bridges = AROUND.into_iter().filter(|&[x, y]| joins([x, y]) && joins([x, 0]) && joins([0, y]));
        let span = |step| [(-0.4, 10.4), (1.0, 18.0), (10.0, 10.4)][(step + 1) as usize];
        let bridge = |step: [i32; 2]| {
            let [(x, width), (y, height)] = step.map(span);
            format!("M{x} {y}h{width}v{height}h-{width}z")
        };
        let tile = "M5 1h10q4 0 4 4v10q0 4-4 4H5q-4 0-4-4V5q0-4 4-4z";
        format!(r#"<path d="{tile}{}" fill="{}"/>"#, String::from_iter(bridges.map(bridge)), hex(colour))
    }

    fn label(&self) -> String {
        let size = (25.0 / self.text.chars().count() as f64).min(11.0);
        let (baseline, ink, text) = (10.0 + 0.36 * size, hex(self.ink()), escape(&self.text));
        format!(
            r#"<text x="10" y="{baseline:.1}" font-size="{size:.1}" text-anchor="middle" fill="{ink}">{text}</text>"#
        )
    }
}
