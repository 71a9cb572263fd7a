//! Works out constants, and proves that everything else has fixed lengths.
//!
//! A constant expression may build arrays of any length, and `len` of a fixed array is constant, so whether an
//! expression is constant is known only once its parts are folded. A length that is not fixed is therefore a *deferred*
//! error: it is forgotten if an enclosing expression turns out constant, and is reported if none does.

mod expression;
mod list;
mod shape;

use std::sync::Arc;

use fewest_search::Limits;
use foldhash::HashMap;

use crate::lang::budget::Meter;
use crate::lang::diagnostic::{Error, Result};
use crate::lang::interpret::{Machine, Readings, failed_assertion, wrong_pattern};
use crate::lang::ir::{Block, Expr, Function, Op, Pattern, Place, Rearrangement, Rule, Sequence, Stmt, Variable};
use crate::lang::literal::Literal;
use crate::lang::source::Span;
use crate::lang::types::{Length, Shape};
use crate::lang::value::{Address, Value};
use shape::{inner, join, outer, read, rows_of, same_lengths};

/// A function folded for one set of argument shapes.
#[derive(Clone)]
struct Instance {
    function: Arc<Function>,
    returns: Shape,
    deferred: Option<Error>,
}

#[derive(Clone)]
struct Local {
    shape: Shape,
    /// Of a list.
    capacity: Option<usize>,
}

impl From<Shape> for Local {
    fn from(shape: Shape) -> Self {
        Self { shape, capacity: None }
    }
}

pub(crate) struct Folder<'l> {
    machine: Machine<'l>,
    meter: Meter<'l>,
    pub(crate) states: Vec<Shape>,
    locals: Vec<Local>,
    returns: Option<Shape>,
    /// The first deferred error.
    deferred: Option<Error>,
    instances: HashMap<(*const Function, Vec<Shape>), Instance>,
    /// The shapes of large constants, by address. Holding the value keeps its address from being reused.
    shapes: HashMap<Option<Address>, (Value, Shape)>,
}

impl<'l> Folder<'l> {
    pub(crate) fn new(limits: &'l Limits) -> Self {
        let (states, locals, instances, shapes) = Default::default();
        let machine = Machine::new(limits);
        Self { machine, meter: Meter::new(limits), states, locals, returns: None, deferred: None, instances, shapes }
    }

    pub(crate) fn operations(&self) -> u64 {
        self.meter.operations()
    }

    pub(crate) fn readings(&mut self) -> &mut Readings {
        &mut self.machine.readings
    }

    /// Makes ready for the declaration after one that has a mistake.
    pub(crate) fn reset(&mut self) {
        (self.returns, self.deferred) = (None, None);
    }

    /// The value of a declaration.
    pub(crate) fn constant(&mut self, expr: &Expr) -> Result<Value> {
        let folded = self.expr(expr)?;
        match folded.op {
            Op::Constant(value) => Ok(value),
            Op::Fault(error) => Err(error),
            _ => {
                let mut reader = &folded;
                while let Some(part) = reader.op.operands().into_iter().find(|part| part.extent.reads_state) {
                    reader = part;
                }
                Err(Error::at(reader.span, "this must be constant, but it reads the state")
                    .help("use a function instead"))
            }
        }
    }

    /// Fails as an `assert` does, unless the condition holds.
    pub(crate) fn assert(&mut self, condition: &Expr, parts: &[Expr]) -> Result<()> {
        let holds = self.constant(condition)?.int() != 0;
        if let Some(part) = parts.iter().find(|part| part.extent.reads_state) {
            self.constant(part)?;
        }
        if holds {
            return Ok(());
        }
        let parts = parts.iter().map(|part| Ok(Literal::new(&self.constant(part)?, &part.ty)));
        Err(failed_assertion(condition.span, parts.collect::<Result<_>>()?))
    }

    /// A goal, an `avoid` or an estimate.
    pub(crate) fn condition(&mut self, expr: &Expr) -> Result<Expr> {
        let folded = self.expr(expr)?;
        self.deferred.take().map_or(Ok(folded), Err)
    }

    pub(crate) fn rule(&mut self, rule: Rule) -> Result<Rule> {
        let arguments =
            rule.arguments.iter().map(|(pattern, sequence)| Ok((*pattern, self.head(*pattern, sequence)?.1)));
        let (arguments, body) = (arguments.collect::<Result<_>>()?, self.block(&rule.body)?);
        self.deferred.take().map_or(Ok(Rule { arguments, body, ..rule }), Err)
    }

    fn defer(&mut self, error: Error) {
        self.deferred.get_or_insert(error);
    }

    fn refuse_view(&mut self, shape: &[Length], span: Span, what: &str) {
        if outer(shape) == Length::Varies {
            self.defer(
                Error::at(span, format!("this view's length is known only during the search, so it cannot be {what}"))
                    .help("a view can be indexed, compared, looped over, passed to a function, or assigned"),
            );
        }
    }

    /// The shape of alternatives or neighbours, which must agree.
    fn common(&mut self, known: &[Length], expr: &Expr, what: &str) -> Shape {
        self.refuse_view(&expr.shape, expr.span, what);
        let (shape, clash) = join(known, &expr.shape);
        if let Some((before, here)) = clash {
            self.defer(Error::at(
                expr.span,
                format!("this has length {here}, but what is {what} beside it has length {before}"),
            ));
        }
        shape
    }

    fn bind(&mut self, pattern: Pattern, shape: Shape) {
        self.locals.truncate(pattern.first);
        let Some(count) = pattern.unpacks else { return self.locals.push(shape.into()) };
        if let Length::Fixed(length) = outer(&shape)
            && length != count
        {
            self.defer(wrong_pattern(pattern, length));
        }
        self.locals.resize(pattern.first + count, inner(&shape).into());
    }

