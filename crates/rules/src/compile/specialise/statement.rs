//! Statements.

use super::rearrange::How;
use super::source::Items;
use super::{Label, Result, Specialiser, Sym, Targets};
use crate::compile::graph::Binary;
use crate::lang::ir::{Expr, Op, Rearrangement, Stmt};
use crate::lang::types::Length;

impl Specialiser<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) -> Result {
        self.scoped(|this| block.iter().try_for_each(|statement| this.statement(statement)))
    }

    /// That of a move or a proc.
    pub(super) fn body(&mut self, body: &[Stmt]) -> Result {
        self.labelled(|this, on_return| {
            this.targets.on_return = on_return;
            this.block(body)
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Result {
        match statement {
            Stmt::Let { pattern, value } => self.eval(value).and_then(|value| self.bind(*pattern, value, true)),
            Stmt::List { pattern, full } => self.declare_list(*pattern, full),
            Stmt::Assign { place, value, is_checked }
                if matches!(value.op, Op::Join { .. } | Op::Collect(_))
                    && place.shape.first() == Some(&Length::List) =>
            {
                self.spot(place).and_then(|list| self.refill(&list, value, *is_checked))
            }
            Stmt::Assign { place, value, is_checked } => {
                let (value, spot) = (self.eval(value)?, self.spot(place)?);
                self.assign_spot(&spot, value, *is_checked)
            }
            Stmt::Push { place, value, is_checked } => {
                let (value, list) = (self.eval(value)?, self.spot(place)?);
                self.push_to(&list, value, *is_checked)
            }
            Stmt::Pop(place) => self.spot(place).and_then(|list| self.pop_from(&list)),
            Stmt::Swap { first, second } => {
                let (first, second) = (self.spot(first)?, self.spot(second)?);
                self.swap_spots(&first, &second)
            }
            Stmt::Rearrange { place, how } => {
                let spot = self.spot(place)?;
                let how = match how {
                    Rearrangement::Reverse => How::Reverse,
                    Rearrangement::Sort => How::Sort,
                    Rearrangement::RotateLeft { by } => How::Rotate(self.scalar(by)?),
                };
                self.rearrange_spot(&spot, how)
            }
            Stmt::Require(condition) => self.require(condition),
            Stmt::Cost(amount) => {
                let amount = self.scalar(amount)?;
                let (amount, before) = (self.guard_between(amount, 0, i64::MAX)?, self.get(self.targets.cost)?);
                self.checked(Binary::Add, before, amount).map(|cost| self.set(self.targets.cost, cost))
            }
            Stmt::Return(value) => {
                let value = self.eval(value)?;
                self.set_result(self.targets.result, value)?;
                self.jump(self.targets.on_return)
            }
            Stmt::Assert { condition, .. } => self.scalar(condition).and_then(|holds| self.guard(holds)),
            Stmt::Spell(_) | Stmt::Heading(_) => Ok(()),
            Stmt::Call { proc, arguments } => {
                // The proc may write what it is given.
                let argument = |argument| self.eval(argument).and_then(|value| self.detached(value));
                let arguments = arguments.iter().map(argument).collect::<Result<_>>()?;
                self.in_call(arguments, |this| this.body(&proc.body))
            }
            Stmt::Leave => self.jump(self.targets.on_return),
            Stmt::Break => self.jump(self.targets.on_break),
            Stmt::Continue => self.jump(self.targets.on_continue),
            Stmt::If { condition, then, otherwise } => {
                let condition = self.scalar(condition)?;
                self.branch(condition, |this, truth| this.block(if truth { then } else { otherwise }))
            }
            Stmt::While { condition, body } => self.labelled(|this, on_break| {
                this.repeat(&[], true, &mut |this| {
                    let condition = this.scalar(condition)?;
                    this.jump_unless(on_break, condition)?;
                    this.round(body, on_break)
                })
            }),
            Stmt::For { pattern, sequence, body } => {
                let items = match self.sequence(sequence)? {
                    // The body may write the variable that it walks.
                    Items::Array(array) if array.is_variable_memory() => Items::Array(self.copied(&array, false)?),
                    items => items,
                };
                self.labelled(|this, on_break| {
                    this.each_of(&items, &mut |this, item: Sym| {
                        this.bind(*pattern, item, false)?;
                        this.round(body, on_break)
                    })
                })
            }
        }
    }

    /// Each part of a conjunction is tested on its own, so that what follows knows all of them.
    fn require(&mut self, condition: &Expr) -> Result {
        if let Op::And { left, right } = &condition.op {
            return self.require(left).and_then(|()| self.require(right));
        }
        let condition = self.scalar(condition)?;
        self.jump_unless(self.targets.on_refusal, condition)
    }

    fn round(&mut self, body: &[Stmt], on_break: Label) -> Result {
        let outer = self.targets;
        let ending = self.labelled(|this, on_continue| {
            this.targets = Targets { on_break, on_continue, ..outer };
            this.block(body)
        });
        self.targets = outer;
        ending
    }
}
