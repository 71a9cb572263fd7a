//! Runs the typed form on symbols: parameters are folded, calls inlined, and loops unrolled within a budget.
//!
//! A small array is a list of symbols or stays packed in a register, so a reversal is a few shifts and a search a few
//! masks. A check is dropped only where ranges prove it idle; otherwise failing it bails to the interpreter.
//! The crate's `tests` module holds the result to the interpreter on random models.

mod arithmetic;
mod array;
mod assign;
mod builtin;
mod constant;
mod entry;
mod expression;
mod facts;
mod flow;
mod format;
mod list;
mod loops;
mod packed;
mod rearrange;
mod search;
mod source;
mod spare;
mod spot;
mod state;
mod statement;

use std::ops::Range;

use fewest_search::Limits;
use fewest_search::memory::Lease;
use foldhash::{HashMap, HashSet};

use super::code::{Code, Inst};
use super::graph::{ANY, Binary, Bounds, Graph, TableId, Val};
use super::header;
use super::helper::{FAULT, Helper};
use crate::lang::ir::{Expr, Program};
use crate::lang::layout::Field;
use constant::Constants;
use facts::Fact;
use flow::{Label, OpenLabel};

/// Arrays with up to this many leaves are lists of symbols.
const SMALL: usize = 64;

/// A function is left to the interpreter past this many operations, which Cranelift compiles in about a second,
const MOST_SIZE: usize = 120_000;
/// or this many steps of specialising,
const MOST_WORK: usize = 4_000_000;
/// or this many words of scratch memory.
const MOST_SCRATCH: usize = 1 << 22;

/// A value of the language.
#[derive(Clone, Debug, PartialEq)]
enum Sym {
    Scalar(Val),
    Array(array::Array),
}

/// Names an array variable across attempts: where it is declared.
type Key = u32;

/// Why specialising does not go on from here.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Exit {
    /// No path comes here.
    Dead,
    /// Begin again, with this variable in memory.
    InMemory(Key),
    /// Begin again, with a spare element in each list of this variable of the state.
    Spare(usize),
    /// Leave the function to the interpreter.
    GiveUp,
}

type Result<T = ()> = std::result::Result<T, Exit>;

/// What is known on the path at hand.
#[derive(Clone, Default)]
struct Env {
    /// Counters, the state, and a stack of locals and temporaries.
    vars: Vec<Sym>,
    facts: Vec<Fact>,
}

/// Where the statements under way can jump.
#[derive(Clone, Copy, Default)]
struct Targets {
    on_break: Label,
    on_continue: Label,
    on_return: Label,
    on_refusal: Label,
    /// The variables that hold the function's result and the move's cost.
    result: usize,
    cost: usize,
}

struct Specialiser<'p> {
    program: &'p Program,
    /// Those of the layout. Each is a variable here.
    parts: Vec<&'p Field>,
    graph: Graph,
    insts: Vec<Inst>,
    helpers: Vec<Helper>,
    toggles: Option<Vec<u64>>,
    env: Env,
    /// The key of each variable.
    keys: Vec<Key>,
    /// The variables of each slot: one, or a list's elements and its length. The innermost call's begin at `base`.
    frame: Vec<Range<usize>>,
    base: usize,
    /// The first variable of the state.
    state: usize,
    /// Whether the body of a move is under way, in which a list may be too long.
    may_overflow: bool,
    targets: Targets,
    labels: Vec<OpenLabel>,
    labels_made: u32,
    in_memory: &'p HashSet<Key>,
    with_spare: &'p HashSet<usize>,
    scratch: Val,
    scratch_top: usize,
    scratch_words: usize,
    /// The region that a large result is copied to, by its variable and its leaves.
    result_regions: HashMap<(usize, usize), usize>,
    constants: Constants,
    /// The value of each code, by variable.
    decodings: HashMap<usize, TableId>,
    /// For searching a table: the place of each value, or if those are a domain's and sparse, a helper that finds it.
    inverses: HashMap<TableId, TableId>,
    finders: HashMap<TableId, Helper>,
    limits: &'p Limits,
    /// For the tables.
    lease: Lease,
    work: usize,
}

/// The code for a goal or an estimate, or with no condition for all the moves.
pub(super) fn specialise(program: &Program, condition: Option<&Expr>, limits: &Limits) -> Option<Code> {
    let (mut in_memory, mut with_spare, mut work) = (HashSet::default(), HashSet::default(), 0);
    loop {
        let mut specialiser = Specialiser::new(program, &in_memory, &with_spare, work, limits);
        match specialiser.function(condition) {
            Ok(()) | Err(Exit::Dead) => {
                let Specialiser { graph, insts, scratch, scratch_words, helpers, toggles, lease, .. } = specialiser;
                return Some(Code { graph, insts, scratch: scratch.id, scratch_words, helpers, toggles, lease });
            }
            Err(Exit::GiveUp) => return None,
            Err(Exit::InMemory(key)) => {
                work = specialiser.work;
                in_memory.insert(key).then_some(())?;
            }
            Err(Exit::Spare(field)) => {
                work = specialiser.work;
                with_spare.insert(field).then_some(())?;
            }
        }
    }
}

impl Sym {
    fn scalar(&self) -> Result<Val> {
        if let &Self::Scalar(value) = self { Ok(value) } else { Err(Exit::GiveUp) }
    }

    fn array(&self) -> Result<&array::Array> {
        if let Self::Array(array) = self { Ok(array) } else { Err(Exit::GiveUp) }
    }
}

