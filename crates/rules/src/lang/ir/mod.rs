//! The one typed form of a model. The checker makes it, folding fixes its constants and lengths, and both the
//! interpreter and the native compiler run it.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use crate::lang::diagnostic::{Span, Trouble};
use crate::lang::layout::Layout;
use crate::lang::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    Int,
    Bool,
    Char,
    /// Fits any type: the element of `[]`, or an argument of a function that is checked before it is called.
    Unknown,
}

/// A scalar inside `depth` arrays. Lengths are not part of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    pub(crate) base: Base,
    pub(crate) depth: u8,
}

impl Type {
    pub(crate) const INT: Self = Self { base: Base::Int, depth: 0 };
    pub(crate) const BOOL: Self = Self { base: Base::Bool, depth: 0 };
    pub(crate) const CHAR: Self = Self { base: Base::Char, depth: 0 };
    pub(crate) const TEXT: Self = Self::CHAR.array();
    pub(crate) const ANY: Self = Self { base: Base::Unknown, depth: 0 };

    pub(crate) const fn array(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    pub(crate) fn element(self) -> Self {
        Self { depth: self.depth.saturating_sub(1), ..self }
    }

    /// The type that both can have.
    pub(crate) fn unify(self, other: Self) -> Option<Self> {
        let yields = |a: Self, b: Self| a == b || (a.base == Base::Unknown && a.depth <= b.depth);
        if yields(self, other) { Some(other) } else { yields(other, self).then_some(self) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (one, many, depth) = match self.base {
            Base::Int => ("an integer", "integers", self.depth),
            Base::Bool => ("a boolean", "booleans", self.depth),
            Base::Char if self.depth == 0 => ("a character", "", 0),
            Base::Char => ("a text", "texts", self.depth - 1),
            Base::Unknown if self.depth == 0 => ("a value", "", 0),
            Base::Unknown => ("an array", "arrays", self.depth - 1),
        };
        match depth {
            0 => out.write_str(one),
            _ => write!(out, "an array of {}{many}", "arrays of ".repeat(usize::from(depth) - 1)),
        }
    }
}

/// What folding knows of the lengths at one level of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Fixed(usize),
    /// At the outermost level, a view; further in, rows of different lengths.
    Varies,
    /// There is never such an array: the rows of an empty one, or the result of code that always faults.
    Never,
}

/// The lengths of each level, the outermost first. Missing levels are `Never`.
pub(crate) type Shape = Vec<Length>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

impl Arithmetic {
    const SYMBOLS: [(&str, Self); 11] = [
        ("+", Self::Add),
        ("-", Self::Subtract),
        ("*", Self::Multiply),
        ("/", Self::Divide),
        ("%", Self::Remainder),
        ("**", Self::Power),
        ("<<", Self::ShiftLeft),
        (">>", Self::ShiftRight),
        ("&", Self::And),
        ("|", Self::Or),
        ("^", Self::Xor),
    ];

    pub(crate) fn written(symbol: &str) -> Option<Self> {
        Self::SYMBOLS.into_iter().find(|entry| entry.0 == symbol).map(|entry| entry.1)
    }

    pub(crate) fn symbol(self) -> &'static str {
        Self::SYMBOLS[self as usize].0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    pub(crate) fn written(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "==" => Self::Equal,
            "!=" => Self::Unequal,
            "<" => Self::Less,
            "<=" => Self::AtMost,
            ">" => Self::Greater,
            ">=" => Self::AtLeast,
            _ => return None,
        })
    }

    pub(crate) fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reducer {
    All,
    Any,
    Count,
    Sum,
    Min,
    Max,
}

/// The built-in functions that evaluate all their arguments first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Abs,
    Gcd,
    Isqrt,
    Popcount,
    IsPrime,
    PrimeFactors,
    Divisors,
    Len,
    Reversed,
    Sorted,
    Find,
    Locate,
    Inside,
    /// `int` of a character.
    Digit,
    /// `ord`, and `int` of a boolean: only the type changes.
    Retype,
    Chr,
    Lines,
    Words,
    Ints,
    Group,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variable {
    State(usize),
    /// A slot of the move or function. Slots are taken like a stack.
    Local(usize),
}

/// Gives values to `count` slots from `first` on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pattern {
    pub(crate) first: usize,
    /// The length of the row that it unpacks; `None` for a plain name.
    pub(crate) unpacks: Option<usize>,
    pub(crate) span: Span,
}

/// What an expression does; each comment lists its arguments.
///
/// A *source* is what can be walked: an array, a `Range`, or a generator of `For`, `Filter` and `Yield`.
#[derive(Clone, Debug)]
pub(crate) enum Op {
    Constant(Value),
    /// A constant that faulted, which matters only if it is reached.
    Fault(Trouble),
    Read(Variable),
    /// The operand.
    Negate,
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
    /// The element, and a source that is no generator.
    In,
    /// The condition and both branches.
    If,
    /// The array and the index.
    Index,
    /// The array and a `Range`.
    Slice,
    /// The elements.
    Array,
    /// The element and the count.
    Repeat,
    /// Two arrays.
    Join,
    /// A source.
    Collect,
    /// A source.
    Reduce(Reducer),
    Builtin(Builtin),
    Call(Arc<Function>),
    /// Both bounds.
    Range {
        inclusive: bool,
    },
    /// A source, and the rest of the generator.
    For(Pattern),
    /// The condition, and the rest of the generator.
    Filter,
    /// What the generator yields.
    Yield,
}

