//! Numbers from a seed. A seed names a level, so what it gives may never change: `docs/language.md` has the formulas,
//! and no crate that is free to change its own stands in for them.

use super::{Machine, as_length, refuse_heavy};
use crate::lang::diagnostic::{Error, Result};
use crate::lang::ir::Expr;
use crate::lang::source::Span;
use crate::lang::value::Value;

/// The generator of Steele, Lea and Flood, with Vigna's constants.
struct SplitMix64(u64);

impl SplitMix64 {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(bits ^ bits >> 31) * u128::from(bound)) >> 64) as u64
    }
}

impl Machine<'_> {
    /// Fisher and Yates's shuffle.
    pub(super) fn shuffled(&mut self, array: &Expr, seed: &Expr) -> Result<Value> {
        let (mut array, mut random) = (self.copied(array)?, SplitMix64(self.int(seed)? as u64));
        array.edit(0..array.len(), |items| {
            (1..items.len()).rev().for_each(|last| items.swap(last, random.below(last as u64 + 1) as usize));
        });
        Ok(array)
    }

    pub(super) fn randoms(&mut self, [seed, count, below]: [&Expr; 3], span: Span) -> Result<Value> {
        let (mut random, count) = (SplitMix64(self.int(seed)? as u64), as_length(self.int(count)?, count.span)?);
        let bound = match self.int(below)? {
            bound @ 1.. => bound as u64,
            bound => return Err(Error::at(below.span, format!("no number from 0 on is below {bound}"))),
        };
        refuse_heavy(count, span)?;
        self.build(|machine, numbers| {
            (0..count)
                .try_for_each(|_| machine.tick(1).and_then(|()| Ok(numbers.push_leaf(random.below(bound) as i64)?)))
        })
    }
}
