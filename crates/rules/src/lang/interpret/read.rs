//! The built-ins that read files: a text goes to its reader in `fewest-formats`, and the data come back as a value.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::sync::Arc;

use fewest_formats::{self as formats, Budget, CubeSize, Direction, Nodes, Read};
use fewest_search::Reason;
use fewest_search::memory::Lease;

use super::{FLAT_PER_STEP, Machine, refuse_heavy};
use crate::lang::diagnostic::{Error, Result};
use crate::lang::ir::Expr;
use crate::lang::source::Span;
use crate::lang::value::{Builder, Integers, Value};

type Rows<T> = formats::Result<Read<Vec<T>>>;

/// What has been read while a model loads.
#[derive(Clone, Default)]
pub(crate) struct Readings {
    /// Each text that a parameter was given, and what it was first read as.
    given: Vec<(Value, Option<String>)>,
    /// The text of the latest graph and its nodes, so that asking for one does not read it again.
    graph: Option<(Value, Arc<(Nodes, Lease)>)>,
}

impl Readings {
    /// Makes it worth saying what this text is read as. Nobody needs to be told that of a model's own.
    pub(crate) fn watch(&mut self, text: &Value) {
        self.given.push((text.clone(), None));
    }

    pub(crate) fn summaries(&self) -> Vec<String> {
        self.given.iter().filter_map(|(_, summary)| summary.clone()).collect()
    }
}

fn is_same(text: &Value, other: &Value) -> bool {
    text.view().address() == other.view().address()
}

/// A refusal speaks to whoever gave the data, as an `assert` does.
fn refused(error: formats::Error, stop: Option<Reason>) -> Error {
    match error {
        formats::Error::Refused(refusal) => {
            refusal.help.iter().fold(Error::plain(refusal.to_string()), Error::help).assertion()
        }
        formats::Error::Stopped => stop.expect("only the budget stops a reader").into(),
    }
}

fn push_numbers(rows: &mut Builder, numbers: impl IntoIterator<Item = i64>) -> Result<(), Reason> {
    rows.push_row(|row| numbers.into_iter().try_for_each(|number| row.push_leaf(number)))
}