/// What an expression or a block depends on, and how large it is with every call written out.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    pub(crate) reads_state: bool,
    /// The first slot that it reads and does not declare itself.
    pub(crate) oldest: Option<u16>,
    pub(crate) depth: u32,
    pub(crate) size: u32,
}

impl Extent {
    fn around(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self { depth: 1, size: 1, ..Self::default() }, |whole, part| Self {
            reads_state: whole.reads_state || part.reads_state,
            oldest: whole.oldest.into_iter().chain(part.oldest).min(),
            depth: whole.depth.max(part.depth + 1),
            size: whole.size.saturating_add(part.size),
        })
    }

    pub(crate) fn of_block(block: &[Stmt]) -> Self {
        let of_statement = |statement: &Stmt| {
            let (exprs, blocks) = statement.parts();
            Self::around(exprs.into_iter().map(|expr| expr.extent).chain(blocks.into_iter().map(Self::of_block)))
        };
        let whole = Self::around(block.iter().map(of_statement));
        Self { oldest: None, depth: whole.depth - 1, ..whole }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) op: Op,
    pub(crate) args: Vec<Expr>,
    /// A source has the type of the array that it would fill.
    pub(crate) ty: Type,
    /// Filled in by folding.
    pub(crate) shape: Shape,
    pub(crate) span: Span,
    pub(crate) extent: Extent,
}

impl Expr {
    pub(crate) fn new(op: Op, args: Vec<Self>, ty: Type, span: Span) -> Self {
        let called = if let Op::Call(function) = &op { Some(function.extent) } else { None };
        let mut extent = Extent::around(args.iter().map(|arg| arg.extent).chain(called));
        match op {
            Op::Read(Variable::State(_)) => extent.reads_state = true,
            Op::Read(Variable::Local(slot)) => extent.oldest = Some(slot as u16),
            Op::For(pattern) => extent.oldest = extent.oldest.filter(|&slot| usize::from(slot) < pattern.first),
            _ => {}
        }
        Self { op, args, ty, shape: Shape::new(), span, extent }
    }

    pub(crate) fn is_constant(&self) -> bool {
        !self.extent.reads_state && self.extent.oldest.is_none()
    }

    /// Whether it can only be walked, and has no value.
    pub(crate) fn is_only_source(&self) -> bool {
        matches!(self.op, Op::Range { .. } | Op::For(_) | Op::Filter | Op::Yield)
    }

    /// For a place, which is a variable inside any `Index` and at most one outermost `Slice`: that variable.
    pub(crate) fn root(&self) -> Option<Variable> {
        match self.op {
            Op::Read(variable) => Some(variable),
            Op::Index | Op::Slice => self.args[0].root(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Rearrangement {
    Reverse,
    Sort,
    /// To the left.
    Rotate(Expr),
}

pub(crate) type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub(crate) enum Stmt {
    Let(Pattern, Expr),
    /// A place and its value. `is_checked` if only running can tell whether their lengths agree.
    Assign {
        place: Expr,
        value: Expr,
        is_checked: bool,
    },
    Swap(Expr, Expr),
    Rearrange(Expr, Rearrangement),
    Require(Expr),
    Cost(Expr),
    Return(Expr),
    If(Expr, Block, Block),
    For(Pattern, Expr, Block),
    While(Expr, Block),
    Break,
    Continue,
}

impl Stmt {
    fn parts(&self) -> (Vec<&Expr>, Vec<&[Self]>) {
        match self {
            Self::Assign { place: a, value: b, .. }
            | Self::Swap(a, b)
            | Self::Rearrange(a, Rearrangement::Rotate(b)) => (vec![a, b], vec![]),
            Self::Let(_, expr)
            | Self::Rearrange(expr, _)
            | Self::Require(expr)
            | Self::Cost(expr)
            | Self::Return(expr) => (vec![expr], vec![]),
            Self::If(condition, then, otherwise) => (vec![condition], vec![then, otherwise]),
            Self::For(_, head, body) | Self::While(head, body) => (vec![head], vec![body]),
            Self::Break | Self::Continue => (vec![], vec![]),
        }
    }
}

/// A function, for one set of argument types. Its arguments are its first slots.
#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) body: Block,
    pub(crate) returns: Type,
    pub(crate) extent: Extent,
}

/// A family of moves, or `start`. The names of its arguments are its first slots.
#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) arguments: Vec<(Pattern, Expr)>,
    /// The type of each name in its arguments.
    pub(crate) types: Vec<Type>,
    pub(crate) body: Block,
    pub(crate) has_cost: bool,
}

/// A whole model.
#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(crate) layout: Layout,
    pub(crate) initial: Vec<Value>,
    pub(crate) start: Option<Rule>,
    pub(crate) moves: Vec<Rule>,
    pub(crate) goal: Option<Expr>,
    pub(crate) avoids: Vec<Expr>,
    pub(crate) estimate: Option<Expr>,
    pub(crate) is_reversible: bool,
    /// Whether any move has a `cost`.
    pub(crate) is_weighted: bool,
}
