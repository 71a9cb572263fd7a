//! The built-in functions that evaluate all their arguments first.

use super::array::{Array, Store};
use super::rearrange::How;
use super::{Exit, Result, Specialiser, Sym};
use crate::compile::graph::{Binary, SHORT_TABLE, Unary, Val};
use crate::compile::helper::Helper;
use crate::lang::interpret::numbers;
use crate::lang::ir::{Builtin, Expr};
use crate::lang::types::Type;

/// `is_prime` goes through a table if its argument has at most this many values.
const TABULATED_PRIMES: usize = 1 << 15;

/// No 63-bit number has more distinct prime factors, or more divisors.
const MOST_PRIME_FACTORS: i64 = 15;
const MOST_DIVISORS: i64 = 161_280;

/// The words of all orderings of an array, past which they are left to the interpreter.
const MOST_ORDERED: usize = 1 << 20;

impl Specialiser<'_> {
    /// `call` is the expression that it stands in.
    pub(super) fn builtin(&mut self, builtin: &Builtin<Expr>, call: &Expr) -> Result<Sym> {
        Ok(Sym::Scalar(match builtin {
            Builtin::Abs { number } => self.scalar(number).and_then(|number| self.absolute(number))?,
            Builtin::Gcd { left, right } => {
                let numbers = [self.scalar(left)?, self.scalar(right)?];
                self.call_checked(Helper::Gcd, &numbers, (0, i64::MAX))?
            }
            Builtin::Isqrt { number } => {
                let number = self.scalar(number)?;
                let tabulated = self.tabulate(number, SHORT_TABLE, i64::checked_isqrt);
                tabulated
                    .map_or_else(|| self.call_checked(Helper::Isqrt, &[number], (0, number.hi.max(0).isqrt())), Ok)?
            }
            Builtin::Popcount { number } => {
                self.scalar(number).map(|number| self.graph.unary(Unary::Popcount, number))?
            }
            Builtin::IsPrime { number } => {
                let number = self.scalar(number)?;
                let tabulated = self.tabulate(number, TABULATED_PRIMES, |n| Some(numbers::is_prime(n).into()));
                tabulated.unwrap_or_else(|| self.call(Helper::IsPrime, &[number], (0, 1)))
            }
            Builtin::Len { array } => self.array(array)?.len,
            Builtin::Find { array, wanted } => {
                let (items, wanted) = (self.array(array)?, self.eval(wanted)?);
                self.find(&items, &wanted)?
            }
            Builtin::Inside { grid, row, column } => {
                let (grid, row, column) = (self.array(grid)?, self.scalar(row)?, self.scalar(column)?);
                self.inside(&grid, row, column)?
            }
            Builtin::Int { value } if value.ty != Type::Char => self.scalar(value)?,
            Builtin::Int { value } => {
                let digit = self.scalar(value).and_then(|letter| self.guard_between(letter, '0' as i64, '9' as i64))?;
                self.with(Binary::Sub, digit, '0' as i64)
            }
            Builtin::Ord { letter } => self.scalar(letter)?,
            Builtin::Chr { code } => {
                let code = self.scalar(code)?;
                let is_surrogate = self.lies_between(code, 0xd800, 0xdfff);
                self.guard_with(Binary::Eq, is_surrogate, 0)?;
                self.guard_between(code, 0, char::MAX as i64)?
            }
            Builtin::Locate { grid, wanted } => {
                let (grid, wanted) = (self.array(grid)?, self.eval(wanted)?);
                return self.locate_in(&grid, &wanted);
            }
            Builtin::Reversed { array } => return self.rearranged(array, How::Reverse, call),
            Builtin::Sorted { array } => return self.rearranged(array, How::Sort, call),
            Builtin::Permutations { array } => return self.orderings(array),
            Builtin::PrimeFactors { number } => {
                return self.factors(number, Helper::PrimeFactors, |_| MOST_PRIME_FACTORS);
            }
            Builtin::Divisors { number } => {
                return self.factors(number, Helper::Divisors, |largest| MOST_DIVISORS.min(2 * largest.isqrt()));
            }
            // Folding has made sure that these are constant.
            Builtin::Lines { .. }
            | Builtin::Shuffled { .. }
            | Builtin::Randoms { .. }
            | Builtin::Words { .. }
            | Builtin::Ints { .. }
            | Builtin::Group { .. }
            | Builtin::Column { .. }
            | Builtin::Distinct { .. }
            | Builtin::Distances { .. }
            | Builtin::Split { .. }
            | Builtin::Join { .. }
            | Builtin::Trim { .. }
            | Builtin::Replace { .. }
            | Builtin::Lower { .. }
            | Builtin::Upper { .. }
            | Builtin::Text { .. }
            | Builtin::Pad { .. }
            | Builtin::Numbers { .. }
            | Builtin::Table { .. }
            | Builtin::TableLines { .. }
            | Builtin::ReadEdges { .. }
            | Builtin::ReadTwoWayEdges { .. }
            | Builtin::NodeNames { .. }
            | Builtin::NodeNumber { .. }
            | Builtin::ReadGrid { .. }
            | Builtin::ReadSquare { .. }
            | Builtin::ReadNumberGrid { .. }
            | Builtin::ReadTiles { .. }
            | Builtin::ReadSokoban { .. }
            | Builtin::ReadCube { .. }
            | Builtin::ReadTubes { .. }
            | Builtin::ReadWords { .. }
            | Builtin::Around { .. } => return Err(Exit::GiveUp),
        }))
    }

    fn rearranged(&mut self, array: &Expr, how: How, call: &Expr) -> Result<Sym> {
        self.build(call, |this, new| {
            this.array(array).and_then(|array| this.extend(new, array))?;
            this.rearrange(&new.whole, how)
        })
    }

    /// The orderings that a helper lists in a region, which has room for those of distinct elements.
    fn orderings(&mut self, array: &Expr) -> Result<Sym> {
        let array = self.array(array)?;
        let (lengths, row) = array.lengths().zip(array.stride()).ok_or(Exit::GiveUp)?;
        let most = (1..=lengths[0]).try_fold(1usize, usize::checked_mul).ok_or(Exit::GiveUp)?;
        let words = most.checked_mul(lengths[0] * row).filter(|&words| words <= MOST_ORDERED).ok_or(Exit::GiveUp)?;
        let (region, zero) = (self.region(words)?, self.int(0));
        let (bounds, first) = (self.copy(&array, region, zero)?, self.index(region));
        let len = self.call(Helper::Orderings(row), &[first, array.len], (1, most as i64));
        let rows = self.shaped(Store::Memory { region, bounds, is_variable: false }, &[&[0], &lengths[..]].concat());
        Ok(Sym::Array(Array { len, ..rows }))
    }

    /// The factors that a helper lists in a region. `most` bounds their number, given a bound on the number.
    fn factors(&mut self, number: &Expr, helper: fn(usize) -> Helper, most: fn(i64) -> i64) -> Result<Sym> {
        let number = self.scalar(number).and_then(|number| self.guard_between(number, 1, i64::MAX))?;
        let region = self.region(most(number.hi) as usize)?;
        let len = self.call(helper(region), &[number], (0, most(number.hi)));
        let list = self.shaped(Store::Memory { region, bounds: (1, number.hi), is_variable: false }, &[0]);
        Ok(Sym::Array(Array { len, ..list }))
    }

    fn inside(&mut self, grid: &Array, row: Val, column: Val) -> Result<Val> {
        self.with_result(|this, result| {
            let is_inside = this.op(Binary::Below, row, grid.len);
            let (is_beyond, no) = (this.graph.not(is_inside), this.int(0));
            this.finish_if(result, is_beyond, no)?;
            let row = this.graph.within(row, 0, grid.len.hi - 1);
            let len = this.element(grid, row)?.array()?.len;
            Ok(this.op(Binary::Below, column, len))
        })
    }

    fn locate_in(&mut self, grid: &Array, wanted: &Sym) -> Result<Sym> {
        self.scoped(|this| {
            let column = this.push_int(0);
            let row = this.with_result(|this, result| {
                this.count_to(grid.len, &mut |this, place| {
                    let row = this.element(grid, place)?;
                    let (is_found, index) = this.search(row.array()?, wanted)?;
                    let index = this.graph.within(index, 0, (row.array()?.len.hi - 1).max(0));
                    let before = std::mem::replace(&mut this.env.vars[column], Sym::Scalar(index));
                    this.finish_if(result, is_found, place).map(|()| this.env.vars[column] = before)
                })?;
                this.bail()
            })?;
            let cells = [row, this.get(column)?];
            Ok(Sym::Array(this.shaped(Store::Cells(cells.into()), &[2])))
        })
    }
}
