//! The built-in functions that evaluate all their arguments first.

use super::expression::place_in;
use super::numbers::{self, OVERFLOW};
use super::{Machine, as_length, sort};
use crate::lang::diagnostic::{Fallible, Span, Trouble, brief};
use crate::lang::ir::{Builtin, Expr, Type};
use crate::lang::literal::Literal;
use crate::lang::value::Value;

/// What factorising a number is taken to cost, beside one step of the interpreter.
const FACTORING_STEPS: u64 = 200;

fn letter(value: &Value) -> char {
    char::from_u32(value.int() as u32).unwrap_or_default()
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn builtin(&mut self, builtin: Builtin, expr: &Expr) -> Fallible<Value> {
        let mut values = [const { Value::Int(0) }; 3];
        for (value, arg) in values.iter_mut().zip(&expr.args) {
            *value = self.eval(arg)?;
        }
        let ([first, second, third], span) = (values, expr.span);
        let fault = |message: String| Trouble::at(span, message);
        let number = match builtin {
            Builtin::Abs => {
                first.int().checked_abs().ok_or_else(|| fault(format!("{OVERFLOW} in abs({})", first.int())))?
            }
            Builtin::Gcd => numbers::gcd(first.int(), second.int())
                .ok_or_else(|| fault(format!("{OVERFLOW} in gcd({}, {})", first.int(), second.int())))?,
            Builtin::Isqrt => first
                .int()
                .checked_isqrt()
                .ok_or_else(|| fault(format!("`isqrt` of the negative number {}", first.int())))?,
            Builtin::Popcount => first.int().count_ones().into(),
            Builtin::IsPrime => self.tick(4).map(|()| numbers::is_prime(first.int()))?.into(),
            Builtin::Len => first.items().len() as i64,
            Builtin::Find => self.find(&expr.args[0], &first, &second)?.map_or(-1, |place| place as i64),
            Builtin::Inside => {
                let row = usize::try_from(second.int()).ok().and_then(|row| first.items().get(row));
                row.is_some_and(|row| (0..row.items().len() as i64).contains(&third.int())).into()
            }
            Builtin::Retype => first.int(),
            Builtin::Digit => {
                let not_digit =
                    || fault(format!("`int` of {}, which is not a digit", Literal::new(&first, Type::CHAR)));
                letter(&first).to_digit(10).ok_or_else(not_digit)?.into()
            }
            Builtin::Chr => {
                let letter = u32::try_from(first.int()).ok().and_then(char::from_u32);
                letter.ok_or_else(|| fault(format!("`chr` of {}, which is no character's code point", first.int())))?
                    as i64
            }
            _ => return self.array_builtin(builtin, first, &second, expr),
        };
        Ok(Value::Int(number))
    }

    fn array_builtin(&mut self, builtin: Builtin, mut first: Value, second: &Value, expr: &Expr) -> Fallible<Value> {
        let (length, span) = (first.items().len(), expr.span);
        self.make_room(first.weight(), 0, span)?;
        Ok(match builtin {
            Builtin::PrimeFactors | Builtin::Divisors if first.int() < 1 => {
                return Err(Trouble::at(
                    span,
                    format!("only a number of 1 or more has factors, but this is {}", first.int()),
                ));
            }
            Builtin::PrimeFactors => {
                self.tick(FACTORING_STEPS).map(|()| numbers::prime_factors(first.int()).map(Value::Int).collect())?
            }
            Builtin::Divisors => {
                let divisors = numbers::divisors(first.int());
                self.tick(FACTORING_STEPS + divisors.len() as u64)?;
                divisors.into_iter().map(Value::Int).collect()
            }
            Builtin::Reversed => first.items().iter().rev().cloned().collect(),
            Builtin::Sorted => first.edit(0..length, |items| sort(items, self.limits)).map(|()| first)?,
            Builtin::Locate => {
                let column = |row: &Value| row.items().iter().position(|cell| cell == second);
                let found = first.items().iter().enumerate().find_map(|(place, row)| Some([place, column(row)?]));
                let absent =
                    || Trouble::at(span, format!("`locate` finds no {}", brief(Literal::new(second, expr.args[1].ty))));
                found.ok_or_else(absent)?.into_iter().map(|place| Value::Int(place as i64)).collect()
            }
            Builtin::Lines => self.runs(&first, |letter| letter == '\n')?,
            Builtin::Words => self.runs(&first, char::is_whitespace)?,
            Builtin::Ints => integers(first.items(), span, || self.tick(1))?,
            _ => self.group(&first, second.int(), expr)?,
        })
    }

    fn runs(&mut self, text: &Value, separates: fn(char) -> bool) -> Fallible<Value> {
        let runs = text.items().split(|item| separates(letter(item))).filter(|run| !run.is_empty());
        runs.map(|run| self.tick(run.len() as u64).map(|()| run.to_vec().into())).collect()
    }

    /// For each key below `count`, the rest of each row that begins with it.
    fn group(&mut self, rows: &Value, count: i64, expr: &Expr) -> Fallible<Value> {
        let count = as_length(count, expr.args[1].span)?;
        self.make_room(count.saturating_mul(8), count.saturating_add(rows.weight()), expr.span)?;
        let mut groups = vec![Vec::new(); count as usize];
        for row in rows.items() {
            self.tick(1 + row.weight())?;
            let (key, rest) = row
                .items()
                .split_first()
                .ok_or_else(|| Trouble::at(expr.span, "an empty row has no key to group by"))?;
            let place = place_in(groups.len(), key.int(), expr.span)
                .map_err(|trouble| trouble.note("a row's first element is its group"))?;
            groups[place].push(Value::from(rest.to_vec()));
        }
        groups.into_iter().map(|group| self.tick(1).map(|()| Value::from(group))).collect()
    }
}

fn integers(text: &[Value], span: Span, mut tick: impl FnMut() -> Fallible<()>) -> Fallible<Value> {
    let (mut numbers, mut sign) = (Vec::new(), 1);
    for run in text.chunk_by(|a, b| letter(a).is_ascii_digit() && letter(b).is_ascii_digit()) {
        tick()?;
        if letter(&run[0]).is_ascii_digit() {
            let append =
                |number: i64, digit: &Value| number.checked_mul(10)?.checked_add(sign * (digit.int() - '0' as i64));
            let too_large = || {
                Trouble::at(span, format!("{OVERFLOW} in reading {}", brief(String::from_iter(run.iter().map(letter)))))
            };
            numbers.push(Value::Int(run.iter().try_fold(0, append).ok_or_else(too_large)?));
        }
        sign = if letter(&run[0]) == '-' { -1 } else { 1 };
    }
    Ok(numbers.into())
}
