//! What questions return: plain data, which serialises as the command's JSON.

mod answer;
mod check;
mod exploration;
mod replay;
mod search;
mod solution;
mod step;
mod table;

pub use answer::{Answer, Outcome};
pub use check::Check;
pub use exploration::{Ending, Exploration};
pub use fewest_pddl::Step as Action;
pub use fewest_rules::Counterexample;
pub use replay::{Illegal, IllegalStep, Replay, Validation};
pub use search::{Bound, ModelSearch, Search, TaskSearch};
pub use solution::{Solution, Solutions, Tally};
pub use step::{Move, State, Step, Steps};
pub use table::{Only, Row, Rows, Table, Tabling, Totals};
