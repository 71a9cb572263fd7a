//! Reads whole numbers from a file as people keep it: with any separators, and with comments and headings. Whatever
//! might be a number of another kind, or a row that would be lost, is refused by its line.

use super::array::FLAT_PER_STEP;
use super::line::{Kind, Line, lines};
use super::message::bad_line;
use super::{Machine, refuse_heavy};
use crate::lang::diagnostic::{Error, Result};
use crate::lang::ir::Expr;
use crate::lang::source::Span;
use crate::lang::value::{Builder, Integers, Narrow, Value, each_width};

/// What headings call the third column of an edge, and the second.
const COSTS: [&str; 7] = ["cost", "weight", "price", "length", "distance", "dist", "time"];
const HEADS: [&str; 5] = ["to", "target", "dst", "dest", "destination"];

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

impl<'l> Machine<'l> {
    pub(super) fn table(&mut self, text: &Expr, wanted: Wanted, span: Span) -> Result<Value> {
        let text = self.eval_flat(text)?;
        let (letters, range) = text.view().leaves().expect("it has been made flat");
        self.build(|machine, out| {
            each_width!(letters, all => match wanted {
                Wanted::Edges => machine.read_edges(&all[range], span, out),
                _ => machine.each_row(&all[range], wanted, |line, _, numbers| {
                    match wanted {
                        Wanted::Numbers => out.push_leaves(numbers),
                        Wanted::Lines => out.push_leaf(line.number as i64),
                        _ => out.push_row(|row| numbers.iter().try_for_each(|&number| row.push_leaf(number))),
                    }?;
                    refuse_heavy(out.weight(), span)
                }),
            })
        })
    }

    fn read_edges<T: Narrow>(&mut self, text: &[T], span: Span, out: &mut Builder<'l>) -> Result<()> {
        let (mut first_pair, mut count, mut highest) = (None, 0, 0);
        self.each_row(text, Wanted::Edges, |line, heading, numbers| {
            let edge @ [from, to, _] = edge(line.number, numbers)?;
            if count == 0 {
                heading.into_iter().try_for_each(|heading| check_heading(heading, numbers.len()))?;
                first_pair = (numbers.len() == 2).then_some((line.number, from, to));
            } else {
                highest = from.max(to).max(highest);
            }
            count += 1;
            out.push_row(|row| edge.into_iter().try_for_each(|number| row.push_leaf(number)))?;
            refuse_heavy(4 * count, span)
        })?;
        match first_pair {
            Some((line, nodes, edges @ 2..)) if edges as u64 == count - 1 && highest <= nodes => {
                let error =
                    bad_line(line, format!("`{nodes} {edges}` may be an edge, or the numbers of nodes and edges"));
                Err(error.help("if it is no edge, begin it with #; if it is one, move it down"))
            }
            _ => Ok(()),
        }
    }

    /// Shows `take` each line that has numbers, any line of words right above it, and those numbers.
    #[inline]
    fn each_row<'t, T: Narrow>(
        &mut self,
        text: &'t [T],
        wanted: Wanted,
        mut take: impl FnMut(Line<'t, T>, Option<Line<'t, T>>, &[i64]) -> Result<()>,
    ) -> Result<()> {
        let first = lines(text).find(|line| line.kind() != Kind::Nothing && !line.has_tag('c'));
        let (is_dimacs, is_list) = (first.is_some_and(Line::is_dimacs_header), wanted == Wanted::Numbers);
        let (mut numbers, mut lease, mut first_row, mut words) = (Vec::new(), self.limits.budget().lease(), None, None);
        for line in lines(text).filter(|line| !is_dimacs || !line.has_tag('c') && !line.has_tag('p')) {
            self.tick(1 + line.letters.len() as u64 / FLAT_PER_STEP)?;
            match line.kind() {
                Kind::Numbers => numbers.clear(),
                Kind::Nothing => continue,
                Kind::Words if first_row.is_some() && !is_list => return Err(no_numbers(line)),
                Kind::Words => {
                    words = Some(line);
                    continue;
                }
            }
            let mut place = 0;
            while let Some((number, end)) = line.next_number(place, !is_list)? {
                if is_list && line.may_end_thousands(end) {
                    return Err(bad_line(
                        line.number,
                        "digits in groups of three may be one number; leave out the separator",
                    ));
                } else if numbers.len() == numbers.capacity() {
                    self.limits.check().and_then(|()| lease.resize(2 * size_of_val(&numbers[..]) as u64))?;
                }
                numbers.push(number);
                place = end;
            }
            take(line, words.take(), &numbers)?;
            // A list may be broken into lines anywhere, unless those have names.
            let (first, width) = *first_row.get_or_insert((line, numbers.len()));
            if numbers.len() != width && (!is_list || line.has_words() && first.has_words()) {
                let (count, plural) = (numbers.len(), if numbers.len() == 1 { "" } else { "s" });
                let problem =
                    format!("this row has {count} number{plural}, but that on line {} has {width}", first.number);
                return Err(bad_line(line.number, problem).help("a line that is no row can begin with #"));
            }
        }
        words.filter(|_| first_row.is_none()).map_or(Ok(()), |line| Err(no_numbers(line)))
    }
}

fn no_numbers(line: Line<impl Narrow>) -> Error {
    bad_line(line.number, format!("expected numbers, found `{}`", line.quote()))
}

#[inline]
fn edge(line: usize, numbers: &[i64]) -> Result<[i64; 3]> {
    let problem = match *numbers {
        [from @ (0..), to @ (0..), cost @ (0..)] => return Ok([from, to, cost]),
        [from @ (0..), to @ (0..)] => return Ok([from, to, 1]),
        [_, _, cost @ (..0)] => format!("the cost {cost} is negative, and the search needs costs of 0 or more"),
        [from, to] | [from, to, _] => format!("the node {} is negative, but nodes are numbered from 0", from.min(to)),
        _ => format!("an edge is two node numbers and maybe a cost, but the numbers here are {} in all", numbers.len()),
    };
    Err(bad_line(line, problem))
}

/// Refuses names of columns which say that rows of so many numbers are something else than from, to and cost.
fn check_heading(heading: Line<impl Narrow>, numbers: usize) -> Result<()> {
    let written = heading.quote().to_lowercase();
    let names = Vec::from_iter(written.split(|letter: char| !letter.is_alphanumeric()).filter(|name| !name.is_empty()));
    let problem = match names[..] {
        [_, _, cost] if COSTS.contains(&cost) && numbers == 2 => "this heading names a cost, but the rows have none",
        [first, second, ..]
            if names.len() == numbers
                && (HEADS.contains(&first) || COSTS.contains(&first) || COSTS.contains(&second)) =>
        {
            "the columns must be in the order from, to, cost"
        }
        _ => return Ok(()),
    };
    Err(bad_line(heading.number, problem))
}
