//! The list of the kinds of heuristic.

use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

use super::refinable::{Refinable, Setting};
use super::{classical, linear, pieces, projections, tokens};

type Kind = for<'t> fn(Setting<'t>, &ThreadPool) -> Result<Option<Box<dyn Refinable + 't>>, Reason>;

/// Those that ask most of a task come first, since they are the strongest where they apply.
const KINDS: [Kind; 5] =
    [linear::heuristic, pieces::heuristic, tokens::heuristic, projections::heuristic, classical::heuristic];

/// A heuristic of each kind that applies to a task, none of them refined yet.
pub fn all<'t>(setting: Setting<'t>, pool: &ThreadPool) -> Result<Vec<Box<dyn Refinable + 't>>, Reason> {
    let mut found = Vec::<Box<dyn Refinable>>::new();
    for kind in KINDS {
        // A search from both ends needs all of them to be two-ended, and only projections can be.
        let is_two_ended = setting.is_two_ended && found.iter().all(|part| part.may_be_two_ended());
        found.extend(kind(Setting { is_two_ended, ..setting }, pool)?);
    }
    Ok(found)
}
