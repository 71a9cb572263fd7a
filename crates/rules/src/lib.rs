#![doc = include_str!("../README.md")]

mod anytime;
mod audit;
mod compile;
#[cfg(feature = "spill")]
mod digest;
mod family;
mod ground;
mod lang;
mod model;
mod notation;
mod origin;
mod parameters;
mod posed;
mod promises;
mod pursuit;
mod query;
mod replay;
mod routes;
mod solver;
mod space;
#[cfg(feature = "spill")]
mod spill;
mod state;
mod symmetry;
mod table;
#[cfg(test)]
mod tests;

pub use audit::{Audit, Counterexample};
pub use compile::Backend;
/// ```
/// let text = "state n: 0..=9 = 0\nmove up { n += stpe }\ngoal n";
/// let error = fewest_rules::Model::load("up.few", text, &[], &Default::default()).unwrap_err();
/// let places = error.mistakes().into_iter().filter_map(|mistake| mistake.place);
/// assert_eq!(Vec::from_iter(places.map(|place| (place.line, place.column))), [(2, 16), (3, 6)]);
/// ```
#[doc(inline)]
pub use fewest_diagnostics::Error;
pub use fewest_diagnostics::{Mistake, Place};
pub use fewest_planner::{Aim, Derive, Tables};
pub use lang::literal::{Literal, Move};
pub use lang::load::Amendments;
pub use model::Model;
pub use replay::Replay;
pub use routes::Routes;
pub use solver::Solver;
pub use state::State;
pub use table::Table;

/// What the Python package and the playground need besides. None of this is promised.
#[doc(hidden)]
pub mod parts {
    pub use fewest_planner::GRACE;

    pub use crate::family::Family;
    pub use crate::lang::legend::{Colour, Legend, Look, Shape};
    pub use crate::lang::load::Given;
    pub use crate::parameters::{Description, Parameter, describe};
}
