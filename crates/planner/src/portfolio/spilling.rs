//! A portfolio whose leader goes on in a folder.

use std::sync::Mutex;

use fewest_cluster::parts::{Remarks, solve_after};
use fewest_cluster::{Error, Spill};
use fewest_search::parts::lock;
use fewest_search::{Options, Store};

use super::general::{played, with_routes};
use super::turns::{Planned, Portfolio};
use crate::question::Question;

impl Portfolio<'_> {
    /// Runs until the leader outgrows memory or takes long, and then goes on with that alone, on disk.
    pub fn solve_spilling<Q: Question>(
        &self,
        question: &Q,
        remarks: &dyn Remarks,
        spill: &Spill,
        options: &Options,
    ) -> Result<Planned<Q::Move>, Error<Q::Error>> {
        let account = Mutex::default();
        let report = solve_after(question, remarks, spill, &with_routes(question, options), |patience| {
            let planned = Portfolio { patience: Some(patience), ..*self }.solve(question, None, options)?;
            *lock(&account) = (planned.derived, planned.work);
            Ok(planned.report)
        })?;
        if report.store == Store::Disk {
            return Ok(played(question, report, options)?.into());
        }
        let (derived, work) = std::mem::take(&mut *lock(&account));
        Ok(Planned { report, derived, work })
    }
}
