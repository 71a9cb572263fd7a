//! Values and moves as users read and write them.

use std::fmt::{self, Write};

use super::types::Type;
use super::value::{Value, View};

/// A value of the language. It is displayed as a model would write it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Literal {
    /// An integer.
    Int(i64),
    /// A boolean.
    Bool(bool),
    /// A character.
    Char(char),
    /// An array of characters.
    Text(String),
    /// Any other array.
    Array(Vec<Literal>),
    /// A value of an `enum`.
    Name(String),
}

impl Literal {
    pub(crate) fn new(value: &Value, ty: &Type) -> Self {
        Self::of(value.view(), ty)
    }

    fn of(value: View, ty: &Type) -> Self {
        match ty {
            Type::Array(_) if ty.is_text() => Self::Text(value.items().map(View::letter).collect()),
            Type::Array(element) => Self::Array(value.items().map(|item| Self::of(item, element)).collect()),
            Type::Char => Self::Char(value.letter()),
            Type::Enum(of) => Self::Name(of.names[value.int() as usize].clone()),
            Type::Bool => Self::Bool(value.int() != 0),
            Type::Unknown if value.is_array() => Self::of(value, &Type::any_array()),
            Type::Int | Type::Unknown => Self::Int(value.int()),
        }
    }

    /// A bound on the memory that [`Self::new`] takes.
    pub(crate) fn bytes(value: &Value, ty: &Type) -> usize {
        let element = if ty.is_text() { size_of::<char>() } else { size_of::<Self>() };
        let names = if let Type::Enum(of) = ty.leaf() { &of.names[..] } else { &[] };
        let name = names.iter().map(|name| name.len() + 16).max().unwrap_or(0);
        size_of::<Self>() + name + (element + name) * value.weight() as usize
    }

    /// As a part of a message: a text or a character has no quotes.
    pub(crate) fn plain(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Char(letter) => letter.into(),
            other => other.to_string(),
        }
    }

    /// The value, if it is of this type. JSON has neither characters nor names, so a text may stand for one.
    pub(crate) fn to_value(&self, ty: &Type) -> Option<Value> {
        match self {
            &Self::Int(number) => (*ty == Type::Int).then_some(Value::Int(number)),
            &Self::Bool(truth) => (*ty == Type::Bool).then(|| truth.into()),
            &Self::Char(letter) => (*ty == Type::Char).then_some(Value::Int(letter as i64)),
            Self::Name(name) | Self::Text(name) if let Type::Enum(of) = ty => {
                of.names.iter().position(|known| known == name).map(|place| Value::Int(place as i64))
            }
            Self::Name(_) => None,
            Self::Text(text) if ty.is_text() => Some(Value::text(text)),
            Self::Text(text) => Self::Char(text.parse().ok()?).to_value(ty),
            Self::Array(items) => {
                ty.is_array().then(|| items.iter().map(|item| item.to_value(ty.element())).collect())?
            }
        }
    }
}

fn write_quoted(out: &mut fmt::Formatter<'_>, letters: impl Iterator<Item = char>, quote: char) -> fmt::Result {
    out.write_char(quote)?;
    for letter in letters {
        match letter {
            '\n' => out.write_str("\\n"),
            '\t' => out.write_str("\\t"),
            '\\' | '"' | '\'' if letter == '\\' || letter == quote => write!(out, "\\{letter}"),
            // What does not print as itself: controls, and marks that turn the direction of text.
            '\0'..='\x1f'
            | '\x7f'..='\u{a0}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                write!(out, "{}", letter.escape_unicode())
            }
            _ => out.write_char(letter),
        }?;
    }
    out.write_char(quote)
}

fn write_list(out: &mut fmt::Formatter<'_>, open: char, items: &[Literal], close: char) -> fmt::Result {
    out.write_char(open)?;
    for (place, item) in items.iter().enumerate() {
        write!(out, "{}{item}", if place == 0 { "" } else { ", " })?;
    }
    out.write_char(close)
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(number) => write!(out, "{number}"),
            Self::Bool(truth) => write!(out, "{truth}"),
            Self::Char(letter) => write_quoted(out, [*letter].into_iter(), '\''),
            Self::Text(text) => write_quoted(out, text.chars(), '"'),
            Self::Name(name) => write!(out, "{}", name.escape_debug()),
            Self::Array(items) => write_list(out, '[', items, ']'),
        }
    }
}

/// A move's name with one choice of its arguments. It is displayed, and parsed, as in `step(-1, 0)`.
///
/// ```
/// use fewest_rules::{Literal, Move};
///
/// let step: Move = "push('U', [1, -2])".parse()?;
/// assert_eq!(step.arguments[0], Literal::Char('U'));
/// assert_eq!(step.to_string(), "push('U', [1, -2])");
/// # Ok::<(), fewest_rules::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// The name of the move.
    pub name: String,
    /// The value of each name in its arguments.
    pub arguments: Vec<Literal>,
}

impl fmt::Display for Move {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        if self.arguments.is_empty() { Ok(()) } else { write_list(out, '(', &self.arguments, ')') }
    }
}
