//! Expressions, statements and functions.

use std::sync::Arc;

use super::builtin::{Builtin, Reducer, Typed};
use super::extent::Extent;
use crate::lang::diagnostic::Error;
use crate::lang::operator::{Arithmetic, Comparison};
use crate::lang::source::Span;
use crate::lang::types::{Shape, Type};
use crate::lang::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variable {
    State(usize),
    /// A slot of the move or function. Slots are taken like a stack.
    Local(usize),
}

/// Gives values to the slots from `first` on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pattern {
    pub(crate) first: usize,
    /// The length of the row that it unpacks; `None` for a plain name.
    pub(crate) unpacks: Option<usize>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Op {
    Constant(Value),
    /// A constant that faulted, which matters only if it is reached.
    Fault(Error),
    Read(Variable),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Arithmetic {
        operator: Arithmetic,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    And {
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Or {
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Compare {
        first: Box<Expr>,
        rest: Vec<(Comparison, Expr)>,
    },
    In {
        element: Box<Expr>,
        sequence: Box<Sequence>,
    },
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Index {
        array: Box<Expr>,
        index: Box<Expr>,
    },
    Slice {
        array: Box<Expr>,
        range: Box<Range>,
    },
    Array(Vec<Expr>),
    Repeat {
        element: Box<Expr>,
        count: Box<Expr>,
    },
    Join {
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Collect(Box<Generator>),
    Reduce {
        reducer: Reducer,
        generator: Box<Generator>,
    },
    Builtin(Box<Builtin<Expr>>),
    Call {
        function: Arc<Function>,
        arguments: Vec<Expr>,
    },
}

impl Op {
    /// The expressions right inside it.
    pub(crate) fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Constant(_) | Self::Fault(_) | Self::Read(_) => Vec::new(),
            Self::Negate(operand) | Self::Not(operand) => vec![operand],
            Self::Arithmetic { left, right, .. }
            | Self::And { left, right }
            | Self::Or { left, right }
            | Self::Join { left, right } => vec![left, right],
            Self::Compare { first, rest } => [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect(),
            Self::In { element, sequence } => [vec![&**element], sequence.operands()].concat(),
            Self::If { condition, then, otherwise } => vec![condition, then, otherwise],
            Self::Index { array, index } => vec![array, index],
            Self::Slice { array, range } => vec![array, &range.start, &range.end],
            Self::Array(operands) | Self::Call { arguments: operands, .. } => operands.iter().collect(),
            Self::Repeat { element, count } => vec![element, count],
            Self::Collect(generator) | Self::Reduce { generator, .. } => generator.operands(),
            Self::Builtin(builtin) => builtin.operands(),
        }
    }

    fn extent(&self) -> Extent {
        let operands = || self.operands().into_iter().map(|operand| operand.extent);
        match self {
            Self::Read(Variable::State(_)) => Extent { reads_state: true, ..Extent::around([]) },
            &Self::Read(Variable::Local(slot)) => Extent { oldest: Some(slot as u16), ..Extent::around([]) },
            Self::Collect(generator) | Self::Reduce { generator, .. } => Extent::around([generator.extent()]),
            Self::Call { function, .. } => Extent::around(operands().chain([function.extent])),
            _ => Extent::around(operands()),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) op: Op,
    pub(crate) ty: Type,
    /// Filled in by folding.
    pub(crate) shape: Shape,
    pub(crate) span: Span,
    pub(crate) extent: Extent,
}

impl Expr {
    pub(crate) fn new(op: Op, ty: Type, span: Span) -> Self {
        Self { extent: op.extent(), op, ty, shape: Shape::new(), span }
    }

    pub(crate) fn is_constant(&self) -> bool {
        !self.extent.reads_state && self.extent.oldest.is_none()
    }

    /// Its value, if that has been worked out.
    pub(crate) fn value(&self) -> Option<&Value> {
        if let Op::Constant(value) = &self.op { Some(value) } else { None }
    }
}

impl Typed for Expr {
    fn ty(&self) -> &Type {
        &self.ty
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Range {
    pub(crate) start: Expr,
    pub(crate) end: Expr,
    pub(crate) inclusive: bool,
    /// Whether it is a slice that goes to the end of its array, whatever `end` says.
    pub(crate) is_open: bool,
    pub(crate) span: Span,
}

/// What a loop or a move's argument goes through.
#[derive(Clone, Debug)]
pub(crate) enum Sequence {
    Range(Box<Range>),
    Array(Expr),
}

impl Sequence {
    pub(crate) fn span(&self) -> Span {
        match self {
            Self::Range(range) => range.span,
            Self::Array(array) => array.span,
        }
    }

    pub(crate) fn element_type(&self) -> &Type {
        match self {
            Self::Range(_) => &Type::Int,
            Self::Array(array) => array.ty.element(),
        }
    }

    fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Range(range) => vec![&range.start, &range.end],
            Self::Array(array) => vec![array],
        }
    }

    pub(crate) fn extent(&self) -> Extent {
        match self {
            Self::Range(range) => Extent::around([range.start.extent, range.end.extent]),
            Self::Array(array) => array.extent,
        }
    }
}

/// Makes elements one at a time. Each clause holds those after it.
#[derive(Clone, Debug)]
pub(crate) enum Generator {
    /// The elements of a sequence as they are.
    Each(Sequence),
    For {
        pattern: Pattern,
        sequence: Sequence,
        rest: Box<Generator>,
    },
    If {
        condition: Expr,
        rest: Box<Generator>,
    },
    Yield(Expr),
}

impl Generator {
    pub(crate) fn element_type(&self) -> &Type {
        match self {
            Self::Each(sequence) => sequence.element_type(),
            Self::For { rest, .. } | Self::If { rest, .. } => rest.element_type(),
            Self::Yield(element) => &element.ty,
        }
    }

    fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Each(sequence) => sequence.operands(),
            Self::For { sequence, rest, .. } => [sequence.operands(), rest.operands()].concat(),
            Self::If { condition, rest } => [vec![condition], rest.operands()].concat(),
            Self::Yield(element) => vec![element],
        }
    }

    fn extent(&self) -> Extent {
        match self {
            Self::Each(sequence) => sequence.extent(),
            Self::For { pattern, sequence, rest } => {
                Extent::around([sequence.extent(), rest.extent()]).declaring(pattern.first)
            }
            Self::If { condition, rest } => Extent::around([condition.extent, rest.extent()]),
            Self::Yield(element) => Extent::around([element.extent]),
        }
    }
}

/// A part of a variable that a statement changes.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) variable: Variable,
    /// From the outermost level in, each with the span of the element that it names.
    pub(crate) indexes: Vec<(Expr, Span)>,
    /// Comes after the indexes.
    pub(crate) slice: Option<Box<Range>>,
    /// Filled in by folding.
    pub(crate) shape: Shape,
    pub(crate) span: Span,
}

impl Place {
    fn extent(&self) -> Extent {
        let bounds = self.slice.iter().flat_map(|range| [&range.start, &range.end]);
        let operands = self.indexes.iter().map(|(index, _)| index).chain(bounds).map(|operand| operand.extent);
        let whole = Extent::around(operands);
        Extent { reads_state: whole.reads_state || matches!(self.variable, Variable::State(_)), ..whole }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Rearrangement {
    Reverse,
    Sort,
    RotateLeft { by: Expr },
}

pub(crate) type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub(crate) enum Stmt {
    Let {
        pattern: Pattern,
        value: Expr,
    },
    /// Declares a local list, which is empty. `full` has its lengths when it is full, and is never evaluated.
    List {
        pattern: Pattern,
        full: Expr,
    },
    /// `is_checked` if only running can tell whether the lengths agree.
    Assign {
        place: Place,
        value: Expr,
        is_checked: bool,
    },
    Swap {
        first: Place,
        second: Place,
    },
    Rearrange {
        place: Place,
        how: Rearrangement,
    },
    Push {
        place: Place,
        value: Expr,
        is_checked: bool,
    },
    Pop(Place),
    Require(Expr),
    Cost(Expr),
    /// The parts of a message are never folded, so their lengths are free.
    Assert {
        condition: Expr,
        parts: Vec<Expr>,
    },
    Spell(Vec<Expr>),
    /// Rows down and columns to the right. It is a message too.
    Heading(Box<[Expr; 2]>),
    Call {
        proc: Arc<Function>,
        arguments: Vec<Expr>,
    },
    Return(Expr),
    /// Ends a move, `start` or a proc.
    Leave,
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    For {
        pattern: Pattern,
        sequence: Sequence,
        body: Block,
    },
    While {
        condition: Expr,
        body: Block,
    },
    Break,
    Continue,
}

impl Stmt {
    /// Whether it changes a variable itself.
    pub(crate) fn writes(&self, variable: Variable) -> bool {
        match self {
            Self::Assign { place, .. }
            | Self::Rearrange { place, .. }
            | Self::Push { place, .. }
            | Self::Pop(place) => place.variable == variable,
            Self::Swap { first, second } => first.variable == variable || second.variable == variable,
            _ => false,
        }
    }

    fn extent(&self) -> Extent {
        match self {
            Self::Assign { place, value, .. }
            | Self::Push { place, value, .. }
            | Self::Rearrange { place, how: Rearrangement::RotateLeft { by: value } } => {
                Extent::around([place.extent(), value.extent])
            }
            Self::Swap { first, second } => Extent::around([first.extent(), second.extent()]),
            Self::Rearrange { place, .. } | Self::Pop(place) => Extent::around([place.extent()]),
            Self::Assert { condition, parts } => {
                Extent::around(parts.iter().chain([condition]).map(|part| part.extent))
            }
            Self::Spell(parts) => Extent::around(parts.iter().map(|part| part.extent)),
            Self::Heading(parts) => Extent::around(parts.iter().map(|part| part.extent)),
            Self::Call { proc, arguments } => {
                Extent::around(arguments.iter().map(|argument| argument.extent).chain([proc.extent]))
            }
            Self::Let { value, .. } | Self::Require(value) | Self::Cost(value) | Self::Return(value) => {
                Extent::around([value.extent])
            }
            Self::If { condition, then, otherwise } => {
                Extent::around([condition.extent, block_extent(then), block_extent(otherwise)])
            }
            Self::For { sequence, body, .. } => Extent::around([sequence.extent(), block_extent(body)]),
            Self::While { condition, body } => Extent::around([condition.extent, block_extent(body)]),
            Self::List { full, .. } => Extent { reads_state: false, ..Extent::around([full.extent]) },
            Self::Leave | Self::Break | Self::Continue => Extent::around([]),
        }
    }
}

/// Whether any statement of a block passes a test, or of those within it, or of the procs that it calls.
pub(crate) fn has_statement(block: &[Stmt], test: &impl Fn(&Stmt) -> bool) -> bool {
    block.iter().any(|statement| match statement {
        Stmt::If { then, otherwise, .. } => has_statement(then, test) || has_statement(otherwise, test),
        Stmt::While { body, .. } | Stmt::For { body, .. } => has_statement(body, test),
        Stmt::Call { proc, .. } => has_statement(&proc.body, test),
        _ => test(statement),
    })
}

pub(crate) fn block_extent(block: &[Stmt]) -> Extent {
    let whole = Extent::around(block.iter().map(Stmt::extent));
    Extent { oldest: None, depth: whole.depth - 1, ..whole }
}

/// What the text of a move or a proc has, with that of the procs that it calls.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effects {
    pub(crate) has_cost: bool,
    pub(crate) has_spelling: bool,
}

/// A function or a proc, for one set of argument types. Its arguments are its first slots.
#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) body: Block,
    pub(crate) returns: Type,
    pub(crate) effects: Effects,
    pub(crate) extent: Extent,
}
