//! Pictures of a search. `gather` chooses what to show and builds a `sketch` of it, `layout` places that, and `svg` and
//! `dot` write it out.

pub(crate) mod board;
mod caption;
mod dot;
mod escape;
mod gather;
mod layout;
mod picture;
mod sketch;
mod svg;

use std::io::{self, Write};

pub(crate) use gather::{of_answer, of_exploration, of_table};
pub use picture::Picture;
pub(crate) use sketch::Subject;

impl Picture {
    /// Writes it as SVG.
    pub fn write_svg(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(svg::render(self, layout::WIDEST).as_bytes())
    }

    /// The same in rows that end at about this many pixels, as far as its boxes allow.
    pub(crate) fn svg_within(&self, width: f64) -> String {
        svg::render(self, width.clamp(300.0, layout::WIDEST))
    }

    /// Writes it in Graphviz's DOT.
    pub fn write_dot(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(dot::render(self).as_bytes())
    }
}
