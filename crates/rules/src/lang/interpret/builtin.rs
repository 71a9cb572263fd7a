//! The built-in functions that evaluate all their arguments first.

use super::expression::place_in;
use super::numbers::{self, OVERFLOW};
use super::{Machine, as_length, sort};
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::ir::{Builtin, Expr};
use crate::lang::literal::Literal;
use crate::lang::source::Span;
use crate::lang::types::Type;
use crate::lang::value::Value;

/// What factorising a number is taken to cost, beside one step of the interpreter.
const FACTORING_STEPS: u64 = 200;

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn builtin(&mut self, builtin: &Builtin<Expr>, span: Span) -> Result<Value> {
        let fault = |message: String| Error::at(span, message);
        Ok(Value::Int(match builtin {
            Builtin::Abs { number } => {
                let number = self.int(number)?;
                number.checked_abs().ok_or_else(|| fault(format!("{OVERFLOW} in abs({number})")))?
            }
            Builtin::Gcd { left, right } => {
                let (left, right) = (self.int(left)?, self.int(right)?);
                numbers::gcd(left, right).ok_or_else(|| fault(format!("{OVERFLOW} in gcd({left}, {right})")))?
            }
            Builtin::Isqrt { number } => {
                let number = self.int(number)?;
                number.checked_isqrt().ok_or_else(|| fault(format!("`isqrt` of the negative number {number}")))?
            }
            Builtin::Popcount { number } => self.int(number)?.count_ones().into(),
            Builtin::IsPrime { number } => numbers::is_prime(self.tick(4).and_then(|()| self.int(number))?).into(),
            Builtin::Len { array } => self.eval(array)?.items().len() as i64,
            Builtin::Find { array, wanted } => {
                let (items, wanted) = (self.eval(array)?, self.eval(wanted)?);
                self.find(array, &items, &wanted)?.map_or(-1, |place| place as i64)
            }
            Builtin::Inside { grid, row, column } => {
                let (grid, row, column) = (self.eval(grid)?, self.int(row)?, self.int(column)?);
                let row = usize::try_from(row).ok().and_then(|row| grid.items().get(row));
                row.is_some_and(|row| (0..row.items().len() as i64).contains(&column)).into()
            }
            Builtin::Int { value } if value.ty == Type::Bool => self.int(value)?,
            Builtin::Int { value } => {
                let letter = self.eval(value)?.letter();
                let not_digit = || fault(format!("`int` of {}, which is not a digit", Literal::Char(letter)));
                letter.to_digit(10).ok_or_else(not_digit)?.into()
            }
            Builtin::Ord { letter } => self.int(letter)?,
            Builtin::Chr { code } => {
                let code = self.int(code)?;
                let letter = u32::try_from(code).ok().and_then(char::from_u32);
                letter.ok_or_else(|| fault(format!("`chr` of {code}, which is no character's code point")))? as i64
            }
            Builtin::PrimeFactors { number } => {
                return Ok(numbers::prime_factors(self.factored(number, span)?).map(Value::Int).collect());
            }
            Builtin::Divisors { number } => {
                let divisors = numbers::divisors(self.factored(number, span)?);
                self.make_room(divisors.len() as u64, 0, span)?;
                return Ok(divisors.into_iter().map(Value::Int).collect());
            }
            Builtin::Reversed { array } => return Ok(self.copied(array)?.items().iter().rev().cloned().collect()),
            Builtin::Sorted { array } => {
                let mut array = self.copied(array)?;
                array.edit(0..array.items().len(), |items| sort(items, self.limits))?;
                return Ok(array);
            }
            Builtin::Locate { grid, wanted } => return self.locate(grid, wanted, span),
            Builtin::Lines { text } => return self.runs(text, |letter| letter == '\n'),
            Builtin::Words { text } => return self.runs(text, char::is_whitespace),
            Builtin::Ints { text } => return integers(self.copied(text)?.items(), span, || self.tick(1)),
            Builtin::Group { rows, count } => return self.group(rows, count, span),
        }))
    }

    /// An array that is about to be copied, in whole or in part.
    fn copied(&mut self, array: &Expr) -> Result<Value> {
        let value = self.eval(array)?;
        self.steps += value.weight() - value.items().len() as u64;
        self.make_room(value.items().len() as u64, 0, array.span).map(|()| value)
    }

    /// A number that is about to be factorised.
    fn factored(&mut self, number: &Expr, span: Span) -> Result<i64> {
        match self.int(number)? {
            number @ ..1 => {
                Err(Error::at(span, format!("only a number of 1 or more has factors, but this is {number}")))
            }
            number => self.tick(FACTORING_STEPS).map(|()| number),
        }
    }

    fn locate(&mut self, grid: &Expr, wanted: &Expr, span: Span) -> Result<Value> {
        let (grid, cell) = (self.eval(grid)?, self.eval(wanted)?);
        self.tick(grid.weight())?;
        let found = grid.items().iter().enumerate().find_map(|(place, row)| Some([place, row.find(&cell)?]));
        let absent = || Error::at(span, format!("`locate` finds no {}", brief(Literal::new(&cell, &wanted.ty))));
        Ok(found.ok_or_else(absent)?.into_iter().map(|place| Value::Int(place as i64)).collect())
    }

    fn runs(&mut self, text: &Expr, separates: fn(char) -> bool) -> Result<Value> {
        let value = self.copied(text)?;
        let runs = value.items().split(|item| separates(item.letter())).filter(|run| !run.is_empty());
        runs.map(|run| self.make_room(run.len() as u64, 0, text.span).map(|()| run.to_vec().into())).collect()
    }

    /// For each key below `count`, the rest of each row that begins with it.
    fn group(&mut self, rows: &Expr, count: &Expr, span: Span) -> Result<Value> {
        let (rows, count) = (self.eval(rows)?, as_length(self.int(count)?, count.span)?);
        self.make_room(count.saturating_mul(8), count.saturating_add(rows.weight()), span)?;
        let mut groups = vec![Vec::new(); count as usize];
        for row in rows.items() {
            self.tick(1 + row.weight())?;
            let (key, rest) =
                row.items().split_first().ok_or_else(|| Error::at(span, "an empty row has no key to group by"))?;
            let place = place_in(groups.len(), key.int(), span)
                .map_err(|error| error.note("a row's first element is its group"))?;
            groups[place].push(Value::from(rest.to_vec()));
        }
        groups.into_iter().map(|group| self.tick(1).map(|()| Value::from(group))).collect()
    }
}

fn integers(text: &[Value], span: Span, mut tick: impl FnMut() -> Result<()>) -> Result<Value> {
    let (mut numbers, mut sign) = (Vec::new(), 1);
    for run in text.chunk_by(|a, b| a.letter().is_ascii_digit() && b.letter().is_ascii_digit()) {
        tick()?;
        if run[0].letter().is_ascii_digit() {
            let append =
                |number: i64, digit: &Value| number.checked_mul(10)?.checked_add(sign * (digit.int() - '0' as i64));
            let too_large = || {
                Error::at(
                    span,
                    format!("{OVERFLOW} in reading {}", brief(String::from_iter(run.iter().map(Value::letter)))),
                )
            };
            numbers.push(Value::Int(run.iter().try_fold(0, append).ok_or_else(too_large)?));
        }
        sign = if run[0].letter() == '-' { -1 } else { 1 };
    }
    Ok(numbers.into())
}
