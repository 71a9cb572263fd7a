//! The syntax tree.

use crate::lang::operator::{Arithmetic, Comparison};
use crate::lang::source::Span;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'s> {
    pub(crate) text: &'s str,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct Expr<'s> {
    pub(crate) form: Form<'s>,
    pub(crate) parts: Vec<Expr<'s>>,
    pub(crate) span: Span,
    pub(crate) depth: u32,
}

/// What an expression is; each comment lists its parts.
#[derive(Debug)]
pub(crate) enum Form<'s> {
    Int(i64),
    Bool(bool),
    Char(char),
    Text(Box<str>),
    Name(&'s str),
    /// The operand.
    Negate,
    /// The operand.
    Flip,
    /// The operand.
    Not,
    /// Left and right.
    Arithmetic(Arithmetic),
    /// Left and right.
    And,
    /// Left and right.
    Or,
    /// One more operand than comparisons.
    Compare(Box<[Comparison]>),
    /// The element and the sequence.
    In,
    /// Both bounds.
    Range {
        inclusive: bool,
    },
    /// The start of a slice that goes to the end.
    OpenRange,
    /// The condition and both branches.
    If,
    /// The array, and the index or range.
    Index,
    /// The arguments.
    Call(Name<'s>),
    /// The elements.
    Array,
    /// The element and the count.
    Repeat,
    /// A generator.
    Collect,
    /// A generator's `for` clause: the sequence, and the rest of the generator.
    For(Box<Pattern<'s>>),
    /// A generator's `if` clause: the condition, and the rest of the generator.
    Filter,
    /// The end of a generator: what it yields.
    Yield,
}

#[derive(Debug)]
pub(crate) struct Pattern<'s> {
    pub(crate) names: Vec<Name<'s>>,
    /// Whether it is written `[a, b]`.
    pub(crate) unpacks: bool,
    pub(crate) span: Span,
}

pub(crate) type Block<'s> = Vec<Stmt<'s>>;

#[derive(Debug)]
pub(crate) enum Stmt<'s> {
    Let(Pattern<'s>, Expr<'s>),
    /// `let NAME: list(DOMAIN, n) = EXPR`.
    List(Name<'s>, Box<Domain<'s>>, Expr<'s>),
    Assign(Expr<'s>, Option<Arithmetic>, Expr<'s>),
    Require(Expr<'s>),
    Cost(Expr<'s>),
    Return(Expr<'s>),
    /// A bare `return`.
    Leave(Span),
    If(Expr<'s>, Block<'s>, Block<'s>),
    For(Pattern<'s>, Expr<'s>, Block<'s>),
    While(Expr<'s>, Block<'s>),
    Break(Span),
    Continue(Span),
    /// A proc or a built-in statement, if it is anything.
    Call(Name<'s>, Vec<Expr<'s>>, Span),
}

impl<'s> Stmt<'s> {
    /// The locals that it declares.
    pub(crate) fn names(&self) -> &[Name<'s>] {
        match self {
            Self::Let(pattern, _) => &pattern.names,
            Self::List(name, ..) => std::slice::from_ref(name),
            _ => &[],
        }
    }
}

#[derive(Debug)]
pub(crate) enum Domain<'s> {
    Range {
        start: Expr<'s>,
        end: Expr<'s>,
        inclusive: bool,
    },
    Bool,
    OneOf(Expr<'s>),
    Arrangement(Expr<'s>),
    Array(Box<Domain<'s>>, Expr<'s>),
    List(Box<Domain<'s>>, Expr<'s>),
    /// The name of an `enum`, if it is anything.
    Named(Expr<'s>),
}

/// A `fn` or a `proc`.
#[derive(Debug)]
pub(crate) struct Function<'s> {
    pub(crate) name: Name<'s>,
    pub(crate) is_proc: bool,
    pub(crate) parameters: Vec<Name<'s>>,
    pub(crate) body: Block<'s>,
}

/// A `move`, a `symmetry`, or `start`.
#[derive(Debug)]
pub(crate) struct Rule<'s> {
    pub(crate) name: Name<'s>,
    pub(crate) arguments: Vec<(Pattern<'s>, Expr<'s>)>,
    pub(crate) body: Block<'s>,
}

#[derive(Debug)]
pub(crate) enum Item<'s> {
    Param(Name<'s>, Expr<'s>),
    Const(Pattern<'s>, Expr<'s>),
    /// Its own name, and then those of its values.
    Enum(Vec<Name<'s>>),
    State(Name<'s>, Domain<'s>, Expr<'s>),
    Function(Function<'s>),
    Move(Rule<'s>),
    Start(Rule<'s>),
    Goal(Expr<'s>),
    Avoid(Expr<'s>),
    Estimate(Expr<'s>),
    Hint(Expr<'s>),
    Reversible,
    Symmetry(Rule<'s>),
    /// `symmetry alike(ARRAY)`.
    Alike(Expr<'s>),
    Show(Expr<'s>),
    Draw(Vec<Expr<'s>>, Span),
    Assert(Vec<Expr<'s>>, Span),
}

impl<'s> Item<'s> {
    /// The names that it gives to values and functions.
    pub(crate) fn names(&self) -> &[Name<'s>] {
        match self {
            Self::Param(name, _) | Self::State(name, ..) | Self::Function(Function { name, .. }) => {
                std::slice::from_ref(name)
            }
            Self::Const(pattern, _) => &pattern.names,
            Self::Enum(names) => names,
            _ => &[],
        }
    }
}
