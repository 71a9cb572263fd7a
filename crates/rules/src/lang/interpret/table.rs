//! Reads whole numbers from a file as people keep it: with any separators, and with comments and headings. Whatever
//! might be a number of another kind, or a row that would be lost, is refused by its line.

use super::array::FLAT_PER_STEP;
use super::message::bad_line;
use super::{Machine, refuse_heavy};
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::ir::Expr;
use crate::lang::source::Span;
use crate::lang::value::{Builder, Integers, Narrow, Value, each_width, letter};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// All of them, however they fall into lines.
    Numbers,
    /// Those of each line, which must be equally many.
    Rows,
    /// The number of each such line.
    Lines,
    /// Rows of two nodes and a cost, which is 1 if they have none.
    Edges,
}

#[derive(Clone, Copy)]
struct Line<'t, T> {
    number: usize,
    letters: &'t [T],
}

impl<T: Narrow> Line<'_, T> {
    /// Past either end there are spaces.
    #[inline]
    fn at(self, place: usize) -> char {
        self.letters.get(place).map_or(' ', |code| letter(code.wide()))
    }

    fn before(self, place: usize) -> char {
        self.at(place.wrapping_sub(1))
    }

    fn first_where(self, holds: impl Fn(usize) -> bool) -> Option<usize> {
        (0..self.letters.len()).find(|&place| holds(place))
    }

    fn begins_comment(self, place: usize) -> bool {
        matches!((self.at(place), self.at(place + 1)), ('#' | '%', _) | ('/', '/'))
    }

    /// The letter that it begins with, if that is a word of its own, as in DIMACS.
    fn tag(self) -> Option<char> {
        self.at(1).is_whitespace().then(|| self.at(0))
    }

    /// Whether a number begins here that is no part of a name, as the 1 of `node1` is.
    fn begins_number(self, place: usize) -> bool {
        self.at(place).is_ascii_digit() && !self.before(place).is_alphanumeric() && self.before(place) != '_'
    }

    fn quote(self, from: usize, goes_on: impl Fn(char) -> bool) -> String {
        let letters = (from..self.letters.len()).map(|place| self.at(place));
        brief(String::from_iter(letters.take_while(|&letter| goes_on(letter)).take(400)))
    }

    /// The number whose digits begin at `start`, and where it ends.
    #[inline]
    fn integer(self, start: usize) -> Result<(i64, usize)> {
        let is_negative = matches!(self.before(start), '-' | '−' | '–') && !self.before(start - 1).is_ascii_digit();
        let (mut number, mut end) = (Some(0i64), start);
        while let Some(digit) = self.at(end).to_digit(10).map(i64::from) {
            number = number.and_then(|number| number.checked_mul(10)?.checked_sub(digit));
            end += 1;
        }
        let mut is_whole =
            self.before(start) != '.' || self.before(start - 1) == '.' || self.before(start - 1).is_alphabetic();
        match (self.at(end), self.at(end + 1)) {
            ('.', '0'..='9') => {
                end = (end + 1..).find(|&place| self.at(place) != '0').unwrap_or(end);
                is_whole &= !matches!(self.at(end), '1'..='9' | 'e' | 'E');
            }
            ('e' | 'E', '0'..='9' | '+' | '-') => is_whole = false,
            _ => {}
        }
        match number.and_then(|number| if is_negative { Some(number) } else { number.checked_neg() }) {
            Some(number) if is_whole => Ok((number, end)),
            _ => Err(self.not_an_integer(start, is_whole)),
        }
    }

    #[cold]
    fn not_an_integer(self, start: usize, is_whole: bool) -> Error {
        let start = start - usize::from(self.before(start) == '.');
        let written = self.quote(start, |letter| letter.is_ascii_digit() || ".eE+-".contains(letter));
        let problem = if is_whole { "does not fit in 64 bits" } else { "is not a whole number; scale all of them up" };
        bad_line(self.number, format!("{written} {problem}"))
    }
}

fn lines<T: Narrow>(mut rest: &[T]) -> impl Iterator<Item = Line<'_, T>> {
    (1..).map_while(move |number| {
        let end = (!rest.is_empty()).then(|| T::position(rest, T::cut('\n' as i64)).unwrap_or(rest.len()))?;
        let letters = rest.split_off(..rest.len().min(end + 1))?;
        Some(Line { number, letters: &letters[..end] })
    })
}

#[inline]
fn check_edge(line: usize, [from, to, cost]: [i64; 3], numbers: usize) -> Result<()> {
    let problem = match numbers {
        2 | 3 if cost < 0 => format!("the cost {cost} is negative, and the search needs costs of 0 or more"),
        2 | 3 if from.min(to) < 0 => format!("the node {} is negative, but nodes are numbered from 0", from.min(to)),
        2 | 3 => return Ok(()),
        _ => format!("an edge is two node numbers and maybe a cost, but the numbers here are {numbers} in all"),
    };
    Err(bad_line(line, problem))
}

