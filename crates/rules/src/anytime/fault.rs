//! To the searches that promise nothing, only a limit is an error.

use fewest_search::Reason;

use crate::lang;

/// `None` for a fault.
pub(super) fn unless_faulty<T>(result: lang::Result<T>) -> Result<Option<T>, Reason> {
    result.map(Some).or_else(|error| error.stopped().map_or(Ok(None), Err))
}
