//! Moves as they are written down: read from text, and written as JSON with their values.

use std::str::FromStr;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::Error;
use crate::lang::budget::{self, Meter};
use crate::lang::literal::{Literal, Move};
use crate::lang::source::Sources;
use crate::lang::syntax::ast::{self, Form};
use crate::lang::{self, bounds, syntax};

impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (mut sources, limits) = (Sources::default(), Default::default());
        let read = || {
            let meter = &mut Meter::new(&limits);
            let source = meter.add_source(&mut sources, "move", text)?;
            let expr = syntax::parse_expression(&source, meter)?;
            match expr.form {
                Form::Name(name) | Form::Call(ast::Name { text: name, .. }) => {
                    Ok(Self { name: name.into(), arguments: literals(&expr.parts, 0)? })
                }
                _ => Err(lang::Error::at(expr.span, "expected a move, such as flip(3)")),
            }
        };
        // A short text cannot nest deeply, and a file may hold millions.
        let levels = text.len().min(bounds::NESTING as usize) as u32;
        budget::with_stack(3 * levels, read).map_err(|error| Error::new(error, &sources))
    }
}

/// The values of `exprs`, which stand inside `depth` arrays.
fn literals(exprs: &[ast::Expr], depth: usize) -> lang::Result<Vec<Literal>> {
    let literal = |expr: &ast::Expr| {
        Ok(match (&expr.form, &expr.parts[..]) {
            (&Form::Int(number), _) => Literal::Int(number),
            (Form::Negate, &[ast::Expr { form: Form::Int(number @ 0..), .. }]) => Literal::Int(-number),
            (&Form::Bool(truth), _) => Literal::Bool(truth),
            (&Form::Char(letter), _) => Literal::Char(letter),
            (&Form::Name(name), _) => Literal::Name(name.into()),
            (Form::Text(text), _) => Literal::Text(text.to_string()),
            (Form::Array, items) if depth < bounds::DIMENSIONS => Literal::Array(literals(items, depth + 1)?),
            (Form::Array, _) => {
                return Err(lang::Error::limit(expr.span, "arrays are nested too deeply", bounds::DIMENSIONS));
            }
            _ => {
                return Err(lang::Error::at(
                    expr.span,
                    "expected a plain value, such as 3, true, 'a', \"abc\" or [1, 2]",
                ));
            }
        })
    };
    exprs.iter().map(literal).collect()
}

/// A character is a string of one letter, and a name is a string too.
impl Serialize for Literal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Int(number) => number.serialize(serializer),
            Self::Bool(truth) => truth.serialize(serializer),
            Self::Char(letter) => letter.serialize(serializer),
            Self::Text(text) | Self::Name(text) => text.serialize(serializer),
            Self::Array(items) => items.serialize(serializer),
        }
    }
}

/// As `{"move": "flip", "args": [3]}`.
impl Serialize for Move {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(Some(2))?;
        fields.serialize_entry("move", &self.name)?;
        fields.serialize_entry("args", &self.arguments)?;
        fields.end()
    }
}