impl<'l> Machine<'l> {
    pub(super) fn table(&mut self, text: &Expr, wanted: Wanted, span: Span) -> Result<Value> {
        let text = self.eval_flat(text)?;
        let (letters, range) = text.view().leaves().expect("it has been made flat");
        self.build(|machine, out| each_width!(letters, all => machine.read_table(&all[range], wanted, span, out)))
    }

    fn read_table<T: Narrow>(&mut self, text: &[T], wanted: Wanted, span: Span, out: &mut Builder<'l>) -> Result<()> {
        let after_comments = lines(text).find(|line| !line.letters.is_empty() && line.tag() != Some('c'));
        let is_dimacs = after_comments.is_some_and(|line| line.tag() == Some('p') && line.at(2).is_alphabetic());
        // Of edges: the first, how many follow it, and the highest node.
        let (mut first_row, mut heading, mut edges) = (None, None, None);
        for line in lines(text) {
            self.tick(1 + line.letters.len() as u64 / FLAT_PER_STEP)?;
            if !line.at(0).is_ascii_digit() {
                let first = line.first_where(|place| line.at(place).is_alphanumeric() || line.begins_comment(place));
                let is_remark = line.at(0) == ';' || is_dimacs && matches!(line.tag(), Some('c' | 'p'));
                if is_remark || first.is_none_or(|first| line.begins_comment(first)) {
                    continue;
                }
                let number = line.first_where(|place| line.begins_number(place) || line.begins_comment(place));
                if number.is_none_or(|place| line.begins_comment(place)) {
                    heading = Some(line);
                    match first_row {
                        Some(_) if wanted != Wanted::Numbers => break,
                        _ => continue,
                    }
                }
            }
            heading = None;
            let mut count = 0;
            match wanted {
                Wanted::Numbers => self.read_line(line, false, |number| Ok(out.push_leaf(number)?))?,
                Wanted::Edges => {
                    let mut edge = [0, 0, 1];
                    self.read_line(line, true, |number| {
                        edge.get_mut(count).into_iter().for_each(|place| *place = number);
                        count += 1;
                        Ok(())
                    })?;
                    check_edge(line.number, edge, count)?;
                    let (first, rest, highest) = edges.get_or_insert((edge, -1, 0));
                    (*rest, *highest) =
                        (*rest + 1, if *rest < 0 { first[0] } else { edge[0].max(edge[1]).max(*highest) });
                    out.push_row(|row| row.push_leaves(&edge))?;
                }
                Wanted::Lines => out.push_leaf(line.number as i64)?,
                Wanted::Rows => out.push_row(|row| {
                    self.read_line(line, true, |number| {
                        count += 1;
                        Ok(row.push_leaf(number)?)
                    })
                })?,
            }
            refuse_heavy(out.weight(), span)?;
            let (first_line, width) = *first_row.get_or_insert((line.number, count));
            if count != width {
                let plural = if count == 1 { "" } else { "s" };
                let problem = format!("this row has {count} number{plural}, but that on line {first_line} has {width}");
                return Err(bad_line(line.number, problem).help("a line that is no row can begin with #"));
            }
        }
        if let (Some((line, 2)), Some(([nodes, announced, _], rest @ 2.., highest))) = (first_row, edges)
            && (announced, nodes) == (rest, highest)
        {
            let error =
                bad_line(line, format!("`{nodes} {announced}` may be an edge, or the numbers of nodes and edges"));
            return Err(error.help("if it is no edge, begin it with #; if it is one, move it down"));
        }
        match heading.filter(|_| wanted != Wanted::Numbers || first_row.is_none()) {
            Some(line) => Err(bad_line(line.number, format!("expected numbers, found `{}`", line.quote(0, |_| true)))),
            None => Ok(()),
        }
    }

    /// In a row that has numbers, those within names count too, as in `v0 v1 7`, if `in_names`.
    #[inline]
    fn read_line<T: Narrow>(
        &mut self,
        line: Line<T>,
        in_names: bool,
        mut take: impl FnMut(i64) -> Result<()>,
    ) -> Result<()> {
        let mut place = 0;
        while place < line.letters.len() {
            self.tick_letter(place)?;
            if line.at(place).is_ascii_digit() && (in_names || line.begins_number(place)) {
                let (number, end) = line.integer(place)?;
                take(number)?;
                place = end;
            } else if line.at(place) != ' ' && line.begins_comment(place) {
                break;
            } else {
                place += 1;
            }
        }
        Ok(())
    }
}
