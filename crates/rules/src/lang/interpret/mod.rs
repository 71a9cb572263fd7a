//! Runs the typed form directly. It works out constants, is the portable back end, and is the oracle that native code
//! is tested against, so it is written to be plainly right rather than fast. Every fault is worded here.

mod array;
mod builtin;
mod expression;
mod gather;
mod message;
mod moves;
pub(crate) mod numbers;
pub(crate) mod orderings;
mod random;
mod read;
mod statement;
mod strings;
mod text;
mod window;

use fewest_search::memory::Lease;
use fewest_search::{Limits, Reason};
use foldhash::fast::FixedState;
use hashbrown::HashMap;

pub(crate) use message::failed_assertion;
pub(crate) use moves::Attempt;
pub(crate) use read::Readings;

use crate::lang::bounds;
use crate::lang::diagnostic::{Error, Result};
use crate::lang::ir::{Expr, Pattern, Variable};
use crate::lang::source::Span;
use crate::lang::value::{Integers, Narrow, Value, View, each_width, live_bytes};

/// Steps between two looks at the limits.
const POLL_STEPS: u64 = 1 << 14;

/// Arrays up to here count as a part of the thread that runs them, and most moves make no more.
const UNLEASED_BYTES: u64 = 64 << 10;

/// Flat elements that are copied or scanned in the time of one step.
const FLAT_PER_STEP: u64 = 16;

/// How a statement ends.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
    Leave,
    /// This `require` failed.
    Refuse(Span),
}

pub(crate) struct Machine<'l> {
    limits: &'l Limits,
    state: Vec<Value>,
    /// The slots of every call under way, those of the innermost from `base` on.
    locals: Vec<Value>,
    base: usize,
    /// Arguments that have been evaluated for calls that have not begun.
    pending: Vec<Value>,
    /// Of the move under way.
    cost: i64,
    /// How it has spelt itself, if anyone asks.
    spelling: Option<String>,
    /// Which way it has said that it goes, if anyone asks that.
    heading: Option<[i64; 2]>,
    /// Of the state under way.
    choices: u64,
    steps: u64,
    next_poll: u64,
    most_steps: u64,
    /// While a constant is worked out: where it stands, and the step that it may not pass.
    constant: Option<(Span, u64)>,
    /// The constants within it that have been evaluated once, and the values of those that were needed again.
    kept: HashMap<*const Expr, Option<Value>, FixedState>,
    /// The thread's [`live_bytes`] that are not this machine's, and all of them when it last finished a constant.
    bytes_before: i64,
    bytes_after: i64,
    /// For the arrays that it has made.
    lease: Option<Lease>,
    pub(crate) readings: Readings,
}

pub(crate) fn wrong_pattern(pattern: Pattern, length: usize) -> Error {
    let count = pattern.unpacks.unwrap_or(1);
    Error::at(pattern.span, format!("this pattern unpacks an array of length {count}, but gets one of length {length}"))
}

pub(crate) fn wrong_length(span: Span, wanted: usize, given: usize) -> Error {
    let message = if wanted == given {
        "the rows of this array differ in length from those that it replaces".into()
    } else {
        format!("this has length {given}, but what it replaces has length {wanted}")
    };
    Error::at(span, message).help("a variable keeps its length")
}

pub(crate) fn as_length(count: i64, span: Span) -> Result<u64> {
    count.try_into().map_err(|_| Error::at(span, format!("a length cannot be negative, but this is {count}")))
}

#[inline]
fn place_in(length: usize, index: i64, span: Span) -> Result<usize> {
    usize::try_from(index).ok().filter(|&place| place < length).ok_or_else(|| outside(length, index, span))
}

#[cold]
fn outside(length: usize, index: i64, span: Span) -> Error {
    Error::at(span, format!("index {index} is out of range for an array of length {length}"))
}

#[inline]
fn refuse_heavy(weight: u64, span: Span) -> Result<()> {
    if weight > bounds::CONSTANT_ELEMENTS {
        return Err(Error::limit(span, "this array has too many elements", bounds::CONSTANT_ELEMENTS));
    }
    Ok(())
}

