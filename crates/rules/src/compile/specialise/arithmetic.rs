//! The integer operators, each with just the checks that its operands' ranges leave open.

use super::{Result, Specialiser};
use crate::compile::graph::{ANY, Binary, SHORT_TABLE, Val, exact_bounds};
use crate::compile::helper::Helper;
use crate::lang::interpret::numbers;
use crate::lang::operator::Arithmetic;

impl Specialiser<'_> {
    pub(super) fn arithmetic(&mut self, operator: Arithmetic, a: Val, b: Val) -> Result<Val> {
        if let (Some(a), Some(b)) = (a.known(), b.known()) {
            let Ok(result) = numbers::arithmetic(operator, a, b) else { return self.bail() };
            return Ok(self.int(result));
        }
        match operator {
            Arithmetic::Add => self.checked(Binary::Add, a, b),
            Arithmetic::Subtract => self.checked(Binary::Sub, a, b),
            Arithmetic::Multiply => self.checked(Binary::Mul, a, b),
            Arithmetic::Divide => self.divide(a, b).map(|(quotient, _)| quotient),
            Arithmetic::Remainder => self.divide(a, b).map(|(_, remainder)| remainder),
            Arithmetic::Power => self.power(a, b),
            Arithmetic::And => Ok(self.op(Binary::And, a, b)),
            Arithmetic::Or => Ok(self.op(Binary::Or, a, b)),
            Arithmetic::Xor => Ok(self.op(Binary::Xor, a, b)),
            Arithmetic::ShiftRight => self.guard_between(b, 0, 63).map(|b| self.op(Binary::Sar, a, b)),
            Arithmetic::ShiftLeft => {
                let b = self.guard_between(b, 0, 63)?;
                let shifted = self.op(Binary::Shl, a, b);
                if !a.lies_in(i64::MIN >> b.hi, i64::MAX >> b.hi) {
                    let back = self.op(Binary::Sar, shifted, b);
                    self.guard_that(Binary::Eq, back, a)?;
                }
                Ok(shifted)
            }
        }
    }

    /// A sum, a difference or a product.
    pub(super) fn checked(&mut self, op: Binary, a: Val, b: Val) -> Result<Val> {
        let (result, (lo, hi)) = (self.op(op, a, b), exact_bounds(op, a, b));
        let [least, most] = [lo, hi].map(|bound| bound.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        if (lo, hi) != (least.into(), most.into()) {
            let holds = if op == Binary::Mul {
                let (high, sign) = (self.op(Binary::MulHigh, a, b), self.with(Binary::Sar, result, 63));
                self.op(Binary::Eq, high, sign)
            } else {
                // Adding makes it smaller, and subtracting larger, exactly if `b` is negative.
                let (less, more) = if op == Binary::Add { (result, a) } else { (a, result) };
                let (went_back, is_negative) = (self.op(Binary::Lt, less, more), self.with(Binary::Lt, b, 0));
                self.op(Binary::Eq, went_back, is_negative)
            };
            self.guard(holds)?;
        }
        Ok(self.graph.within(result, least, most))
    }

    pub(super) fn negate(&mut self, a: Val) -> Result<Val> {
        let zero = self.int(0);
        self.checked(Binary::Sub, zero, a)
    }

    pub(super) fn absolute(&mut self, a: Val) -> Result<Val> {
        let negated = self.negate(a)?;
        let larger = self.op(Binary::Max, a, negated);
        Ok(self.graph.within(larger, 0, i64::MAX))
    }

    /// The quotient, rounded down, and the remainder.
    pub(super) fn divide(&mut self, a: Val, b: Val) -> Result<(Val, Val)> {
        if let Some(divisor @ 1..) = b.known() {
            return Ok(self.divide_by_constant(a, divisor));
        }
        self.guard_with(Binary::Ne, b, 0)?;
        if b.lo >= 0 {
            let b = self.graph.within(b, 1, i64::MAX);
            return Ok(self.divide_by_positive(a, b));
        }
        // With a negative divisor, negate both. The two values that cannot be negated go to the interpreter.
        let (is_negative, minus_a, minus_b) = (self.with(Binary::Lt, b, 0), self.negate(a)?, self.negate(b)?);
        let (a, b) = (self.graph.select(is_negative, minus_a, a), self.graph.select(is_negative, minus_b, b));
        let b = self.graph.within(b, 1, i64::MAX);
        let (quotient, remainder) = self.divide_by_positive(a, b);
        let negated = self.negate(remainder)?;
        Ok((quotient, self.graph.select(is_negative, negated, remainder)))
    }

    fn divide_by_positive(&mut self, a: Val, b: Val) -> (Val, Val) {
        // Rounding a negative number down is dividing its complement, and taking the complement again.
        let sign = self.with(Binary::Sar, a, 63);
        let natural = self.op(Binary::Xor, a, sign);
        let natural = self.graph.within(natural, 0, a.hi.max(!a.lo));
        let quotient = self.op(Binary::Div, natural, b);
        let quotient = self.op(Binary::Xor, quotient, sign);
        let [lo, hi] = [a.lo, a.hi].map(|bound| [bound.div_euclid(b.lo), bound.div_euclid(b.hi)]);
        let quotient = self.graph.within(quotient, lo[0].min(lo[1]), hi[0].max(hi[1]));
        (quotient, self.remainder(a, b, quotient))
    }

    fn remainder(&mut self, a: Val, b: Val, quotient: Val) -> Val {
        let whole = self.op(Binary::Mul, quotient, b);
        let remainder = self.op(Binary::Sub, a, whole);
        self.graph.within(remainder, 0, b.hi - 1)
    }

    /// For a positive divisor.
    pub(super) fn divide_by_constant(&mut self, a: Val, divisor: i64) -> (Val, Val) {
        let (b, least, most) = (self.int(divisor), a.lo.div_euclid(divisor), a.hi.div_euclid(divisor));
        let quotient = if least == most {
            self.int(least)
        } else if divisor.count_ones() == 1 {
            return (self.with(Binary::Sar, a, divisor.ilog2().into()), self.with(Binary::And, a, divisor - 1));
        } else if a.lies_in(-(1 << 19), 1 << 19) && divisor < 1 << 19 {
            // Below 2^21, times a rounding error below 2^19, the product with the reciprocal is exact.
            let natural = self.with(Binary::Sub, a, least.min(0) * divisor);
            let scaled = self.with(Binary::Mul, natural, (1 << 40) / divisor + 1);
            let quotient = self.with(Binary::Shr, scaled, 40);
            self.with(Binary::Add, quotient, least.min(0))
        } else {
            return self.divide_by_positive(a, b);
        };
        let quotient = self.graph.within(quotient, least, most);
        (quotient, self.remainder(a, b, quotient))
    }

    fn power(&mut self, base: Val, exponent: Val) -> Result<Val> {
        if let Some(exponent @ 0..=8) = exponent.known() {
            return (0..exponent).try_fold(self.int(1), |power, _| self.checked(Binary::Mul, power, base));
        }
        let tabulated = base.known().and_then(|base| {
            self.tabulate(exponent, SHORT_TABLE, |exponent| numbers::arithmetic(Arithmetic::Power, base, exponent).ok())
        });
        tabulated.map_or_else(|| self.call_checked(Helper::Power, &[base, exponent], ANY), Ok)
    }

    /// A function by table, if its argument has at most `most` values and none of them faults.
    pub(super) fn tabulate(
        &mut self,
        argument: Val,
        most: usize,
        function: impl Fn(i64) -> Option<i64>,
    ) -> Option<Val> {
        let values =
            (argument.hi.abs_diff(argument.lo) < most as u64).then(|| (argument.lo..=argument.hi).map(function))?;
        let values: Vec<i64> = values.collect::<Option<_>>()?;
        self.work += values.len();
        self.make_room(values.len()).ok()?;
        let (table, index) = (self.graph.add_table(values), self.with(Binary::Sub, argument, argument.lo));
        let index = self.graph.within(index, 0, argument.hi - argument.lo);
        Some(self.graph.lookup(table, index))
    }
}
