//! Reads a map as people keep it, and picks the part of one that is worth showing.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::Machine;
use super::message::bad_line;
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::ir::Expr;
use crate::lang::literal::Literal;
use crate::lang::source::Span;
use crate::lang::value::{Value, View};

/// A grid of up to so many rows and columns is shown whole, and of a larger one so many.
const WHOLE: i64 = 24;
const WINDOW: [i64; 2] = [5, 23];

/// What is kept for each line while a map is read.
const LINE_BYTES: usize = 128;

/// The letters that a map may have.
struct Legend {
    written: String,
    letters: HashSet<char>,
}

/// A line that is neither blank nor a comment.
struct Line<'t> {
    number: usize,
    text: &'t str,
    /// Its cells, or what is wrong with it.
    cells: Result<String, String>,
    width: usize,
}

impl Legend {
    fn has(&self, letter: char) -> bool {
        self.letters.contains(&letter)
    }

    fn separates(&self, letter: char) -> bool {
        matches!(letter, ' ' | '\t' | ',' | ';' | '\u{a0}') && !self.has(letter)
    }

    fn line<'t>(&self, number: usize, text: &'t str) -> Option<Line<'t>> {
        let text = text.trim_matches(|letter: char| {
            (letter.is_whitespace() || self.separates(letter)) && !self.has(letter) && letter != ';'
        });
        let begins_with =
            |mark: &&str| text.trim_start().starts_with(mark) && !mark.chars().all(|letter| self.has(letter));
        if text.is_empty() || ["#", ";", "//"].iter().any(begins_with) {
            return None;
        }
        let cells = self.cells(text);
        let width = cells.as_ref().map_or(text, String::as_str).chars().count();
        Some(Line { number, text, cells, width })
    }

    fn cells(&self, text: &str) -> Result<String, String> {
        if let Some(foreign) = text.chars().find(|&letter| !self.has(letter) && !self.separates(letter)) {
            return Err(format!("{} is not one of the map's letters, {}", Literal::Char(foreign), self.written));
        }
        let mut parts = text.split(|letter| self.separates(letter));
        match parts.find(|part| part.len() < text.len() && part.chars().nth(1).is_some()) {
            Some(long) => Err(format!("each cell of the map is one character, but here one is `{}`", brief(long))),
            None => Ok(text.replace(|letter| self.separates(letter), "")),
        }
    }

    /// Whether a line before or after a map is prose. One that might be a mistyped row is not.
    fn is_note(&self, line: &Line, width: usize, is_walled: bool) -> bool {
        let text = line.text.trim();
        let has_word = text.split(|letter: char| !letter.is_alphabetic()).any(|word| word.chars().count() > 2);
        let is_foreign = text.chars().filter(|&letter| !self.has(letter) && !self.separates(letter)).count() > 1;
        let is_spaced = text.contains(' ');
        let is_odd = line.width != width;
        let is_unlike_a_row =
            is_foreign || is_spaced && (is_odd || line.cells.is_err()) || is_walled && !text.ends_with('#');
        text.is_empty() && is_odd || has_word && is_unlike_a_row && (is_odd || is_spaced)
    }
}

impl Machine<'_> {
    /// The rows of a map, all of one length. If a space is among its letters, short rows are filled with the first.
    pub(super) fn read_grid(&mut self, text: &Expr, letters: &Expr) -> Result<Value> {
        let (text, letters, mut lease) = (self.eval(text)?, self.eval(letters)?, self.limits.budget().lease());
        // The text and its cells, in UTF-8.
        lease.grow(8 * (text.len() + letters.len()))?;
        let (text, letters) = (self.string(&text)?, self.string(&letters)?);
        let legend = Legend { written: brief(Literal::Text(letters.clone())), letters: letters.chars().collect() };
        let (mut lines, mut widths) = (Vec::new(), HashMap::<_, usize>::default());
        for (number, line) in (1..).zip(text.lines()) {
            self.tick(1 + line.len() as u64 / 4)?;
            if let Some(line) = legend.line(number, line) {
                lease.grow(LINE_BYTES)?;
                *widths.entry(line.width).or_default() += usize::from(line.cells.is_ok());
                lines.push(line);
            }
        }
        let first =
            lines.iter().max_by_key(|line| (widths[&line.width], line.text.contains('#'), Reverse(line.number)));
        let (width, is_walled) = first.map_or((0, false), |line| {
            (line.width, line.text.trim().starts_with('#') && line.text.trim().ends_with('#'))
        });
        let is_row = |line: &Line| !legend.is_note(line, width, is_walled);
        let Some((top, bottom)) = lines.iter().position(is_row).zip(lines.iter().rposition(is_row)) else {
            let empty = || Error::plain("the map has no rows").assertion();
            let mut problems = lines.iter().filter_map(|line| Some(bad_line(line.number, line.cells.as_ref().err()?)));
            return Err(problems.next().unwrap_or_else(empty));
        };
        let rows = &lines[top..=bottom];
        let filler = letters.chars().next().filter(|_| legend.has(' '));
        let width = if filler.is_some() { rows.iter().map(|row| row.width).fold(0, usize::max) } else { width };
        self.build(|machine, grid| {
            rows.iter().try_for_each(|row| {
                let cells = row.cells.as_ref().map_err(|problem| bad_line(row.number, problem))?;
                if row.width != width && filler.is_none() {
                    let problem = format!("this row of the map is {} wide, but others are {width}", row.width);
                    return Err(bad_line(row.number, problem));
                }
                machine.tick(1 + width as u64 / 4)?;
                let mut cells = cells.chars().chain(filler.into_iter().cycle()).take(width);
                Ok(grid.push_row(|row| cells.try_for_each(|cell| row.push_leaf(cell as i64)))?)
            })
        })
    }

    fn string(&mut self, text: &Value) -> Result<String> {
        text.items().enumerate().map(|(place, item)| self.tick_letter(place).map(|()| View::letter(item))).collect()
    }

    /// The row and the column of each cell to show, row by row: all of a small grid, else those near one cell.
    pub(super) fn around(&mut self, size: [&Expr; 2], cell: [&Expr; 2], span: Span) -> Result<Value> {
        let ([height, width], [row, column]) =
            ([self.int(size[0])?, self.int(size[1])?], [self.int(cell[0])?, self.int(cell[1])?]);
        if !(0..height).contains(&row) || !(0..width).contains(&column) {
            return Err(Error::at(span, format!("a grid of {height} by {width} has no cell [{row}, {column}]")));
        }
        let [rows, columns] = if height.max(width) <= WHOLE { [WHOLE; 2] } else { WINDOW };
        let window = |middle: i64, size: i64, length: i64| {
            let end = length.min((middle - size / 2).max(0).saturating_add(size));
            (end - size).max(0)..end
        };
        let cell = |y, x| Value::from(vec![Value::Int(y), Value::Int(x)]);
        self.make_room((rows * columns) as u64, 0, span)?;
        Ok(window(row, rows, height).map(|y| window(column, columns, width).map(|x| cell(y, x)).collect()).collect())
    }
}
