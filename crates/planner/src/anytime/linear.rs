//! Solves moves that commute by their linear system, where its kernel is too large for a proof.

use fewest_search::Reason;

use super::method::{Attempt, Brief, Method, Path, Role, Scene};
use crate::commuting::{Counters, System, descend};

pub(super) struct Descent<'t> {
    /// Until they have become the system.
    counters: Option<Counters<'t>>,
    system: Option<System<'t>>,
}

impl<'t> Descent<'t> {
    pub(super) fn new(counters: Counters<'t>) -> Self {
        Self { counters: Some(counters), system: None }
    }
}

impl<'t> Method<'t> for Descent<'t> {
    fn role(&self) -> Role {
        Role::Special
    }

    fn attempt(&mut self, _: &mut Scene<'t>, brief: Brief, attempt: &mut Attempt<'t>) -> Result<(), Reason> {
        attempt.work = brief.work;
        if let Some(counters) = self.counters.take_if(|counters| counters.price().0 <= brief.work.saturating_mul(4)) {
            self.system = Some(System::new(counters, brief.pool)?);
        }
        let Some(system) = &self.system else { return Ok(()) };
        attempt.is_last = system.size() <= 1.0;
        let found = descend(system, (brief.work, brief.seed), brief.pool)?.filter(|found| found.0 < brief.below);
        let played = found.map(|(_, place, solution)| system.play(place, &solution, brief.pool)).transpose()?;
        attempt.path = played.map(|(cost, states)| Path { cost, states });
        Ok(())
    }
}
