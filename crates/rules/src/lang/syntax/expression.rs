//! Parses expressions, by precedence climbing.

use super::ast::{Expr, Form, Name};
use super::lexer::{Kind, too_large};
use super::parser::{Parser, too_deep};
use crate::lang::bounds;
use crate::lang::diagnostic::{Error, Result};
use crate::lang::operator::{Arithmetic, Comparison};
use crate::lang::source::Span;

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    Or,
    And,
    Not,
    Compare,
    Range,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Negate,
    Power,
}

fn node<'s>(form: Form<'s>, parts: Vec<Expr<'s>>, span: Span) -> Result<Expr<'s>> {
    let depth = 1 + parts.iter().map(|part| part.depth).max().unwrap_or(0);
    if depth > bounds::NESTING { Err(too_deep(span)) } else { Ok(Expr { form, parts, span, depth }) }
}

impl<'s> Parser<'s, '_, '_> {
    pub(super) fn expression(&mut self) -> Result<Expr<'s>> {
        self.climb(Level::Or)
    }

    pub(super) fn sequence(&mut self) -> Result<Expr<'s>> {
        self.climb(Level::Range)
    }

    /// The level of the binary operator at hand, and that of its right operand.
    pub(super) fn infix(&self) -> Option<(Level, Level)> {
        use Level::*;
        Some(match self.token.text {
            "or" => (Or, And),
            "and" => (And, Not),
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not" => (Compare, Range),
            ".." | "..=" => (Range, BitOr),
            "|" => (BitOr, BitXor),
            "^" => (BitXor, BitAnd),
            "&" => (BitAnd, Shift),
            "<<" | ">>" => (Shift, Sum),
            "+" | "-" => (Sum, Product),
            "*" | "/" | "%" => (Product, Negate),
            "**" => (Power, Negate),
            _ => return None,
        })
    }

    /// An expression whose operators bind at least as tightly as `least`.
    fn climb(&mut self, least: Level) -> Result<Expr<'s>> {
        self.nested(|parser| {
            let first = parser.token.span;
            let mut left = parser.prefixed(least)?;
            while let Some((level, right)) = parser.infix().filter(|&(level, _)| level >= least && parser.goes_on()) {
                left = if level == Level::Compare {
                    parser.comparison(left, first)?
                } else {
                    let form = match parser.token.text {
                        "or" => Form::Or,
                        "and" => Form::And,
                        symbol @ (".." | "..=") => Form::Range { inclusive: symbol == "..=" },
                        symbol => {
                            Form::Arithmetic(Arithmetic::written(symbol).ok_or_else(|| parser.expected("an operator"))?)
                        }
                    };
                    if parser.advance()?.text == ".." && parser.is("]") {
                        return node(Form::OpenRange, vec![left], first.to(parser.previous));
                    }
                    let parts = vec![left, parser.climb(right)?];
                    node(form, parts, first.to(parser.previous))?
                };
            }
            Ok(left)
        })
    }

    fn comparison(&mut self, left: Expr<'s>, first: Span) -> Result<Expr<'s>> {
        let (mut parts, mut comparisons) = (vec![left], Vec::new());
        while let Some(comparison) = Comparison::written(self.token.text).filter(|_| self.goes_on()) {
            self.advance()?;
            comparisons.push(comparison);
            parts.push(self.sequence()?);
        }
        let whole = if comparisons.is_empty() {
            let is_negated = self.eat("not")?;
            self.expect("in")?;
            parts.push(self.sequence()?);
            let span = first.to(self.previous);
            let test = node(Form::In, parts, span)?;
            if is_negated { node(Form::Not, vec![test], span)? } else { test }
        } else {
            node(Form::Compare(comparisons.into()), parts, first.to(self.previous))?
        };
        if self.goes_on() && self.infix().is_some_and(|(level, _)| level == Level::Compare) {
            return Err(Error::at(self.token.span, "`in` and `not in` do not chain").help("use `and`, or brackets"));
        }
        Ok(whole)
    }

    fn prefixed(&mut self, least: Level) -> Result<Expr<'s>> {
        let first = self.token.span;
        let (form, parts) = match self.token.text {
            "not" if least <= Level::Not => (Form::Not, vec![self.advance().and_then(|_| self.climb(Level::Not))?]),
            "~" => (Form::Flip, vec![self.advance().and_then(|_| self.climb(Level::Negate))?]),
            "-" => {
                self.advance()?;
                if self.token.kind == Kind::Int(1 << 63) && self.following() != "**" {
                    self.advance()?;
                    (Form::Int(i64::MIN), Vec::new())
                } else {
                    (Form::Negate, vec![self.climb(Level::Negate)?])
                }
            }
            "if" => {
                let condition = self.advance().and_then(|_| self.expression())?;
                let then = self.expect("then").and_then(|()| self.expression())?;
                (Form::If, vec![condition, then, self.expect("else").and_then(|()| self.expression())?])
            }
            _ => {
                let mut expr = self.primary()?;
                while self.is("[") && self.goes_on() {
                    let parts = vec![expr, self.bracketed("]", Self::subscript)?];
                    expr = node(Form::Index, parts, first.to(self.previous))?;
                }
                return Ok(expr);
            }
        };
        node(form, parts, first.to(self.previous))
    }

    /// An index, or a range that may leave out its start.
    fn subscript(&mut self) -> Result<Expr<'s>> {
        let (first, inclusive) = (self.token.span, self.is("..="));
        if !inclusive && !self.is("..") {
            return self.expression();
        }
        let zero = self.advance().and_then(|_| node(Form::Int(0), Vec::new(), first))?;
        if !inclusive && self.is("]") {
            return node(Form::OpenRange, vec![zero], first);
        }
        let parts = vec![zero, self.climb(Level::BitOr)?];
        node(Form::Range { inclusive }, parts, first.to(self.previous))
    }

    fn primary(&mut self) -> Result<Expr<'s>> {
        let first = self.token.span;
        let (form, parts) = match (&self.token.kind, self.token.text) {
            (Kind::Fixed, "(") => {
                let inside = |parser: &mut Self| {
                    parser
                        .expression()
                        .and_then(|expr| if parser.is(",") { Err(parser.tuple(first)) } else { Ok(expr) })
                };
                return self.bracketed(")", inside);
            }
            (Kind::Fixed, "[") => self.bracketed("]", Self::array)?,
            (Kind::Fixed, "true" | "false") => (Form::Bool(self.advance()?.text == "true"), Vec::new()),
            (Kind::Fixed | Kind::End, _) => return Err(self.expected("an expression")),
            _ => {
                let token = self.advance()?;
                match token.kind {
                    Kind::Int(value) => (Form::Int(value.try_into().map_err(|_| too_large(first))?), Vec::new()),
                    Kind::Char(letter) => (Form::Char(letter), Vec::new()),
                    Kind::Text(text) => (Form::Text(text), Vec::new()),
                    _ if self.is("(") && self.goes_on() => {
                        let arguments = self.bracketed(")", |parser| parser.list(")", Self::maybe_generator))?;
                        (Form::Call(Name { text: token.text, span: first }), arguments)
                    }
                    _ => (Form::Name(token.text), Vec::new()),
                }
            }
        };
        node(form, parts, first.to(self.previous))
    }

    fn array(&mut self) -> Result<(Form<'s>, Vec<Expr<'s>>)> {
        let mut parts = self.list("]", Self::maybe_generator)?;
        Ok(match &parts[..] {
            [Expr { form: Form::For(_), .. }] => (Form::Collect, parts),
            [_] if self.eat(";")? => {
                parts.push(self.expression()?);
                (Form::Repeat, parts)
            }
            _ => (Form::Array, parts),
        })
    }

    fn maybe_generator(&mut self) -> Result<Expr<'s>> {
        let element = self.expression()?;
        if self.is("for") { self.clauses(element) } else { Ok(element) }
    }

    /// The clauses of a generator, each wrapped round those after it.
    fn clauses(&mut self, element: Expr<'s>) -> Result<Expr<'s>> {
        let first = element.span;
        let (form, head) = if self.eat("for")? {
            self.binding().map(|(pattern, sequence)| (Form::For(Box::new(pattern)), sequence))?
        } else if self.eat("if")? {
            (Form::Filter, self.expression()?)
        } else {
            return node(Form::Yield, vec![element], first);
        };
        let rest = self.nested(|parser| parser.clauses(element))?;
        node(form, vec![head, rest], first.to(self.previous))
    }
}
