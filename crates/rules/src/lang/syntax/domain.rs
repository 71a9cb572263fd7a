//! Parses domains.

use super::ast::{Domain, Expr, Form};
use super::parser::Parser;
use crate::lang::diagnostic::{Error, Result};
use crate::lang::operator::Arithmetic;
use crate::lang::source::Span;

/// What may stand after a domain.
const ENDINGS: [&str; 3] = ["=", ";", ","];

/// The tokens that are looked through for the end of a call. Domains nest, and each would look again.
const LONGEST_CALL: usize = 1000;

/// Advice for names that stand where a domain should.
pub(crate) const USE_AN_ENUM: &str = "for a choice of names, declare `enum side { near, far }`, and write `side` here";

pub(crate) fn not_a_domain(span: Span) -> Error {
    Error::at(span, "expected a domain").help(
        "a domain is `lo..hi`, `lo..=hi`, `bool`, an `enum`, `one_of(ARRAY)`, `arrangement(ARRAY)`, `[DOMAIN; n]` or \
         `list(DOMAIN, n)`",
    )
}

impl<'s> Parser<'s, '_, '_> {
    pub(super) fn domain(&mut self) -> Result<Domain<'s>> {
        let is_call = self.following() == "(";
        match self.token.text {
            "one_of" if is_call => self.values().map(Domain::OneOf),
            "arrangement" if is_call => self.values().map(Domain::Arrangement),
            "bool" if ENDINGS.contains(&self.following()) => self.advance().map(|_| Domain::Bool),
            "list" if is_call && !self.call_begins_range() => {
                self.advance()?;
                self.bracketed(")", |parser| {
                    let (element, capacity) = parser.element_and_count(",")?;
                    parser.eat(",").map(|_| Domain::List(element, capacity))
                })
            }
            "[" => self.bracketed("]", |parser| {
                parser.element_and_count(";").map(|(element, length)| Domain::Array(element, length))
            }),
            "{" => Err(not_a_domain(self.token.span).help(USE_AN_ENUM)),
            _ => match self.sequence()? {
                Expr { form: Form::Range { inclusive }, mut parts, .. } => {
                    Ok(Domain::Range { start: parts.remove(0), end: parts.remove(0), inclusive })
                }
                name @ Expr { form: Form::Name(_), .. } => Ok(Domain::Named(name)),
                other if is_names(&other) => Err(not_a_domain(other.span).help(USE_AN_ENUM)),
                other => Err(not_a_domain(other.span)),
            },
        }
    }

    /// The argument of `one_of` or `arrangement`.
    fn values(&mut self) -> Result<Expr<'s>> {
        self.advance()?;
        self.bracketed(")", |parser| {
            let values = parser.expression()?;
            if parser.eat(",")? && !parser.is(")") {
                let help = if is_names(&values) { USE_AN_ENUM } else { "the values stand in one array: [1, 2, 5]" };
                return Err(parser.expected("`)`").help(help));
            }
            Ok(values)
        })
    }

    fn element_and_count(&mut self, separator: &str) -> Result<(Box<Domain<'s>>, Expr<'s>)> {
        let element = self.nested(Self::domain)?;
        let is_list_of_names = matches!(element, Domain::Named(_)) && self.is(",");
        self.expect(separator).map_err(|error| if is_list_of_names { error.help(USE_AN_ENUM) } else { error })?;
        Ok((Box::new(element), self.expression()?))
    }

    /// Whether the call at hand is of the model's own function, as in `list(3)..9`.
    fn call_begins_range(&self) -> bool {
        let (mut ahead, mut open) = (self.ahead().take(LONGEST_CALL), 0);
        let is_closed = ahead.any(|text| {
            open += i32::from(text == "(") - i32::from(text == ")");
            open == 0
        });
        is_closed && ahead.next().is_some_and(|next| !ENDINGS.contains(&next) && !next.starts_with(char::is_alphabetic))
    }
}

/// Whether it is a name or a quoted word, or several joined by `|` or in an array.
pub(crate) fn is_names(expr: &Expr) -> bool {
    match expr.form {
        Form::Name(_) | Form::Text(_) => true,
        Form::Array | Form::Arithmetic(Arithmetic::Or) => !expr.parts.is_empty() && expr.parts.iter().all(is_names),
        _ => false,
    }
}