impl<'p> Specialiser<'p> {
    fn new(
        program: &'p Program,
        in_memory: &'p HashSet<Key>,
        with_spare: &'p HashSet<usize>,
        work: usize,
        limits: &'p Limits,
    ) -> Self {
        let mut graph = Graph::default();
        let (_, scratch) = graph.pinned(ANY);
        let scratch_top = header::DROPPED + program.layout.fields.len().div_ceil(64);
        Self {
            program,
            parts: program.layout.parts().collect(),
            graph,
            insts: Vec::new(),
            helpers: vec![Helper::Poll],
            toggles: None,
            env: Env::default(),
            keys: Vec::new(),
            frame: Vec::new(),
            base: 0,
            state: 0,
            may_overflow: false,
            targets: Targets::default(),
            labels: Vec::new(),
            labels_made: 0,
            in_memory,
            with_spare,
            scratch,
            scratch_top,
            scratch_words: scratch_top,
            result_regions: HashMap::default(),
            constants: Constants::default(),
            inverses: HashMap::default(),
            decodings: HashMap::default(),
            finders: HashMap::default(),
            limits,
            lease: limits.budget().lease(),
            work,
        }
    }

    fn size(&self) -> usize {
        self.graph.size() + self.insts.len()
    }

    fn spend(&mut self, work: usize) -> Result {
        self.work += work;
        if self.work > MOST_WORK || self.size() > MOST_SIZE { Err(Exit::GiveUp) } else { Ok(()) }
    }

    /// Comes before making a table of so many words. The interpreter needs none, so it takes over if they do not fit.
    fn make_room(&mut self, words: usize) -> Result {
        self.lease.grow(words * size_of::<i64>()).map_err(|_| Exit::GiveUp)
    }

    fn int(&mut self, value: i64) -> Val {
        self.graph.int(value)
    }

    fn index(&mut self, value: usize) -> Val {
        self.graph.int(value as i64)
    }

    fn op(&mut self, op: Binary, a: Val, b: Val) -> Val {
        self.graph.op(op, a, b)
    }

    fn with(&mut self, op: Binary, a: Val, b: i64) -> Val {
        self.graph.with(op, a, b)
    }

    /// Adds a variable, which lasts to the end of the scope.
    fn push(&mut self, sym: Sym, key: Key) -> usize {
        self.keys.resize(self.env.vars.len(), 0);
        self.keys.push(key);
        self.env.vars.push(sym);
        self.keys.len() - 1
    }

    fn push_int(&mut self, value: i64) -> usize {
        let value = self.int(value);
        self.push(Sym::Scalar(value), 0)
    }

    fn get(&mut self, var: usize) -> Result<Val> {
        self.env.vars[var].scalar().map(|value| self.narrow(value))
    }

    fn set(&mut self, var: usize, value: Val) {
        self.env.vars[var] = Sym::Scalar(value);
    }

    /// Adds to a counter that cannot overflow.
    fn count_up(&mut self, var: usize, amount: Val) -> Result<Val> {
        let before = self.get(var)?;
        let after = self.op(Binary::Add, before, amount);
        let after = self.graph.within(after, before.lo, i64::MAX);
        self.set(var, after);
        Ok(after)
    }

    fn scoped<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let height = self.env.vars.len();
        let result = run(self);
        self.env.vars.truncate(height);
        result
    }

    /// Reserves scratch memory.
    fn region(&mut self, words: usize) -> Result<usize> {
        let first = self.scratch_top;
        self.scratch_top += words;
        self.scratch_words = self.scratch_words.max(self.scratch_top);
        if self.scratch_top > MOST_SCRATCH { Err(Exit::GiveUp) } else { Ok(first) }
    }

    /// The address of word `offset + index` from `base`.
    fn address(&mut self, base: Val, offset: usize, index: Val) -> Val {
        let bytes = self.with(Binary::Mul, index, 8);
        let address = self.op(Binary::Add, base, bytes);
        self.with(Binary::Add, address, 8 * offset as i64)
    }

    fn load(&mut self, base: Val, offset: usize, index: Val, bounds: Bounds) -> Val {
        let (address, (result, value)) = (self.address(base, offset, index).id, self.graph.pinned(bounds));
        self.insts.push(Inst::Load { address, result });
        value
    }

    fn store(&mut self, base: Val, offset: usize, index: Val, value: Val, is_harmless: bool) {
        let address = self.address(base, offset, index).id;
        self.insts.push(Inst::Store { address, value: value.id, is_harmless });
    }

    /// A word at a fixed place of the scratch memory.
    fn load_scratch(&mut self, place: usize, bounds: Bounds) -> Val {
        let zero = self.int(0);
        self.load(self.scratch, place, zero, bounds)
    }

    fn store_scratch(&mut self, place: usize, value: Val) {
        let zero = self.int(0);
        self.store(self.scratch, place, zero, value, false);
    }

    fn call(&mut self, helper: Helper, arguments: &[Val], bounds: Bounds) -> Val {
        let (zero, (result, value)) = (self.int(0), self.graph.pinned(bounds));
        let arguments = std::array::from_fn(|place| arguments.get(place).unwrap_or(&zero).id);
        // A helper may be slow, and unrolled code has no other poll.
        self.insts.extend([Inst::Call { helper: self.helpers.len(), arguments, result }, Inst::Poll]);
        self.helpers.push(helper);
        value
    }

    /// Calls a helper that may fault.
    fn call_checked(&mut self, helper: Helper, arguments: &[Val], (lo, hi): Bounds) -> Result<Val> {
        let result = self.call(helper, arguments, ANY);
        self.guard_with(Binary::Ne, result, FAULT)?;
        Ok(self.graph.within(result, lo, hi))
    }
}