    fn shape_of_variable(&self, variable: Variable) -> Shape {
        match variable {
            Variable::State(index) => self.states[index].clone(),
            Variable::Local(slot) => self.locals[slot].shape.clone(),
        }
    }

    /// The sequence of a loop, and its length. The pattern is then bound.
    fn head(&mut self, pattern: Pattern, sequence: &Sequence) -> Result<(Length, Sequence)> {
        let (shape, sequence) = self.sequence(sequence)?;
        self.bind(pattern, inner(&shape));
        Ok((outer(&shape), sequence))
    }

    fn place(&mut self, place: &Place) -> Result<Place> {
        let indexes =
            place.indexes.iter().map(|(index, span)| Ok((self.expr(index)?, *span))).collect::<Result<_>>()?;
        let shape = place.indexes.iter().fold(self.shape_of_variable(place.variable), |shape, _| inner(&shape));
        Ok(match place.slice.as_ref().map(|range| self.slice(range, outer(&shape))).transpose()? {
            Some((length, range)) => {
                Place { indexes, slice: Some(range), shape: rows_of(length, &inner(&shape)), ..*place }
            }
            None => Place { indexes, slice: None, shape, ..*place },
        })
    }

    /// The place of a `push` or a `pop`.
    fn list(&mut self, place: &Place) -> Result<Place> {
        let place = self.place(place)?;
        if outer(&place.shape) != Length::List {
            self.defer(
                Error::at(place.span, "this is not a list, so it keeps its length during the search")
                    .help("give it the domain `list(DOMAIN, n)`, as in `let seen: list(0..9, 5) = []`"),
            );
        }
        Ok(place)
    }

    fn block(&mut self, block: &[Stmt]) -> Result<Block> {
        let mut folded = Block::with_capacity(block.len());
        for statement in block {
            let statement = self.statement(statement)?;
            let checks = self.capacity_checks(&statement);
            folded.extend([statement].into_iter().chain(checks));
        }
        Ok(folded)
    }

    fn statement(&mut self, statement: &Stmt) -> Result<Stmt> {
        Ok(match statement {
            Stmt::Let { pattern, value } => {
                let value = self.expr(value)?;
                let kept = if pattern.unpacks.is_some() { inner(&value.shape) } else { value.shape.clone() };
                self.refuse_view(&kept, value.span, "kept by `let`");
                self.bind(*pattern, value.shape.clone());
                Stmt::Let { pattern: *pattern, value }
            }
            Stmt::List { pattern, full } => self.local_list(*pattern, full)?,
            Stmt::Assign { place, value, .. } => {
                let place = self.place(place)?;
                let value =
                    if outer(&place.shape) == Length::List { self.of_any_length(value) } else { self.expr(value) }?;
                let is_checked = same_lengths(&place.shape, &value.shape, value.span)?;
                Stmt::Assign { place, value, is_checked }
            }
            Stmt::Push { place, value, .. } => {
                let (place, value) = (self.list(place)?, self.expr(value)?);
                let is_list = outer(&place.shape) == Length::List;
                let is_checked = is_list && same_lengths(&inner(&place.shape), &value.shape, value.span)?;
                Stmt::Push { place, value, is_checked }
            }
            Stmt::Pop(place) => Stmt::Pop(self.list(place)?),
            Stmt::Assert { condition, parts } => {
                Stmt::Assert { condition: self.expr(condition)?, parts: parts.clone() }
            }
            Stmt::Call { proc, arguments } => {
                self.call(proc, arguments).map(|(proc, arguments, _)| Stmt::Call { proc, arguments })?
            }
            Stmt::Swap { first, second } => {
                let (first, second) = (self.place(first)?, self.place(second)?);
                same_lengths(&first.shape, &read(&second.shape), second.span)?;
                Stmt::Swap { first, second }
            }
            Stmt::Rearrange { place, how } => {
                let place = self.place(place)?;
                let how = match how {
                    Rearrangement::RotateLeft { by } => Rearrangement::RotateLeft { by: self.expr(by)? },
                    Rearrangement::Reverse | Rearrangement::Sort => how.clone(),
                };
                Stmt::Rearrange { place, how }
            }
            Stmt::Require(condition) => Stmt::Require(self.expr(condition)?),
            Stmt::Cost(amount) => Stmt::Cost(self.expr(amount)?),
            Stmt::Return(value) => {
                let (value, known) = (self.expr(value)?, self.returns.take().unwrap_or_default());
                self.returns = Some(self.common(&known, &value, "returned"));
                Stmt::Return(value)
            }
            Stmt::If { condition, then, otherwise } => {
                let condition = self.expr(condition)?;
                let mut branch = |block, truth| match &condition.op {
                    Op::Constant(value) if *value != Value::from(truth) => Ok(Block::new()),
                    _ => self.block(block),
                };
                let (then, otherwise) = (branch(then, true)?, branch(otherwise, false)?);
                Stmt::If { condition, then, otherwise }
            }
            Stmt::For { pattern, sequence, body } => {
                Stmt::For { pattern: *pattern, sequence: self.head(*pattern, sequence)?.1, body: self.block(body)? }
            }
            Stmt::While { condition, body } => {
                Stmt::While { condition: self.expr(condition)?, body: self.block(body)? }
            }
            Stmt::Spell(_) | Stmt::Heading(_) | Stmt::Leave | Stmt::Break | Stmt::Continue => statement.clone(),
        })
    }
}
