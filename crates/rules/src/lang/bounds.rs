//! The language's limits, all in one place. `docs/limits.md` states them for users.

/// Bytes of a model, and of each expression given for a parameter.
pub(crate) const TEXT_BYTES: usize = 32 << 20;

/// Bytes of each text given for a parameter.
pub(crate) const DATA_BYTES: usize = 256 << 20;

/// Words and symbols of a model or a value. A text or block of text is one, however long.
pub(crate) const TOKENS: u64 = 2_000_000;

/// Levels of brackets, blocks, chained operators and calls, which every pass walks by recursion. A browser's
/// stack is small, and cannot be replaced.
pub(crate) const NESTING: u32 = if cfg!(target_family = "wasm") { 100 } else { 1000 };

/// Levels of arrays within arrays.
pub(crate) const DIMENSIONS: usize = 32;

/// Locals, arguments and loop variables in scope at once.
pub(crate) const LOCALS: usize = 1000;

/// Operations in one function, move or expression once every call is written out.
pub(crate) const INLINED: u64 = 2_500_000;

/// Operations of the whole model, counting a function once for each set of argument types and lengths.
pub(crate) const OPERATIONS: u64 = 2_500_000;

/// Elements of a constant array, with those of its rows.
pub(crate) const CONSTANT_ELEMENTS: u64 = 1 << 27;

/// Steps to work out one constant: a few seconds.
pub(crate) const CONSTANT_STEPS: u64 = 200_000_000;

/// Elements of an array that is made during the search.
pub(crate) const ARRAY_ELEMENTS: u64 = 1 << 20;

/// Letters and words that are given a look.
pub(crate) const LOOKS: usize = 10_000;

/// Bits of a state.
pub(crate) const STATE_BITS: u64 = 4096;

/// Choices of arguments tried on one state, or by `start`.
pub(crate) const CHOICES: u64 = 1 << 24;

/// Words that the successors of one state, or the start states, take together.
pub(crate) const SUCCESSOR_WORDS: usize = 1 << 22;
