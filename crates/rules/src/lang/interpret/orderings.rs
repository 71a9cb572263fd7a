//! Every ordering of an array, each once, from the least to the greatest.

use super::{Machine, refuse_heavy};
use crate::lang::budget::sort;
use crate::lang::diagnostic::Result;
use crate::lang::ir::Expr;
use crate::lang::source::Span;
use crate::lang::value::{Value, View};

/// Steps to the next greater ordering, and says whether there is one (Knuth's algorithm 7.2.1.2 L).
pub(crate) fn advance<T: Ord>(items: &mut [T]) -> bool {
    let Some(rise) = items.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    let greater = items.iter().rposition(|item| *item > items[rise]).expect("its neighbour is greater");
    items.swap(rise, greater);
    items[rise + 1..].reverse();
    true
}

/// How many orderings sorted items have, or `u64::MAX` if that is more.
fn count<T: Ord>(sorted: &[T]) -> u64 {
    let repeats = sorted.chunk_by(T::eq).flat_map(|run| 1..=run.len() as u128);
    let ways =
        (1..).zip(repeats).try_fold(1u64, |ways, (items, repeat)| (u128::from(ways) * items / repeat).try_into().ok());
    ways.unwrap_or(u64::MAX)
}

impl Machine<'_> {
    pub(super) fn permutations(&mut self, array: &Expr, span: Span) -> Result<Value> {
        let (array, mut lease) = (self.copied(array)?, self.limits.budget().lease());
        lease.grow(array.len() * size_of::<View>())?;
        let mut items = Vec::from_iter(array.items());
        sort(&mut items, self.limits)?;
        refuse_heavy(count(&items).saturating_mul(1 + array.weight()), span)?;
        self.build(|machine, rows| {
            loop {
                machine.tick(1 + array.weight())?;
                rows.push_row(|row| items.iter().try_for_each(|&item| row.push(item)))?;
                if !advance(&mut items) {
                    return Ok(());
                }
            }
        })
    }
}
