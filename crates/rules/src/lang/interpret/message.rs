//! What a model says to people: `assert`, `spell`, `heading` and `show`. None of it is folded, so lengths are free.

use super::Machine;
use crate::lang::bounds;
use crate::lang::budget::with_stack;
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::ir::{Expr, Program, Rule};
use crate::lang::literal::Literal;
use crate::lang::source::Span;
use crate::lang::value::Value;

pub(crate) fn failed_assertion(condition: Span, parts: Vec<Literal>) -> Error {
    let message = String::from_iter(parts.into_iter().map(|part| brief(part.plain())));
    if message.is_empty() { Error::at(condition, "this assertion does not hold") } else { Error::plain(message) }
        .assertion()
}

fn too_long(span: Span) -> Error {
    Error::limit(span, "this is too long to write out", bounds::ARRAY_ELEMENTS)
}

impl Machine<'_> {
    /// An expression that has not been folded, under the limits of a constant.
    pub(super) fn literal(&mut self, expr: &Expr) -> Result<Literal> {
        let outer = self.constant;
        self.constant.get_or_insert((expr.span, self.steps + bounds::CONSTANT_STEPS));
        let value = self.eval(expr);
        if outer.is_none() {
            (self.constant, self.kept) = Default::default();
        }
        let value = Some(value?).filter(|value| value.weight() <= bounds::ARRAY_ELEMENTS);
        let value = value.ok_or_else(|| too_long(expr.span))?;
        self.limits.budget().lease().grow(Literal::bytes(&value, &expr.ty))?;
        Ok(Literal::new(&value, &expr.ty))
    }

    pub(super) fn assert(&mut self, condition: &Expr, parts: &[Expr]) -> Result<()> {
        if self.truth(condition)? {
            return Ok(());
        }
        Err(failed_assertion(condition.span, parts.iter().map(|part| self.literal(part)).collect::<Result<_>>()?))
    }

    pub(super) fn spell(&mut self, parts: &[Expr]) -> Result<()> {
        let Some(mut spelling) = self.spelling.take() else { return Ok(()) };
        for part in parts {
            spelling += &self.literal(part)?.plain();
            if spelling.len() as u64 > bounds::ARRAY_ELEMENTS {
                return Err(too_long(part.span));
            }
        }
        self.spelling = Some(spelling);
        Ok(())
    }

    pub(super) fn head(&mut self, parts: &[Expr; 2]) -> Result<()> {
        if self.heading.is_some() {
            let mut number = |part| self.literal(part).map(|it| if let Literal::Int(number) = it { number } else { 0 });
            self.heading = Some([number(&parts[0])?, number(&parts[1])?]);
        }
        Ok(())
    }

    /// The rows and the columns that a move says it goes when it is made in a state; both 0 if it does not say.
    pub(crate) fn headed(
        &mut self,
        program: &Program,
        words: &[u64],
        rule: &Rule,
        arguments: &[Value],
    ) -> Result<[i64; 2]> {
        self.heading = Some([0; 2]);
        let made = self.one_move(program, words, rule, arguments, &mut |_, _| Ok(()));
        let heading = self.heading.take();
        made.map(|()| heading.unwrap_or_default())
    }

    /// A machine whose moves spell themselves.
    pub(crate) fn spelling(self) -> Self {
        Self { spelling: Some(String::new()), ..self }
    }

    /// How a move spells itself when it is made in a state.
    pub(crate) fn spelt(
        &mut self,
        program: &Program,
        words: &[u64],
        rule: &Rule,
        arguments: &[Value],
    ) -> Result<String> {
        self.spelling = Some(String::new());
        let made = self.one_move(program, words, rule, arguments, &mut |_, _| Ok(()));
        let spelling = self.spelling.take();
        made.map(|()| spelling.unwrap_or_default())
    }

    /// The value in a state of an expression that has not been folded.
    pub(crate) fn value_in(&mut self, program: &Program, expr: &Expr, words: &[u64]) -> Result<Literal> {
        self.in_state(program, words, |machine| with_stack(expr.extent.depth, || machine.literal(expr)))
    }
}
