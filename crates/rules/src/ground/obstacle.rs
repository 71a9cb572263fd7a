//! Why a model has no better lower bound, in its own terms.

use fewest_planner::task::Set;

use crate::lang::diagnostic::brief;
use crate::lang::ir::Program;

/// How far grounding has come.
#[derive(Clone, Copy, Default)]
pub(crate) enum Obstacle {
    #[default]
    Untried,
    /// A scalar has too many values, or there are too many scalars.
    Variables,
    Move(usize),
    Goal,
    /// It has found the task.
    None,
}

impl Obstacle {
    /// `has_tables` if derived heuristics have led the search.
    pub(crate) fn describe(self, program: &Program, has_tables: bool) -> String {
        let large = program.layout.parts().find(|field| field.domain.coding().largest_code() >= Set::MOST as u64);
        match (self, large) {
            (Self::Untried | Self::Variables, Some(field)) => {
                format!("`{}` takes more than {} values", brief(&field.name), Set::MOST)
            }
            (Self::Untried, None) => "the search ended too soon".into(),
            (Self::Variables, None) => "the state has too many parts".into(),
            (Self::Move(rule), _) => {
                format!("the move `{}` depends on too much of the state at once", brief(&program.moves[rule].name))
            }
            (Self::Goal, _) => "the goal depends on too much of the state at once".into(),
            (Self::None, _) if has_tables => "larger tables need more time or memory".into(),
            (Self::None, _) => "no small part of the state has told more than the search itself".into(),
        }
    }
}
