//! The built-in functions that evaluate all their arguments first.

use fewest_formats::{self as formats, Direction};

use super::Machine;
use super::numbers::{self, OVERFLOW};
use super::text::Separator;
use crate::lang::budget::sort;
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::ir::{Builtin, Expr};
use crate::lang::literal::Literal;
use crate::lang::source::Span;
use crate::lang::types::Type;
use crate::lang::value::{Value, View, letter};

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
            Builtin::Len { array } => self.eval(array)?.len() as i64,
            Builtin::Find { array, wanted } => {
                let (items, wanted) = (self.eval(array)?, self.eval(wanted)?);
                self.find(items.view(), wanted.view())?.map_or(-1, |place| place as i64)
            }
            Builtin::Inside { grid, row, column } => {
                let (grid, row, column) = (self.eval(grid)?, self.int(row)?, self.int(column)?);
                let row = usize::try_from(row).ok().and_then(|row| (row < grid.len()).then(|| grid.view().get(row)));
                row.is_some_and(|row| (0..row.len() as i64).contains(&column)).into()
            }
            Builtin::Int { value } if value.ty != Type::Char => self.int(value)?,
            Builtin::Int { value } => {
                let letter = letter(self.int(value)?);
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
            Builtin::Reversed { array } => return Ok(self.copied(array)?.items().rev().map(View::to_value).collect()),
            Builtin::Sorted { array } => {
                let mut array = self.copied(array)?;
                array.edit(0..array.len(), |items| sort(items, self.limits))?;
                return Ok(array);
            }
            Builtin::Permutations { array } => return self.permutations(array, span),
            Builtin::Shuffled { array, seed } => return self.shuffled(array, seed),
            Builtin::Randoms { seed, count, below } => return self.randoms([seed, count, below], span),
            Builtin::Locate { grid, wanted } => return self.locate(grid, wanted, span),
            Builtin::Lines { text } => return self.split(text, Separator::LineBreak),
            Builtin::Words { text } => return self.split(text, Separator::WhiteSpace),
            Builtin::Ints { text } => {
                let text = self.eval_flat(text)?;
                return self.build(|machine, numbers| machine.read_integers(text.view(), span, numbers));
            }
            Builtin::Group { rows, count } => return self.group(rows, count, span),
            Builtin::Column { rows, index } => return self.column(rows, index, span),
            Builtin::Distinct { array } => return self.distinct(array),
            Builtin::Distances { leaving, source } => return self.distances(leaving, source, span),
            Builtin::Split { text, separator } => return self.split_at(text, separator),
            Builtin::Join { texts, separator } => return self.join_texts(texts, separator, span),
            Builtin::Trim { text } => return self.trim(text),
            Builtin::Replace { text, letters, by } => return self.replace(text, letters, by),
            Builtin::Lower { text } => return self.recase(text, char::to_lowercase),
            Builtin::Upper { text } => return self.recase(text, char::to_uppercase),
            Builtin::Text { value } => return self.written(value, None),
            Builtin::Pad { value, width } => return self.written(value, Some(width)),
            Builtin::Numbers { text } => return self.read_numbers(text, span),
            Builtin::Table { text } => return self.read_table(text, span),
            Builtin::TableLines { text } => return self.read_table_lines(text, span),
            Builtin::ReadEdges { text } => return self.read_edges(text, Direction::AsWritten, span),
            Builtin::ReadTwoWayEdges { text } => return self.read_edges(text, Direction::BothWays, span),
            Builtin::NodeNames { text } => return self.node_names(text, span),
            Builtin::NodeNumber { text, name } => self.node_number(text, name, span)?,
            Builtin::ReadGrid { text, letters } => return self.read_map_by(formats::read_grid, [text, letters], span),
            Builtin::ReadSquare { text, letters } => {
                return self.read_map_by(formats::read_square, [text, letters], span);
            }
            Builtin::ReadNumberGrid { text } => return self.read_rows_by(formats::read_number_grid, text, span),
            Builtin::ReadTiles { text } => return self.read_rows_by(formats::read_tiles, text, span),
            Builtin::ReadSokoban { text } => return self.read_sokoban(text, span),
            Builtin::ReadCube { text, size } => return self.read_cube(text, size, span),
            Builtin::ReadTubes { text } => return self.read_tubes(text, span),
            Builtin::ReadWords { text } => return self.read_words(text, span),
            Builtin::Around { height, width, row, column } => return self.around([height, width], [row, column], span),
        }))
    }

    /// An array that is about to be copied, in whole or in part.
    pub(super) fn copied(&mut self, array: &Expr) -> Result<Value> {
        let value = self.eval(array)?;
        self.steps += value.weight() - value.len() as u64;
        self.make_room(value.len() as u64, 0, array.span).map(|()| value)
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
        for (place, row) in grid.items().enumerate() {
            self.tick(1)?;
            if let Some(column) = self.find(row, cell.view())? {
                return Ok([place, column].into_iter().map(|place| Value::Int(place as i64)).collect());
            }
        }
        Err(Error::at(span, format!("`locate` finds no {}", brief(Literal::new(&cell, &wanted.ty)))))
    }
}
