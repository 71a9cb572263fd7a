//! Puts data in order: by key, by column, without repeats, and by distance in a graph.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::expression::arithmetic;
use super::{Machine, as_length, outside, place_in, refuse_heavy};
use crate::lang::budget::sort;
use crate::lang::diagnostic::{Error, Result};
use crate::lang::ir::Expr;
use crate::lang::operator::Arithmetic;
use crate::lang::source::Span;
use crate::lang::value::{self, Elements, Integers, Starts, Ungrouped, Value, View, each_width};

impl Machine<'_> {
    /// For each key below `count`, the rest of each row that begins with it.
    pub(super) fn group(&mut self, rows: &Expr, count: &Expr, span: Span) -> Result<Value> {
        let (rows, count) = (self.eval_flat(rows)?, as_length(self.int(count)?, count.span)?);
        refuse_heavy(count.saturating_add(rows.weight()), span)?;
        let (column, range) = rows.view().flat().expect("it has been made flat");
        match value::group(column, range, count as usize, self.limits) {
            Ok(groups) => self.counted(groups),
            Err(Ungrouped::Stopped(reason)) => Err(reason.into()),
            Err(Ungrouped::EmptyRow) => Err(Error::at(span, "an empty row has no key to group by")),
            Err(Ungrouped::Key(key)) => {
                Err(outside(count as usize, key, span).note("a row's first element is its group"))
            }
        }
    }

    /// One element of each row.
    pub(super) fn column(&mut self, rows: &Expr, index: &Expr, span: Span) -> Result<Value> {
        let (rows, index) = (self.eval(rows)?, self.int(index)?);
        self.build(|machine, column| {
            // Flat rows of integers that are equally long are read at a stride.
            if let Some((flat, range)) = rows.view().flat()
                && let Elements::Rows(Starts::Even(width @ 1..), below) = &flat.elements
                && let Elements::Leaves(_) = below.elements
                && !range.is_empty()
            {
                let (index, (leaves, range)) = (place_in(*width, index, span)?, flat.leaves(range));
                return each_width!(leaves, all => Ok(column.push_strided(&all[range][index..], *width)?));
            }
            rows.items().try_for_each(|row| {
                machine.tick(1)?;
                Ok(column.push(row.get(place_in(row.len(), index, span)?))?)
            })
        })
    }

    /// The elements in order, each once.
    pub(super) fn distinct(&mut self, array: &Expr) -> Result<Value> {
        let array = self.copied(array)?;
        let mut lease = self.limits.budget().lease();
        lease.grow(array.len() * size_of::<View>())?;
        let mut items = Vec::from_iter(array.items());
        sort(&mut items, self.limits)?;
        items.dedup();
        self.build(|_, distinct| Ok(items.into_iter().try_for_each(|item| distinct.push(item))?))
    }

    /// Dijkstra's search: the least cost of each node, or -1. An edge is its target, and then its cost if that is not
    /// 1.
    pub(super) fn distances(&mut self, leaving: &Expr, source: &Expr, span: Span) -> Result<Value> {
        let (leaving, source) = (self.eval(leaving)?, self.int(source)?);
        let mut lease = self.limits.budget().lease();
        // An edge takes two or three of the weight, and at most one entry of a heap that may have doubled.
        lease.grow(leaving.weight() as usize * size_of::<(i64, usize)>())?;
        let mut costs = vec![-1; leaving.len()];
        let mut open = BinaryHeap::from([Reverse((0, place_in(costs.len(), source, span)?))]);
        while let Some(Reverse((cost, node))) = open.pop() {
            if costs[node] >= 0 {
                continue;
            }
            costs[node] = cost;
            for edge in leaving.view().get(node).items() {
                self.tick(1)?;
                let price = if edge.len() == 2 { edge.get(1).int() } else { 1 };
                if !(1..=2).contains(&edge.len()) || price < 0 {
                    return Err(Error::at(span, "an edge must be [to] or [to, cost], with a cost of 0 or more")
                        .note(format!("one that leaves node {node} is not")));
                }
                let to = place_in(costs.len(), edge.get(0).int(), span)?;
                if costs[to] < 0 {
                    open.push(Reverse((arithmetic(Arithmetic::Add, cost, price, span)?, to)));
                }
            }
        }
        self.build(|_, all| Ok(all.push_leaves(&costs)?))
    }
}
