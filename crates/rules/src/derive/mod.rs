//! Lower bounds that are worked out from a model's rules, and are true by construction. `docs/bounds.md` has the
//! method.
//!
//! `split` turns the program into cases, and nothing after it reads the program. Each of `pieces`, `runs` and `tokens`
//! makes a ladder of bounds from those, most of them by `table`s.

pub(crate) mod bound;
pub(crate) mod case;
pub(crate) mod invariant;
mod kept;
pub(crate) mod lanes;
pub(crate) mod pieces;
pub(crate) mod runs;
pub(crate) mod set;
pub(crate) mod split;
pub(crate) mod table;
pub(crate) mod tokens;