impl<'l> Machine<'l> {
    pub(crate) fn new(limits: &'l Limits) -> Self {
        let (state, locals, pending) = Default::default();
        let (next_poll, bytes_before) = (POLL_STEPS, live_bytes());
        Self {
            limits,
            state,
            locals,
            base: 0,
            pending,
            cost: 0,
            spelling: None,
            heading: None,
            choices: 0,
            steps: 0,
            next_poll,
            most_steps: u64::MAX,
            constant: None,
            kept: HashMap::default(),
            bytes_before,
            bytes_after: bytes_before,
            lease: None,
            readings: Readings::default(),
        }
    }

    /// It gives up after about so many steps, as it would for lack of memory.
    pub(crate) fn within(self, most_steps: u64) -> Self {
        Self { most_steps, ..self }
    }

    /// How much work it has done.
    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }

    pub(crate) fn constant(&mut self, expr: &Expr) -> Result<Value> {
        expr.value().cloned().map_or_else(|| self.work_out(expr), Ok)
    }

    fn work_out(&mut self, expr: &Expr) -> Result<Value> {
        // The checker has leased the texts that it has made since.
        self.bytes_before += (live_bytes() - self.bytes_after).max(0);
        self.constant = Some((expr.span, self.steps + bounds::CONSTANT_STEPS));
        let result = self.eval(expr);
        self.base = 0;
        self.locals.clear();
        self.pending.clear();
        self.kept = HashMap::default();
        let result = result.and_then(|value| self.flattened(value));
        self.bytes_after = live_bytes();
        self.lease_for(0)?;
        result
    }

    #[inline]
    fn tick(&mut self, steps: u64) -> Result<()> {
        self.steps += steps;
        if self.steps < self.next_poll { Ok(()) } else { self.poll(0) }
    }

    /// Checks the limits, with room for `coming` more elements.
    #[cold]
    fn poll(&mut self, coming: u64) -> Result<()> {
        self.next_poll = self.steps + POLL_STEPS;
        self.limits.check()?;
        match self.constant {
            Some((span, last)) if self.steps > last => {
                Err(Error::limit(span, "this constant takes too many steps to work out", bounds::CONSTANT_STEPS)
                    .help("does a loop never end? To gather rows by a key, use `group`"))
            }
            _ if self.steps > self.most_steps => Err(Reason::Memory.into()),
            _ => Ok(self.lease_for(coming)?),
        }
    }

    /// Leases what its arrays take now, and `coming` more elements.
    fn lease_for(&mut self, coming: u64) -> Result<(), Reason> {
        let bytes = (live_bytes() - self.bytes_before).max(0) as u64 + coming * size_of::<Value>() as u64;
        match (bytes.saturating_sub(UNLEASED_BYTES), &mut self.lease) {
            (0, None) => Ok(()),
            (bytes, lease) => lease.get_or_insert_with(|| self.limits.budget().lease()).resize(bytes),
        }
    }

    /// Comes before making an array of `length` elements, or `weight` with those of its rows.
    fn make_room(&mut self, length: u64, weight: u64, span: Span) -> Result<()> {
        refuse_heavy(weight, span)?;
        self.steps += length;
        if self.steps < self.next_poll { Ok(()) } else { self.poll(length) }
    }

    #[inline]
    fn variable(&self, variable: Variable) -> &Value {
        match variable {
            Variable::State(index) => &self.state[index],
            Variable::Local(slot) => &self.locals[self.base + slot],
        }
    }

    fn variable_mut(&mut self, variable: Variable) -> &mut Value {
        match variable {
            Variable::State(index) => &mut self.state[index],
            Variable::Local(slot) => &mut self.locals[self.base + slot],
        }
    }

    /// Slots are a stack, so all from the pattern's first on have gone out of scope.
    #[inline(always)]
    fn bind(&mut self, pattern: Pattern, value: View) -> Result<()> {
        // A loop over rows of integers finds those of its last round there, and overwrites them.
        if let (Some(slots), Some((leaves, range))) = (self.locals.get_mut(self.base + pattern.first..), value.leaves())
            && pattern.unpacks == Some(range.len())
            && slots.len() == range.len()
        {
            each_width!(leaves, vector => for (slot, leaf) in slots.iter_mut().zip(&vector[range]) {
                *slot = Value::Int(leaf.wide());
            });
            return Ok(());
        }
        self.locals.resize(self.base + pattern.first, Value::Int(0));
        match pattern.unpacks {
            None => self.locals.push(value.to_value()),
            Some(count) if count == value.len() => value.append_to(&mut self.locals),
            Some(_) => return Err(wrong_pattern(pattern, value.len())),
        }
        Ok(())
    }
}
