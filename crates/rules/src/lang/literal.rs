//! Values and moves as users read and write them.

use std::fmt::{self, Write};
use std::str::FromStr;

use crate::lang::bounds;
use crate::lang::diagnostic::{Error, Fallible, Sources, Trouble};
use crate::lang::ir::{Base, Type};
use crate::lang::syntax::{self, ast};
use crate::lang::value::Value;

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
}

impl Literal {
    pub(crate) fn new(value: &Value, ty: Type) -> Self {
        let letter = |value: &Value| char::from_u32(value.int() as u32).unwrap_or(char::REPLACEMENT_CHARACTER);
        match (value, ty.base) {
            (Value::Array(_), Base::Char) if ty.depth == 1 => Self::Text(value.items().iter().map(letter).collect()),
            (Value::Array(_), _) => {
                Self::Array(value.items().iter().map(|item| Self::new(item, ty.element())).collect())
            }
            (_, Base::Char) => Self::Char(letter(value)),
            (&Value::Int(truth), Base::Bool) => Self::Bool(truth != 0),
            (&Value::Int(number), _) => Self::Int(number),
        }
    }

    /// The value, if it is of this type. JSON has no characters, so a text of one letter may stand for one.
    pub(crate) fn to_value(&self, ty: Type) -> Option<Value> {
        match (self, ty.base, ty.depth) {
            (&Self::Int(number), Base::Int, 0) => Some(Value::Int(number)),
            (&Self::Bool(truth), Base::Bool, 0) => Some(truth.into()),
            (&Self::Char(letter), Base::Char, 0) => Some(Value::Int(letter as i64)),
            (Self::Text(text), Base::Char, 0) => Self::Char(text.parse().ok()?).to_value(ty),
            (Self::Text(text), Base::Char, 1) => Some(Value::text(text)),
            (Self::Array(items), _, 1..) => items.iter().map(|item| item.to_value(ty.element())).collect(),
            _ => None,
        }
    }

    fn read(expr: &ast::Expr) -> Fallible<Self> {
        Ok(match (&expr.form, &expr.parts[..]) {
            (&ast::Form::Int(number), _) => Self::Int(number),
            (ast::Form::Negate, &[ast::Expr { form: ast::Form::Int(number @ 0..), .. }]) => Self::Int(-number),
            (&ast::Form::Bool(truth), _) => Self::Bool(truth),
            (&ast::Form::Char(letter), _) => Self::Char(letter),
            (ast::Form::Text(text), _) => Self::Text(text.to_string()),
            (ast::Form::Array, items) => Self::Array(items.iter().map(Self::read).collect::<Fallible<_>>()?),
            _ => return Err(Trouble::at(expr.span, "expected a plain value, such as 3, true, 'a', \"abc\" or [1, 2]")),
        })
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

impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let mut read = || {
            let source = crate::lang::load::add_source(&mut sources, "move", text)?;
            let expr = syntax::parse_expression(&source, &Default::default())?;
            match expr.form {
                ast::Form::Name(name) | ast::Form::Call(ast::Name { text: name, .. }) => Ok(Self {
                    name: name.into(),
                    arguments: expr.parts.iter().map(Literal::read).collect::<Fallible<_>>()?,
                }),
                _ => Err(Trouble::at(expr.span, "expected a move, such as flip(3)")),
            }
        };
        // A short text cannot nest deeply, and a file may hold millions.
        let parsed = if text.len() < 64 { read() } else { bounds::with_deep_stack(read) };
        parsed.map_err(|trouble| Error::new(trouble, &sources))
    }
}
