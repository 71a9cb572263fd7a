//! Admissible heuristics that are derived from a task, and are true by construction. `docs/bounds.md` has the method.
//!
//! Each kind begins knowing nothing and is refined a level at a time, most by filling pattern databases (PDBs).

mod assignment;
mod pdb;
mod projection;
mod refinable;

mod classical;
mod linear;
mod pieces;
mod projections;
mod tokens;

mod kinds;
mod maximum;

pub use kinds::all;
pub use maximum::Maximum;
pub(crate) use pdb::factor::Factor;
pub(crate) use pdb::{Abstraction, Pdb};
pub use pdb::{Cache, Tables};
pub(crate) use pieces::Permutations;
pub(crate) use refinable::room;
pub use refinable::{
    Context, DepthFirst, Ending, Experience, Halt, Hooks, Outlook, Price, Refinable, STEP_WORK, Setting, Work,
};