fn push_texts(rows: &mut Builder, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<(), Reason> {
    texts.into_iter().try_for_each(|text| push_numbers(rows, text.as_ref().chars().map(|letter| letter as i64)))
}

impl<'l> Machine<'l> {
    /// A text in UTF-8. One of ASCII is not copied.
    fn string<'v>(&mut self, text: &'v Value, lease: &mut Lease) -> Result<Cow<'v, str>> {
        self.tick(text.len() as u64 / FLAT_PER_STEP)?;
        if let Some((Integers::U8(bytes), range)) = text.view().leaves()
            && bytes[range.clone()].is_ascii()
        {
            return Ok(str::from_utf8(&bytes[range]).expect("ASCII is UTF-8").into());
        }
        let mut length = 0;
        for (place, item) in text.items().enumerate() {
            length += self.tick_letter(place).map(|()| item.letter().len_utf8())?;
        }
        lease.grow(length)?;
        let mut string = String::with_capacity(length);
        for (place, item) in text.items().enumerate() {
            string.push(self.tick_letter(place).map(|()| item.letter())?);
        }
        Ok(string.into())
    }

    /// The array that `read` writes from a text. It gives what it has read in words, and keeps to the budget.
    fn reading(
        &mut self,
        text: &Value,
        span: Span,
        read: impl FnOnce(&str, &Budget, &mut Builder<'l>) -> formats::Result<Result<String, Reason>>,
    ) -> Result<Value> {
        let (limits, mut copy) = (self.limits, self.limits.budget().lease());
        let (string, lease, stop) =
            (self.string(text, &mut copy)?, RefCell::new(limits.budget().lease()), Cell::new(None));
        let may_take = |bytes| {
            stop.set(limits.check().and_then(|()| lease.borrow_mut().resize(bytes)).err());
            stop.get().is_none()
        };
        self.build(|machine, out| {
            let summary = read(&string, &Budget::new(&may_take), out).map_err(|error| refused(error, stop.get()))??;
            if let Some((_, first @ None)) = machine.readings.given.iter_mut().find(|(given, _)| is_same(given, text)) {
                *first = Some(summary);
            }
            refuse_heavy(out.weight(), span)
        })
    }

    /// The same for a reader whose data do not borrow the text. `write` makes the array of them.
    pub(super) fn read<T>(
        &mut self,
        text: &Expr,
        span: Span,
        reader: impl FnOnce(&str, &Budget) -> formats::Result<Read<T>>,
        write: impl FnOnce(&mut Builder<'l>, T) -> Result<(), Reason>,
    ) -> Result<Value> {
        let text = self.eval(text)?;
        self.reading(&text, span, |text, budget, out| {
            reader(text, budget).map(|Read { data, summary }| write(out, data).map(|()| summary))
        })
    }

    pub(super) fn read_numbers(&mut self, text: &Expr, span: Span) -> Result<Value> {
        self.read(text, span, formats::read_numbers, |out, numbers| out.push_leaves(&numbers))
    }

    pub(super) fn read_table(&mut self, text: &Expr, span: Span) -> Result<Value> {
        self.read(text, span, formats::read_table, |out, table| {
            table.rows().try_for_each(|row| push_numbers(out, row.iter().copied()))
        })
    }

    pub(super) fn read_table_lines(&mut self, text: &Expr, span: Span) -> Result<Value> {
        self.read(text, span, formats::read_table, |out, table| {
            table.lines.into_iter().try_for_each(|line| out.push_leaf(line as i64))
        })
    }

    /// By [`formats::read_tiles`] or [`formats::read_number_grid`].
    pub(super) fn read_rows_by(
        &mut self,
        reader: fn(&str, &Budget) -> Rows<Vec<i64>>,
        text: &Expr,
        span: Span,
    ) -> Result<Value> {
        self.read(text, span, reader, |out, rows| rows.into_iter().try_for_each(|row| push_numbers(out, row)))
    }

    /// By [`formats::read_grid`] or [`formats::read_square`].
    pub(super) fn read_map_by(
        &mut self,
        reader: fn(&str, &str, &Budget) -> Rows<String>,
        [text, letters]: [&Expr; 2],
        span: Span,
    ) -> Result<Value> {
        let (letters, mut lease) = (self.eval(letters)?, self.limits.budget().lease());
        let letters = self.string(&letters, &mut lease)?;
        self.read(text, span, |text, budget| reader(text, &letters, budget), push_texts)
    }

    pub(super) fn read_sokoban(&mut self, text: &Expr, span: Span) -> Result<Value> {
        self.read(text, span, formats::read_sokoban, |out, levels| {
            levels.into_iter().try_for_each(|level| out.push_row(|rows| push_texts(rows, level)))
        })
    }

    pub(super) fn read_tubes(&mut self, text: &Expr, span: Span) -> Result<Value> {
        self.read(text, span, formats::read_tubes, push_texts)
    }

    pub(super) fn read_words(&mut self, text: &Expr, span: Span) -> Result<Value> {
        let text = self.eval(text)?;
        self.reading(&text, span, |text, budget, out| {
            formats::read_words(text, budget).map(|words| push_texts(out, words.data).map(|()| words.summary))
        })
    }

    pub(super) fn read_cube(&mut self, text: &Expr, size: &Expr, span: Span) -> Result<Value> {
        let size = match self.int(size)? {
            2 => CubeSize::Two,
            3 => CubeSize::Three,
            other => return Err(Error::at(size.span, format!("the size of a cube is 2 or 3, but this is {other}"))),
        };
        self.read(
            text,
            span,
            |text, budget| formats::read_cube(text, size, budget),
            |out, cube| {
                let rows = [cube.corners, cube.twists, cube.edges, cube.flips];
                rows.into_iter()
                    .filter(|row| !row.is_empty())
                    .try_for_each(|row| push_numbers(out, row.into_iter().map(i64::from)))
            },
        )
    }

    pub(super) fn read_edges(&mut self, text: &Expr, direction: Direction, span: Span) -> Result<Value> {
        let text = self.eval(text)?;
        self.read_graph(text, direction, span).map(|(edges, _)| edges)
    }

    fn read_graph(&mut self, text: Value, direction: Direction, span: Span) -> Result<(Value, Arc<(Nodes, Lease)>)> {
        let (mut nodes, mut lease) = (Nodes::default(), self.limits.budget().lease());
        let edges = self.reading(&text, span, |text, budget, out| {
            let Read { data: graph, summary } = formats::read_graph(text, direction, budget)?;
            let written = out
                .push_rows(&graph.one_way)
                .and_then(|()| graph.arcs().skip(graph.one_way.len()).try_for_each(|edge| push_numbers(out, edge)));
            nodes = graph.nodes;
            Ok(written.map(|()| summary))
        })?;
        lease.grow(nodes.bytes())?;
        let (_, nodes) = self.readings.graph.insert((text, Arc::new((nodes, lease))));
        Ok((edges, Arc::clone(nodes)))
    }

    fn nodes(&mut self, text: &Expr, span: Span) -> Result<Arc<(Nodes, Lease)>> {
        let text = self.eval(text)?;
        match &self.readings.graph {
            Some((latest, nodes)) if is_same(latest, &text) => Ok(Arc::clone(nodes)),
            _ => self.read_graph(text, Direction::AsWritten, span).map(|(_, nodes)| nodes),
        }
    }

    pub(super) fn node_names(&mut self, text: &Expr, span: Span) -> Result<Value> {
        let nodes = self.nodes(text, span)?;
        self.build(|_, names| Ok(push_texts(names, nodes.0.names())?))
    }

    pub(super) fn node_number(&mut self, text: &Expr, name: &Expr, span: Span) -> Result<i64> {
        let (nodes, name, mut lease) = (self.nodes(text, span)?, self.eval(name)?, self.limits.budget().lease());
        nodes.0.find(&self.string(&name, &mut lease)?).map_err(|error| refused(error, None))
    }
}
