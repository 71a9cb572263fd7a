//! The built-in functions that evaluate all their arguments first.

use super::array::{Array, Store};
use super::{Exit, Flow, Specialiser, Sym};
use crate::compile::graph::{Binary, SHORT_TABLE, Unary, Val};
use crate::compile::helper::Helper;
use crate::lang::interpret::numbers;
use crate::lang::ir::{Builtin, Expr, Op};

/// `is_prime` goes through a table if its argument has at most this many values.
const TABULATED_PRIMES: usize = 1 << 15;

/// No 63-bit number has more distinct prime factors, or more divisors.
const MOST_PRIME_FACTORS: i64 = 15;
const MOST_DIVISORS: i64 = 161_280;

impl Specialiser<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, expr: &Expr) -> Flow<Sym> {
        if matches!(builtin, Builtin::Reversed | Builtin::Sorted) {
            return self.build(expr);
        }
        let args: Vec<Sym> = expr.args.iter().map(|arg| self.eval(arg)).collect::<Flow<_>>()?;
        let number = || args[0].scalar();
        Ok(Sym::Scalar(match builtin {
            Builtin::Abs => self.absolute(number()?)?,
            Builtin::Gcd => self.call_checked(Helper::Gcd, &[number()?, args[1].scalar()?], (0, i64::MAX))?,
            Builtin::Isqrt if let Some(root) = self.tabulate(number()?, SHORT_TABLE, i64::checked_isqrt) => root,
            Builtin::Isqrt => self.call_checked(Helper::Isqrt, &[number()?], (0, number()?.hi.max(0).isqrt()))?,
            Builtin::Popcount => self.graph.unary(Unary::Popcount, number()?),
            Builtin::IsPrime
                if let Some(truth) =
                    self.tabulate(number()?, TABULATED_PRIMES, |n| Some(numbers::is_prime(n).into())) =>
            {
                truth
            }
            Builtin::IsPrime => self.call(Helper::IsPrime, &[number()?], (0, 1)),
            Builtin::Len => args[0].array()?.len,
            Builtin::Find => self.find(&expr.args[0], args[0].array()?, &args[1])?,
            Builtin::Inside => self.inside(args[0].array()?, args[1].scalar()?, args[2].scalar()?)?,
            Builtin::Retype => number()?,
            Builtin::Digit => self
                .guard_between(number()?, '0' as i64, '9' as i64)
                .map(|digit| self.with(Binary::Sub, digit, '0' as i64))?,
            Builtin::Chr => {
                let is_surrogate = self.lies_between(number()?, 0xd800, 0xdfff);
                self.guard_with(Binary::Eq, is_surrogate, 0)?;
                self.guard_between(number()?, 0, char::MAX as i64)?
            }
            Builtin::Locate => return self.locate_in(&expr.args[0], args[0].array()?, &args[1]),
            Builtin::PrimeFactors | Builtin::Divisors => {
                let number = self.guard_between(number()?, 1, i64::MAX)?;
                let is_divisors = builtin == Builtin::Divisors;
                let most = if is_divisors { MOST_DIVISORS.min(2 * number.hi.isqrt()) } else { MOST_PRIME_FACTORS };
                let region = self.region(most as usize)?;
                let len = self.call(
                    if is_divisors { Helper::Divisors(region) } else { Helper::PrimeFactors(region) },
                    &[number],
                    (0, most),
                );
                let list = self.shaped(Store::Memory { region, bounds: (1, number.hi), is_variable: false }, &[0]);
                return Ok(Sym::Array(Array { len, ..list }));
            }
            // Folding has made sure that these are constant.
            _ => return Err(Exit::GiveUp),
        }))
    }

    fn inside(&mut self, grid: &Array, row: Val, column: Val) -> Flow<Val> {
        self.seek(|this, result| {
            let is_inside = this.op(Binary::Below, row, grid.len);
            let (is_beyond, no) = (this.graph.not(is_inside), this.int(0));
            this.settle_if(result, is_beyond, no)?;
            let row = this.graph.within(row, 0, grid.len.hi - 1);
            let len = this.element(grid, row)?.array()?.len;
            Ok(this.op(Binary::Below, column, len))
        })
    }

    fn locate_in(&mut self, origin: &Expr, grid: &Array, wanted: &Sym) -> Flow<Sym> {
        // A row is no constant of its own, whatever the grid is.
        let row_origin = Expr::new(Op::Index, Vec::new(), origin.ty.element(), origin.span);
        self.scoped(|this| {
            let column = this.push_int(0);
            let row = this.seek(|this, result| {
                this.count_to(grid.len, &mut |this, place| {
                    let row = this.element(grid, place)?;
                    let (is_found, index) = this.search(&row_origin, row.array()?, wanted)?;
                    let index = this.graph.within(index, 0, (row.array()?.len.hi - 1).max(0));
                    let before = std::mem::replace(&mut this.env.vars[column], Sym::Scalar(index));
                    this.settle_if(result, is_found, place).map(|()| this.env.vars[column] = before)
                })?;
                this.bail()
            })?;
            let cells = [row, this.get(column)?];
            Ok(Sym::Array(this.shaped(Store::Cells(cells.into()), &[2])))
        })
    }
}
